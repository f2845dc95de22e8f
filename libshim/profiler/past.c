// SPDX-License-Identifier: MIT
/* Runs that were timed by other means. */
#include "base/sized.h"
#include "process.h"
#include "values.h"

static int check(const struct pmupipe_past_span *span)
{
	if (!span->handle || span->end_ns < span->start_ns ||
	    span->nr_amounts > PMUPIPE_MAX_SPAN_UNITS)
		return -EINVAL;
	for (size_t i = 0; i < span->nr_amounts; i++)
		if (is_too_long(span->amounts[i].unit))
			return -ENAMETOOLONG;
	return 0;
}

/* Its values and the run go in one piece, so that a second try adds none twice. */
static bool write_packets(struct pmupipe_thread *thread, const struct pmupipe_past_span *span)
{
	const struct pmupipe_path *path = (const void *)span->handle;
	struct value_packet *values = (void *)thread->packet;
	struct pmupipe_detached_packet *run = (void *)(values + span->nr_amounts);

	for (size_t i = 0; i < span->nr_amounts; i++)
		fill_value(&values[i], path->id, span->start_ns, span->amounts[i]);
	*run = (struct pmupipe_detached_packet) {
		{ PMUPIPE_PKT_SPAN_RUN, PMUPIPE_DETACHED_BYTES }, path->id, PMUPIPE_RUN_DETACHED,
		span->start_ns, span->end_ns, 0, span->nested_ns, span->tid,
	};
	return pmupipe_ring_write(thread, values, (char *)&run->link - (char *)values);
}

static int record_slowly(const struct pmupipe_past_span *span)
{
	const struct pmupipe_path *path = (const void *)span->handle;
	struct pmupipe_thread *thread;
	struct pmupipe_caller caller;
	struct pmupipe_pause pause;
	int err = 0;

	if (!PMUPIPE_IS_WANTED_() || !pmupipe_enter_slow_path(&caller))
		return -ENOTCONN;
	pmupipe_pause(pmupipe_self, &pause);
	thread = pmupipe_thread_prepare(true);
	if (!thread || !pmupipe_is_recording(thread))
		err = -ENOTCONN;
	else if (path == &pmupipe_overflow_path)
		pmupipe_arena_count_drops(thread->arena, 1, PMUPIPE_DROP_NAMES);
	else if (!pmupipe_announce(thread, path) || !write_packets(thread, span))
		err = -ENOBUFS;
	pmupipe_unpause(pmupipe_self, &pause);
	pmupipe_leave_slow_path(&caller);
	return err;
}

int pmupipe_span_record(const struct pmupipe_past_span *given)
{
	struct pmupipe_thread *thread = pmupipe_self;
	struct pmupipe_past_span span;
	int err = pmupipe_sized_in(&span, given, nr_amounts) ?: check(&span);

	if (err)
		return err;
	if (is_ready(thread, 0) &&
	    pmupipe_is_announced(thread, ((const struct pmupipe_path *)span.handle)->id) &&
	    write_packets(thread, &span))
		return 0;
	return record_slowly(&span);
}
