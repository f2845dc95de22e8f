// SPDX-License-Identifier: MIT
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "gate.h"
#include "profiler.h"
#include "thread.h"

#define FIRST_FRAMES		8
/* So that no thread takes another's token for its own. */
#define TOKENS_PER_THREAD	(UINT64_C(1) << 40)

uint64_t pmupipe_span_gate = PMUPIPE_GATE_UNSTARTED;
__thread struct pmupipe_thread *pmupipe_self;

static pthread_key_t exit_key;
static int exit_key_err;

void pmupipe_thread_abandon(struct pmupipe_thread *thread)
{
	struct pmupipe_frame *frame = thread->top--;

	if (frame->event)
		pmupipe_event_abandon(frame->event);
	if (frame->epoch && frame->epoch == thread->seat.epoch)
		pmupipe_seat_count_drop(&thread->seat);
}

static void on_thread_exit(void *state)
{
	struct pmupipe_thread *thread = state;

	while (thread->top != thread->frames)
		pmupipe_thread_abandon(thread);
	pmupipe_profiler_attach(NULL);
	pmupipe_self = NULL;
	pmupipe_thread_counters_close(&thread->counters);
	pmupipe_seat_leave(&thread->seat);
	free(thread->frames);
	free(thread);
}

static void create_exit_key(void)
{
	exit_key_err = pthread_key_create(&exit_key, on_thread_exit);
}

struct pmupipe_thread *pmupipe_thread_get(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	static uint64_t last_token;
	struct pmupipe_thread *thread;
	struct pmupipe_frame *frames;

	if (pmupipe_self)
		return pmupipe_self;
	pthread_once(&once, create_exit_key);
	thread = calloc(1, sizeof(*thread));
	frames = calloc(FIRST_FRAMES, sizeof(*frames));
	if (!thread || !frames || exit_key_err || pthread_setspecific(exit_key, thread)) {
		free(thread);
		free(frames);
		return NULL;
	}

	frames->path = &pmupipe_root_path;
	thread->frames = frames;
	thread->top = frames;
	thread->last = frames + FIRST_FRAMES - 1;
	thread->last_token = __atomic_add_fetch(&last_token, TOKENS_PER_THREAD, __ATOMIC_RELAXED);
	pmupipe_self = thread;
	return thread;
}

bool pmupipe_thread_grow(struct pmupipe_thread *thread)
{
	size_t used = thread->top - thread->frames + 1;
	size_t room = MIN(2 * used, PMUPIPE_MAX_SPAN_DEPTH + 1);
	struct pmupipe_frame *frames;

	frames = room > used ? reallocarray(thread->frames, room, sizeof(*frames)) : NULL;
	if (!frames)
		return false;
	thread->frames = frames;
	thread->top = frames + used - 1;
	thread->last = frames + room - 1;
	return true;
}

void pmupipe_thread_join(struct pmupipe_thread *thread)
{
	const struct pmupipe_arena *before = thread->seat.arena;
	uint64_t epoch = thread->seat.epoch;

	pmupipe_thread_counters_close(&thread->counters);
	pmupipe_seat_take(&thread->seat, &thread->counters.setup);
	pmupipe_thread_counters_open(&thread->counters);
	thread->joined_epoch = thread->seat.epoch;
	if (thread->is_announced)
		memset(thread->announced, 0, sizeof(thread->announced));
	thread->is_announced = false;

	/* Only the setup is new, so the open spans are still wanted, but for their time alone. */
	for (struct pmupipe_frame *frame = thread->top; frame != thread->frames; frame--) {
		if (frame->epoch == epoch && before == thread->seat.arena)
			frame->epoch = thread->seat.epoch;
		frame->start.counted = 0;
	}
}

static bool write_packet(struct pmupipe_thread *thread, const struct pmupipe_writer *packet)
{
	return pmupipe_seat_write(&thread->seat, packet->data, packet->used);
}

static bool announce_thread(struct pmupipe_thread *thread, struct pmupipe_writer packet)
{
	const struct pmupipe_thread_counters *counters = &thread->counters;
	struct pmupipe_span_thread record = {
		gettid(), counters->way, counters->obstacle, counters->setup.events.nr,
	};

	for (uint32_t i = 0; i < record.nr_events; i++)
		record.events[i] = counters->setup.events.events[i].name;
	pmupipe_put_span_thread(&packet, &record);
	thread->is_announced = write_packet(thread, &packet);
	thread->announced[0] = thread->is_announced;
	return thread->is_announced;
}

bool pmupipe_thread_announce(struct pmupipe_thread *thread, const struct pmupipe_path *path)
{
	uint8_t bytes[PMUPIPE_MAX_SPAN_PACKET_BYTES];
	struct pmupipe_writer packet = { bytes, sizeof(bytes) };

	if (!thread->is_announced && !announce_thread(thread, packet))
		return false;
	while (!pmupipe_is_announced(thread, path)) {
		const struct pmupipe_path *outermost = path;

		while (!pmupipe_is_announced(thread, outermost->parent))
			outermost = outermost->parent;
		packet.used = 0;
		pmupipe_put_span_path(&packet, &(struct pmupipe_span_path) {
			outermost->id, outermost->parent->id, outermost->name,
			outermost->backend ?: "",
		});
		if (!write_packet(thread, &packet))
			return false;
		thread->announced[outermost->id / 64] |= UINT64_C(1) << outermost->id % 64;
	}
	return true;
}

/*
 * The ring and the counters are the parent's, and so is what its open spans have
 * measured. So is its profiler, whose lock another thread may have held.
 */
void pmupipe_thread_forked(void)
{
	struct pmupipe_thread *thread = pmupipe_self;

	pmupipe_span_gate = 0;
	if (!thread)
		return;
	thread->seat = (struct pmupipe_seat) {};
	thread->joined_epoch = 0;
	thread->profiler = NULL;
	thread->counters.way = PMUPIPE_WAY_NONE;
	thread->counters.nr_pages = 0;
	for (struct pmupipe_frame *frame = thread->top; frame != thread->frames; frame--) {
		frame->epoch = 0;
		frame->event = NULL;
		frame->start.counted = 0;
	}
	memset(thread->announced, 0, sizeof(thread->announced));
}
