// SPDX-License-Identifier: MIT
/* The half of the packets of spans that a recorder and a reader need. */
#include "spans.h"

bool pmupipe_get_span_thread(struct pmupipe_reader *body, struct pmupipe_span_thread *thread)
{
	thread->tid = pmupipe_get_u32(body);
	thread->way = pmupipe_get_u32(body);
	thread->obstacle = pmupipe_get_u32(body);
	thread->nr_events = pmupipe_get_u32(body);
	if (thread->nr_events > PMUPIPE_MAX_EVENTS)
		return false;
	for (uint32_t i = 0; i < thread->nr_events; i++)
		thread->events[i] = pmupipe_get_text(body);
	return !body->failed;
}

bool pmupipe_get_span_path(struct pmupipe_reader *body, struct pmupipe_span_path *path)
{
	path->id = pmupipe_get_u32(body);
	path->parent = pmupipe_get_u32(body);
	path->name = pmupipe_get_text(body);
	path->backend = pmupipe_get_text(body);
	path->kind = pmupipe_left(body) ? *(const uint8_t *)pmupipe_get(body, 1) : 0;
	path->type = path->kind ? pmupipe_get_text(body) : "";
	path->shape = path->kind ? pmupipe_get_text(body) : "";
	/* A parent is older than its children, so no path is its own ancestor. */
	return !body->failed && path->parent < path->id;
}

bool pmupipe_get_span_run(struct pmupipe_reader *body, struct pmupipe_span_run *run)
{
	run->path = pmupipe_get_u32(body);
	run->flags = pmupipe_get_u32(body);
	run->start_ns = pmupipe_get_u64(body);
	run->end_ns = pmupipe_get_u64(body);
	run->link = 0;
	if (run->flags & PMUPIPE_RUN_LINKED) {
		struct pmupipe_reader last = *body;

		body->failed |= pmupipe_left(body) < sizeof(run->link);
		body->size -= body->failed ? 0 : sizeof(run->link);
		pmupipe_seek(&last, body->size);
		run->link = pmupipe_get_u64(&last);
	}
	run->counted = pmupipe_left(body) ? pmupipe_get_u64(body) : 0;
	for (unsigned int i = 0; i < PMUPIPE_MAX_EVENTS && run->counted >> i; i++)
		run->counts[i] = pmupipe_get_u64(body);
	run->nested_ns = run->flags & PMUPIPE_RUN_DETACHED ? pmupipe_get_u64(body) : 0;
	run->tid = run->flags & PMUPIPE_RUN_DETACHED ? pmupipe_get_u64(body) : 0;
	return !body->failed && run->path && run->end_ns >= run->start_ns;
}

static bool get_struct(struct pmupipe_reader *body, void *to, size_t size)
{
	const uint8_t *bytes = pmupipe_get(body, size);

	return bytes && memcpy(to, bytes, size);
}

bool pmupipe_get_span_open(struct pmupipe_reader *body, struct pmupipe_span_open *open)
{
	return get_struct(body, open, sizeof(*open)) && open->seen_ns >= open->start_ns;
}

bool pmupipe_get_span_value(struct pmupipe_reader *body, struct pmupipe_span_value *value)
{
	return get_struct(body, value, sizeof(*value));
}

bool pmupipe_get_call_costs(struct pmupipe_reader *body, struct pmupipe_call_costs *costs)
{
	return pmupipe_left(body) && get_struct(body, costs, sizeof(*costs));
}

bool pmupipe_get_overhead(struct pmupipe_reader *body, struct pmupipe_span_overhead *overhead)
{
	return pmupipe_left(body) && get_struct(body, overhead, sizeof(*overhead));
}
