// SPDX-License-Identifier: MIT
#include <err.h>

#include "sorter.h"
#include "util/scratch_file.h"

#define BATCH_BYTES	(1U << 20)
#define WINDOW_BYTES	(32U << 10)

/* Records that are in order. Only a batch whose time has come has a window of the file. */
struct batch {
	struct heap_key first;
	uint8_t *memory;	/* NULL if it is in the file */
	uint64_t offset;
	size_t bytes;
	size_t at;
	uint8_t *window;
};

static int compare_entries(const void *a, const void *b)
{
	const struct heap_entry *left = a, *right = b;

	return heap_key_before(left->key, right->key) ? -1 : 1;
}

static struct batch *sort_batch(struct sorter *sorter)
{
	size_t size = sorter->record_bytes, nr = sorter->unsorted.used / size;
	struct batch *batch = append(sorter->batches, sorter->nr_batches);
	struct heap_entry *order = zeroed(nr, sizeof(*order));
	bool is_sorted = true;

	for (size_t i = 0; i < nr; i++) {
		order[i].item = sorter->unsorted.data + i * size;
		order[i].key = *(struct heap_key *)order[i].item;
		is_sorted &= !i || heap_key_before(order[i - 1].key, order[i].key);
	}
	if (!is_sorted)
		sort(order, nr, compare_entries);
	*batch = (struct batch) { order->key, .bytes = sorter->unsorted.used };
	batch->memory = checked(malloc(batch->bytes));
	for (size_t i = 0; i < nr; i++)
		memcpy(batch->memory + i * size, order[i].item, size);
	sorter->unsorted.used = 0;
	free(order);
	return batch;
}

static void move_to_file(struct sorter *sorter, struct batch *batch)
{
	if (!sorter->file_bytes)
		sorter->fd = open_scratch_file();
	if (write(sorter->fd, batch->memory, batch->bytes) != (ssize_t)batch->bytes)
		errx(EXIT_FAILURE, "cannot write a temporary file: " SCRATCH_ADVICE);
	free(batch->memory);
	batch->memory = NULL;
	batch->offset = sorter->file_bytes;
	sorter->file_bytes += batch->bytes;
}

void *sorter_add(struct sorter *sorter, struct heap_key key)
{
	struct heap_key *record;

	sorter->earliest_ns = MIN(sorter->earliest_ns ?: key.time_ns, key.time_ns);
	if (sorter->unsorted.used >= BATCH_BYTES && !sorter->stays_in_memory)
		move_to_file(sorter, sort_batch(sorter));
	record = memset(buffer_end(&sorter->unsorted, sorter->record_bytes), 0,
			sorter->record_bytes);
	sorter->unsorted.used += sorter->record_bytes;
	*record = key;
	return record;
}

void sorter_rewind(struct sorter *sorter)
{
	if (sorter->unsorted.used)
		sort_batch(sorter);
	for (size_t i = 0; i < sorter->nr_batches; i++) {
		sorter->batches[i].at = 0;
		heap_push(&sorter->heap, sorter->batches[i].first, &sorter->batches[i]);
	}
}

/* With @is_new, no record at this place has been looked at yet. */
static const struct heap_key *record_of(struct sorter *sorter, struct batch *batch, bool is_new)
{
	size_t room = roundup(WINDOW_BYTES, sorter->record_bytes);
	size_t within = batch->at % room, bytes = MIN(room, batch->bytes - batch->at);

	if (batch->memory)
		return (void *)(batch->memory + batch->at);
	if (!batch->window || (is_new && !within)) {
		batch->window = batch->window ?: checked(malloc(room));
		if (pread(sorter->fd, batch->window, bytes, (off_t)(batch->offset + batch->at)) !=
		    (ssize_t)bytes)
			err(EXIT_FAILURE, "cannot read a temporary file");
	}
	return (void *)(batch->window + within);
}

const void *sorter_peek(struct sorter *sorter)
{
	return record_of(sorter, sorter->heap.all->item, false);
}

void sorter_pop(struct sorter *sorter)
{
	struct batch *batch = sorter->heap.all->item;

	batch->at += sorter->record_bytes;
	if (batch->at < batch->bytes) {
		heap_replace(&sorter->heap, *record_of(sorter, batch, true), batch);
		return;
	}
	free(batch->window);
	batch->window = NULL;
	heap_pop(&sorter->heap);
}

void sorter_clear(struct sorter *sorter)
{
	for (size_t i = 0; i < sorter->nr_batches; i++)
		free(sorter->batches[i].memory);
	if (sorter->file_bytes)
		close(sorter->fd);
	free(sorter->batches);
	free(sorter->unsorted.data);
	free(sorter->heap.all);
	*sorter = (struct sorter) { sorter->record_bytes, sorter->stays_in_memory };
}
