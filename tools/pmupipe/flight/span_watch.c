// SPDX-License-Identifier: MIT
#include "codec/spans.h"
#include "span_watch.h"
#include "util/text.h"
#include "util/tree.h"

struct ring_thread {
	uint64_t ring;
	uint32_t tid;
};

struct path_limit {
	uint64_t path;
	uint64_t limit_ns;
	char name[];
};

/* A path has the same id in all threads of a process. */
static void add_path(struct span_watch *watch, const struct conditions *conditions,
		     struct pmupipe_reader *body)
{
	struct pmupipe_span_path path;
	struct path_limit *limit;
	uint64_t limit_ns;
	size_t bytes;

	if (!pmupipe_get_span_path(body, &path) || path.id >= PMUPIPE_MAX_SPAN_PATHS ||
	    tree_find(watch->limits, path.id))
		return;
	limit_ns = conditions_span_limit_ns(conditions, path.name);
	if (limit_ns == UINT64_MAX)
		return;
	bytes = strnlen(path.name, PMUPIPE_MAX_SPAN_NAME_BYTES);
	limit = tree_get(&watch->limits, path.id, sizeof(*limit) + bytes + 1);
	limit->limit_ns = limit_ns;
	memcpy(limit->name, path.name, bytes);
}

static void check_run(const struct span_watch *watch, const struct lookout *lookout, uint32_t tid,
		      struct pmupipe_reader *body)
{
	const struct path_limit *limit;
	struct pmupipe_span_run run;
	char *name;

	if (!pmupipe_get_span_run(body, &run) || run.flags & PMUPIPE_RUN_ADOPTED)
		return;
	limit = tree_find(watch->limits, run.path);
	if (!limit || run.end_ns - run.start_ns <= limit->limit_ns)
		return;
	name = valid_utf8(limit->name);
	lookout->notice(lookout->context, (struct trigger) {
		format("span"),
		format("%s took %s, over its limit of %s", name,
		       as_duration(run.end_ns - run.start_ns).text,
		       as_duration(limit->limit_ns).text),
		run.start_ns, run.end_ns, NO_CPU, tid,
	});
	free(name);
}

static void take_call(const struct lookout *lookout, uint32_t tid, struct pmupipe_reader *body)
{
	uint64_t timestamp_ns = pmupipe_get_u64(body);
	char *reason = cut_to_width(valid_utf8(pmupipe_get_text(body)),
				    PMUPIPE_MAX_SPAN_NAME_BYTES);

	if (!body->failed)
		lookout->notice(lookout->context, (struct trigger) {
			format("call"),
			format("The program asked%s%s", *reason ? ": " : "", reason),
			timestamp_ns, timestamp_ns, NO_CPU, tid,
		});
	free(reason);
}

void span_watch_add(struct span_watch *watch, const struct lookout *lookout,
		    struct pmupipe_reader body)
{
	struct ring_thread *thread = tree_get(&watch->threads, pmupipe_get_u32(&body),
					      sizeof(*thread));
	struct pmupipe_packet packet;

	pmupipe_seek(&body, sizeof(struct pmupipe_pkt_spans) - PMUPIPE_PKT_HEADER_BYTES);
	while (pmupipe_get_packet(&body, &packet)) {
		if (packet.type == PMUPIPE_PKT_SPAN_RUN && watch->limits)
			check_run(watch, lookout, thread->tid, &packet.body);
		else if (packet.type == PMUPIPE_PKT_SPAN_THREAD)
			thread->tid = pmupipe_get_u32(&packet.body);
		else if (packet.type == PMUPIPE_PKT_SPAN_PATH)
			add_path(watch, lookout->conditions, &packet.body);
		else if (packet.type == PMUPIPE_PKT_TRIGGER)
			take_call(lookout, thread->tid, &packet.body);
	}
}

void span_watch_free(struct span_watch *watch)
{
	tdestroy(watch->threads, free);
	tdestroy(watch->limits, free);
}
