// SPDX-License-Identifier: MIT
/* Lets a worker count for another thread's span. */
#include "span.h"

uint64_t pmupipe_span_adopt(const struct pmupipe_span_handle *handle)
{
	const struct pmupipe_path *path = (const void *)handle;
	struct pmupipe_thread *thread = pmupipe_self;

	if (!path || !PMUPIPE_IS_WANTED_())
		return 0;
	if (!is_ready(thread, CALLERS_STACK) || !pmupipe_is_announced(thread, path->id))
		return pmupipe_begin_slowly(&(struct beginning) { path, .stack = CALLERS_STACK });
	thread->top[1].link = thread->top->path->id;
	return pmupipe_push(thread, path, with_flags(path, ADOPTION | ENTRY(ADOPTED)),
			    thread->top->stack, 0);
}

const struct pmupipe_span_handle *pmupipe_span_current(void)
{
	const struct pmupipe_thread *thread = pmupipe_self;
	const struct pmupipe_frame *frame;

	if (!thread)
		return NULL;
	frame = thread->top;
	while (frame->stack < CALLERS_STACK ||
	       READ_ONCE(frame->token) == PMUPIPE_TOKEN_ENDED)
		frame--;
	return frame != thread->frames ? (const void *)frame->path : NULL;
}

const struct pmupipe_span_handle *pmupipe_span_within(const struct pmupipe_span_handle *parent,
						      const struct pmupipe_name *name)
{
	return (const void *)pmupipe_find_path(parent ? (const void *)parent : &pmupipe_root_path,
					       pmupipe_name_text(name), NULL);
}
