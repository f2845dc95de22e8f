// SPDX-License-Identifier: MIT
/* Takes a coroutine's spans off its thread's stack, at its scheduler's word. */
#include "process.h"
#include "thread.h"

void pmupipe_span_suspend(uint64_t span)
{
	struct pmupipe_thread *thread = pmupipe_self;
	struct pmupipe_caller caller;
	struct pmupipe_frame *frame;
	struct pmupipe_pause pause;

	if (!span || !thread || !pmupipe_enter_slow_path(&caller))
		return;
	pmupipe_pause(thread, &pause);
	pmupipe_thread_prepare(false);
	frame = thread->own_tid ? pmupipe_find_frame(thread, span) : NULL;
	if (frame)
		pmupipe_detach_own_frames(thread, frame - 1, frame[-1].path);
	pmupipe_unpause(thread, &pause);
	pmupipe_leave_slow_path(&caller);
}
