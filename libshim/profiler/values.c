// SPDX-License-Identifier: MIT
#include <errno.h>

#include "process.h"
#include "values.h"

__attribute__((noinline)) static int add_slowly(const struct pmupipe_name *unit, uint64_t amount)
{
	struct pmupipe_thread *thread;
	struct pmupipe_caller caller;
	struct value_packet packet;
	struct pmupipe_pause pause;

	if (!pmupipe_enter_slow_path(&caller))
		return 0;
	pmupipe_pause(pmupipe_self, &pause);
	thread = pmupipe_thread_prepare(false);
	if (thread && pmupipe_is_recording(thread) &&
	    !(thread->top->flags & PMUPIPE_FRAME_UNRECORDED)) {
		fill_value(&packet, thread->top->path_id, thread->top->start_ns,
			   (struct pmupipe_span_amount) { unit, amount });
		if (!pmupipe_announce(thread, thread->top->path) ||
		    !pmupipe_ring_write(thread, &packet, sizeof(packet)))
			pmupipe_arena_count_drops(thread->arena, 1, PMUPIPE_DROP_RING_FULL);
	}
	pmupipe_unpause(pmupipe_self, &pause);
	pmupipe_leave_slow_path(&caller);
	return 0;
}

int pmupipe_span_add(const struct pmupipe_name *unit, uint64_t amount)
{
	struct pmupipe_thread *thread = pmupipe_self;
	const struct pmupipe_frame *frame;

	if (is_too_long(unit))
		return -ENAMETOOLONG;
	if (!thread || thread->top == thread->frames)
		return 0;
	frame = thread->top;
	if (unlikely(!is_ready(thread, 0) ||
		     frame->flags & (PMUPIPE_FRAME_UNRECORDED | PMUPIPE_FRAME_UNANNOUNCED) ||
		     !pmupipe_ring_has_room(thread, sizeof(struct value_packet))))
		return add_slowly(unit, amount);
	fill_value((void *)thread->cursor, frame->path_id, frame->start_ns,
		   (struct pmupipe_span_amount) { unit, amount });
	pmupipe_ring_commit(thread, thread->cursor + sizeof(struct value_packet));
	return 0;
}
