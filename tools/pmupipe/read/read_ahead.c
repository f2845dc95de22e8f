// SPDX-License-Identifier: MIT
/*
 * Decodes the rings on a second thread, which is over half of the work of a report. It copies
 * the records into batches, and the caller's thread delivers those in the same order. While that
 * has no batch, it loads chunks for the other, which keeps both busy.
 */
#include <pthread.h>
#include <semaphore.h>

#include "rings.h"

#define NR_BATCHES	4
#define BATCH_BYTES	((size_t)1 << 20)
#define LINE_BYTES	64
#define PREFETCH_BYTES	2048

enum entry_kind { ENTRY_CPU, ENTRY_SLICE, ENTRY_SAMPLE, ENTRY_TASK, ENTRY_GAP, ENTRY_FAULTS };

/* What the record points to follows it. */
struct entry {
	enum entry_kind kind;
	uint32_t bytes;
	uint64_t record[];
};

struct cpu_period {
	unsigned int cpu;
	uint64_t period_ns;
};

struct batch {
	uint8_t *start;
	uint8_t *end;
	struct description description;	/* as it was when the batch was full */
	bool is_last;
};

struct read_ahead {
	struct batch batches[NR_BATCHES];
	sem_t nr_full;
	sem_t nr_empty;
	struct preloader *preloader;
	/* The rest is the second thread's. */
	struct rings *rings;
	struct record_handler copier;
	struct description description;
	struct batch *filling;
	uint8_t *next;
	size_t event_bytes;
};

static void take(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		;
}

static struct batch *batch_after(struct read_ahead *ahead, struct batch *batch)
{
	return &ahead->batches[(batch - ahead->batches + 1) % NR_BATCHES];
}

static void hand_over(struct read_ahead *ahead, bool is_last)
{
	*ahead->filling = (struct batch) {
		ahead->filling->start, ahead->next, ahead->description, is_last,
	};
	sem_post(&ahead->nr_full);
	take(&ahead->nr_empty);
	ahead->filling = batch_after(ahead, ahead->filling);
	ahead->next = ahead->filling->start;
}

static inline void prefetch_to_write(const uint8_t *line)
{
#ifdef __x86_64__
	/* The builtin would only share the line, and each store would then wait to own it. */
	asm("prefetchw (%0)" : : "r" (line));
#else
	__builtin_prefetch(line, 1);
#endif
}

static inline void *copy(struct read_ahead *ahead, const void *from, size_t bytes)
{
	void *to = ahead->next;

	ahead->next += bytes;
	return memcpy(to, from, bytes);
}

/* Returns the copy of @record. The caller copies @more bytes after it. */
static inline void *add_entry(struct read_ahead *ahead, enum entry_kind kind, const void *record,
			      size_t bytes, size_t more)
{
	struct entry *entry;

	if (ahead->next >= ahead->filling->start + BATCH_BYTES)
		hand_over(ahead, false);
	/* The other core has read these lines last. */
	for (size_t at = 0; at < bytes + more; at += LINE_BYTES)
		prefetch_to_write(ahead->next + PREFETCH_BYTES + at);
	/* In place: to load these two as one word, the core would finish all its stores first. */
	entry = (void *)ahead->next;
	entry->kind = kind;
	entry->bytes = sizeof(*entry) + bytes + more;
	ahead->next += sizeof(*entry);
	return copy(ahead, record, bytes);
}

static void copy_cpu(void *context, unsigned int cpu, uint64_t period_ns)
{
	add_entry(context, ENTRY_CPU, &(struct cpu_period) { cpu, period_ns },
		  sizeof(struct cpu_period), 0);
}

static void copy_slice(void *context, const struct slice *from)
{
	struct read_ahead *ahead = context;
	struct slice *slice;

	slice = add_entry(ahead, ENTRY_SLICE, from, sizeof(*from), ahead->event_bytes);
	slice->events = copy(ahead, from->events, ahead->event_bytes);
}

static size_t function_bytes(const struct read_ahead *ahead, unsigned int depth)
{
	return depth ? depth * sizeof(void *) + sizeof(struct slice) + ahead->event_bytes : 0;
}

static void copy_sample(void *context, const struct sample *from)
{
	struct read_ahead *ahead = context;
	struct sample *sample = add_entry(ahead, ENTRY_SAMPLE, from, sizeof(*from),
					  ahead->event_bytes + function_bytes(ahead, from->depth));
	struct slice *slice;

	sample->events = copy(ahead, from->events, ahead->event_bytes);
	if (!from->depth)
		return;
	sample->stack = copy(ahead, from->stack, from->depth * sizeof(void *));
	slice = copy(ahead, from->last_slice, sizeof(*slice));
	slice->events = copy(ahead, slice->events, ahead->event_bytes);
	sample->last_slice = slice;
}

