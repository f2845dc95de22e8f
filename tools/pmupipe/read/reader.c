// SPDX-License-Identifier: MIT
#include <err.h>
#include <sched.h>
#include <unistd.h>

#include "clients.h"
#include "rings.h"

/* How far to read between two looks at whether any event is still suspect. */
#define SUSPECTS_STEP_NS	100000000
/* A second thread saves less than a millisecond on a smaller file. */
#define READ_AHEAD_BYTES	(4 << 20)

struct whole_reader {
	struct reader public;	/* first, to get from one to the other */
	struct capture *capture;
	struct rings rings;
	struct clients clients;
};

/* Only as far as need be, which is mostly no further than the first samples. */
static void find_suspects(struct whole_reader *reader)
{
	const struct record_handler nothing = { .coalescing = &(struct coalescing) { NO_EVENT } };
	const struct heap *heap = &reader->rings.heap;

	rings_begin(&reader->rings, &nothing);
	while (heap->nr && reader->capture->has_unverified_events) {
		uint64_t now_ns = heap->all->key.time_ns;

		rings_deliver(&reader->rings, MAX(now_ns, now_ns + SUSPECTS_STEP_NS));
	}
	suspects_hide(reader->capture);
}

static bool has_all_cpus(const struct capture *capture)
{
	const struct description *description = capture->description;

	for (unsigned int cpu = 0; cpu < PMUPIPE_MAX_CPUS; cpu++)
		if (!capture->last_ring_chunks[cpu] && description_pmu(description, cpu))
			return false;
	return true;
}

static uint64_t first_client_time_ns(const struct clients *clients)
{
	uint64_t span_ns = clients->spans.earliest_ns, value_ns = clients->values.earliest_ns;

	return MIN(span_ns ?: value_ns, value_ns ?: span_ns);
}

static struct reader *prepare(struct whole_reader *reader)
{
	struct capture *capture = reader->capture;

	reader->public.has_all_cpus = has_all_cpus(capture);
	reader->rings.capture = capture;
	reader->clients = (struct clients) { &reader->public, capture };
	span_queue_init(&reader->clients);
	suspects_begin(capture);
	if (!capture->description->is_live && capture->has_unverified_events)
		find_suspects(reader);
	if (!capture->description->is_live)
		clients_load(&reader->clients);
	reader->public.start_ns = capture->description->is_plain_stream ?
		first_client_time_ns(&reader->clients) : capture->description->start_ns;
	return &reader->public;
}

struct reader *reader_open(const char *path, bool may_show_progress)
{
	struct whole_reader *reader = zeroed(1, sizeof(*reader));

	reader->capture = capture_open_path(path, &reader->public.description, may_show_progress);
	return prepare(reader);
}

struct reader *reader_open_live(int fd)
{
	struct whole_reader *reader = zeroed(1, sizeof(*reader));
	struct pmupipe_error error;

	reader->capture = capture_open(fd, &reader->public.description, &error);
	if (!reader->capture)
		errx(EXIT_FAILURE, "cannot read the live capture: %s", error.text);
	reader->capture->description->is_live = true;
	return prepare(reader);
}

/* Of those that have any, the one with the earliest record. The first wins a tie. */
static const struct heap *earliest(const struct heap *const *heaps, size_t nr)
{
	const struct heap *found = NULL;

	for (size_t i = 0; i < nr; i++)
		if (heaps[i]->nr &&
		    (!found || heaps[i]->all->key.time_ns < found->all->key.time_ns))
			found = heaps[i];
	return found;
}

static void merge(struct whole_reader *reader, const struct record_handler *handler)
{
	struct clients *clients = &reader->clients;
	const struct heap *const heaps[] = {
		&clients->spans.heap, &clients->open_spans, &clients->values.heap,
	};
	const struct queued_value *queued;
	const struct heap *next;

	while ((next = earliest(heaps, sizeof(heaps) / sizeof(void *)))) {
		rings_deliver(&reader->rings, next->all->key.time_ns);
		if (next == &clients->spans.heap) {
			span_queue_begin(clients, handler);
		} else if (next == &clients->open_spans) {
			span_queue_end(clients, handler);
		} else {
			queued = sorter_peek(&clients->values);
			handler->on_value(handler->context, &queued->value);
			sorter_pop(&clients->values);
		}
	}
	rings_deliver(&reader->rings, UINT64_MAX);
}

/* Spans need a slice for longer than the call, and so does a handler of each sample. */
static bool suits_reading_ahead(const struct whole_reader *reader,
				const struct record_handler *handler)
{
	cpu_set_t cpus;

	return handler->coalescing && !reader->capture->description->is_live &&
	       reader->capture->size >= READ_AHEAD_BYTES && !reader->public.nr_paths &&
	       !reader->clients.values.heap.nr && !sched_getaffinity(0, sizeof(cpus), &cpus) &&
	       CPU_COUNT(&cpus) > 1;
}

void reader_read(struct reader *public, const struct record_handler *handler)
{
	struct whole_reader *reader = (struct whole_reader *)public;
	struct capture *capture = reader->capture;

	if (capture->description->is_live) {
		capture->size = lseek(capture->fd, 0, SEEK_END);
		capture_describe(capture);
		clients_load(&reader->clients);
	}
	reader->clients.nr_begun = 0;
	if (handler->on_span_begin)
		sorter_rewind(&reader->clients.spans);
	if (handler->on_value)
		sorter_rewind(&reader->clients.values);
	if (!suits_reading_ahead(reader, handler) || !rings_read_ahead(&reader->rings, handler)) {
		rings_begin(&reader->rings, handler);
		merge(reader, handler);
	}
	capture_clear_progress(capture);

	if (!capture->description->is_live)
		return;
	/* The writer shares the descriptor, and so begins again at the start. */
	capture->first_offset = 0;
	if (ftruncate(capture->fd, 0) || lseek(capture->fd, 0, SEEK_SET))
		err(EXIT_FAILURE, "cannot empty the live capture");
}

void reader_close(struct reader *public, const char *path)
{
	struct whole_reader *reader = (struct whole_reader *)public;

	rings_free(&reader->rings);
	clients_free(&reader->clients);
	capture_close(reader->capture, path);
	free(reader);
}

bool reader_has_client(const struct reader *reader, uint64_t number)
{
	return map_find(&((const struct whole_reader *)reader)->capture->peers, number);
}

struct copy {
	uint64_t number;
	FILE *out;
	struct declarations declarations;
};

static void copy_packet(void *context, struct peer *peer, struct pmupipe_packet *packet,
			bool after_hole)
{
	struct copy *copy = context;

	if (peer->number != copy->number ||
	    PMUPIPE_PKT_FAMILY(packet->type) == PMUPIPE_FAMILY_PRIVATE)
		return;
	copy->declarations.has_metadata |= packet->type == PMUPIPE_PKT_METADATA;
	copy->declarations.has_timeline_directory |= packet->type == PMUPIPE_PKT_TIMELINE_DIRECTORY;
	fwrite(pmupipe_packet_start(packet), 1, pmupipe_packet_bytes(packet), copy->out);
}

struct declarations reader_copy_client(struct reader *reader, uint64_t number, FILE *out)
{
	struct copy copy = { number, out };

	capture_visit(((struct whole_reader *)reader)->capture,
		      &(struct capture_visitor) { .on_packet = copy_packet, .context = &copy });
	return copy.declarations;
}
