// SPDX-License-Identifier: MIT
/* The half of the packets of spans that a profiled program needs. */
#include "spans.h"

static void end_padded(struct pmupipe_writer *writer, size_t body)
{
	pmupipe_put(writer, &(uint64_t) { 0 }, -(writer->used - body) % sizeof(uint64_t));
	pmupipe_end_packet(writer, body);
}

void pmupipe_put_span_thread(struct pmupipe_writer *writer,
			     const struct pmupipe_span_thread *thread)
{
	size_t body = pmupipe_begin_packet(writer, PMUPIPE_PKT_SPAN_THREAD);

	pmupipe_put_u32(writer, thread->tid);
	pmupipe_put_u32(writer, thread->way);
	pmupipe_put_u32(writer, thread->obstacle);
	pmupipe_put_u32(writer, thread->nr_events);
	for (uint32_t i = 0; i < thread->nr_events; i++)
		pmupipe_put_text(writer, thread->events[i]);
	end_padded(writer, body);
}

void pmupipe_put_span_path(struct pmupipe_writer *writer, const struct pmupipe_span_path *path)
{
	size_t body = pmupipe_begin_packet(writer, PMUPIPE_PKT_SPAN_PATH);

	pmupipe_put_u32(writer, path->id);
	pmupipe_put_u32(writer, path->parent);
	pmupipe_put_text(writer, path->name);
	pmupipe_put_text(writer, path->backend);
	if (path->kind) {
		pmupipe_put(writer, &path->kind, sizeof(path->kind));
		pmupipe_put_text(writer, path->type);
		pmupipe_put_text(writer, path->shape);
	}
	end_padded(writer, body);
}

void pmupipe_put_trigger(struct pmupipe_writer *writer, uint64_t timestamp_ns, const char *reason)
{
	size_t body = pmupipe_begin_packet(writer, PMUPIPE_PKT_TRIGGER);

	pmupipe_put_u64(writer, timestamp_ns);
	pmupipe_put(writer, reason, strnlen(reason, PMUPIPE_MAX_SPAN_NAME_BYTES));
	pmupipe_put_text(writer, "");
	end_padded(writer, body);
}

void pmupipe_put_overheads(struct pmupipe_writer *writer,
			   const struct pmupipe_span_overhead *overheads,
			   const struct pmupipe_call_costs *costs, size_t nr)
{
	size_t body = pmupipe_begin_packet(writer, PMUPIPE_PKT_OVERHEAD);

	pmupipe_put(writer, overheads, nr * sizeof(*overheads));
	pmupipe_end_packet(writer, body);
	body = pmupipe_begin_packet(writer, PMUPIPE_PKT_CALL_COSTS);
	pmupipe_put(writer, costs, nr * sizeof(*costs));
	pmupipe_end_packet(writer, body);
}