static void copy_task(void *context, const struct task *task)
{
	add_entry(context, ENTRY_TASK, task, sizeof(*task), 0);
}

static void copy_gap(void *context, const struct gap *gap)
{
	add_entry(context, ENTRY_GAP, gap, sizeof(*gap), 0);
}

static void copy_faults(void *context, const struct faults *faults)
{
	add_entry(context, ENTRY_FAULTS, faults, sizeof(*faults), 0);
}

static void *decode_all(void *context)
{
	struct read_ahead *ahead = context;

	rings_begin(ahead->rings, &ahead->copier);
	rings_deliver(ahead->rings, UINT64_MAX);
	hand_over(ahead, true);
	return NULL;
}

static void deliver(const struct record_handler *handler, const struct entry *entry)
{
	const void *record = entry->record;
	const struct cpu_period *cpu = record;

	if (entry->kind == ENTRY_SLICE)
		handler->on_slice(handler->context, record);
	else if (entry->kind == ENTRY_SAMPLE)
		handler->on_sample(handler->context, record);
	else if (entry->kind == ENTRY_TASK)
		handler->on_task(handler->context, record);
	else if (entry->kind == ENTRY_GAP)
		handler->on_gap(handler->context, record);
	else if (entry->kind == ENTRY_FAULTS)
		handler->on_faults(handler->context, record);
	else
		handler->on_cpu(handler->context, cpu->cpu, cpu->period_ns);
}

static void await_batch(struct read_ahead *ahead)
{
	do {
		if (!sem_trywait(&ahead->nr_full))
			return;
	} while (preloader_work(ahead->preloader));
	take(&ahead->nr_full);
}

static void deliver_all(struct read_ahead *ahead, const struct record_handler *handler,
			struct description *description)
{
	bool is_last = false;

	for (struct batch *batch = ahead->batches; !is_last; batch = batch_after(ahead, batch)) {
		const struct entry *entry;

		await_batch(ahead);
		*description = batch->description;
		for (const uint8_t *at = batch->start, *end = batch->end; at < end;
		     at += entry->bytes) {
			entry = (const void *)at;
			deliver(handler, entry);
		}
		is_last = batch->is_last;
		sem_post(&ahead->nr_empty);
	}
}

bool rings_read_ahead(struct rings *rings, const struct record_handler *handler)
{
	struct description *description = rings->capture->description;
	struct read_ahead ahead = {
		.preloader = preloader_new(rings->capture), .rings = rings,
		.description = *description, .filling = ahead.batches,
		.event_bytes = description->nr_events * sizeof(struct event_count),
		.copier = {
			handler->on_cpu ? copy_cpu : NULL, handler->on_slice ? copy_slice : NULL,
			handler->on_sample ? copy_sample : NULL,
			handler->on_task ? copy_task : NULL, handler->on_gap ? copy_gap : NULL,
			.on_faults = handler->on_faults ? copy_faults : NULL, handler->coalescing,
			&ahead,
		},
	};
	/* An entry that begins within a batch may end past it. */
	size_t room = BATCH_BYTES + sizeof(struct entry) + sizeof(struct sample) +
		      ahead.event_bytes + function_bytes(&ahead, PMUPIPE_MAX_STACK_DEPTH + 1);
	pthread_t thread;
	bool has_thread;

	for (size_t i = 0; i < NR_BATCHES; i++)
		ahead.batches[i].start = zeroed(1, room);
	ahead.next = ahead.batches->start;
	sem_init(&ahead.nr_full, 0, 0);
	sem_init(&ahead.nr_empty, 0, NR_BATCHES - 1);
	/* Decoding notes in the description what it has met, and the handler reads that. */
	rings->capture->description = &ahead.description;
	rings->preloader = ahead.preloader;
	has_thread = !pthread_create(&thread, NULL, decode_all, &ahead);
	if (has_thread) {
		deliver_all(&ahead, handler, description);
		pthread_join(thread, NULL);
	}
	rings->capture->description = description;
	rings->preloader = NULL;
	preloader_free(ahead.preloader);
	for (size_t i = 0; i < NR_BATCHES; i++)
		free(ahead.batches[i].start);
	return has_thread;
}
