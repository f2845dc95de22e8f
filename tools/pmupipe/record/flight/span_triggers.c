// SPDX-License-Identifier: MIT
#include "base/clock.h"
#include "codec/span_arena.h"
#include "span_key.h"
#include "span_triggers.h"
#include "util/map.h"
#include "util/text.h"

/* A slow span makes a better capture once it has ended, so it gets this long to do so. */
#define GRACE_NS	(500 * NS_PER_MS)
#define MAX_WATCHED	65536

struct ring_thread {
	uint64_t ring;
	uint32_t tid;
};

struct path_limit {
	uint64_t path;
	uint64_t limit_ns;
	char name[];
};

struct watched_span {
	uint64_t key;
	uint64_t start_ns;
	const struct path_limit *limit;
	uint32_t tid;
	bool has_fired;
	bool has_ended;		/* and the packet that has it as open is yet to come */
};

/* A path has the same id in all threads of a process. */
static void add_path(struct span_triggers *triggers, const struct conditions *conditions,
		     struct pmupipe_reader *body)
{
	struct pmupipe_span_path path;
	struct path_limit *limit;
	uint64_t limit_ns;
	size_t bytes;

	if (!pmupipe_get_span_path(body, &path) || path.id >= PMUPIPE_MAX_SPAN_PATHS ||
	    map_find(&triggers->limits, path.id))
		return;
	limit_ns = conditions_span_limit_ns(conditions, path.name);
	if (limit_ns == UINT64_MAX)
		return;
	bytes = strnlen(path.name, PMUPIPE_MAX_SPAN_NAME_BYTES);
	limit = map_get(&triggers->limits, path.id, sizeof(*limit) + bytes + 1);
	limit->limit_ns = limit_ns;
	memcpy(limit->name, path.name, bytes);
}

static void fire(const struct lookout *lookout, const struct watched_span *span, const char *verb,
		 uint64_t end_ns)
{
	char *name = valid_utf8(span->limit->name);

	lookout->notice(lookout->context, (struct trigger) {
		format("span"),
		format("%s %s %s, over its limit of %s", name, verb,
		       as_duration(end_ns - span->start_ns).text,
		       as_duration(span->limit->limit_ns).text),
		span->start_ns, end_ns, NO_CPU, span->tid,
	});
	free(name);
}

/* Spans that longjmp() has passed never end, so a full table loses its oldest. */
static void watch_span(struct span_triggers *triggers, struct watched_span span)
{
	if (map_count(&triggers->watched) == MAX_WATCHED)
		map_remove(&triggers->watched, map_first(&triggers->watched));
	*(struct watched_span *)map_get(&triggers->watched, span.key, sizeof(span)) = span;
}

static void check_run(struct span_triggers *triggers, const struct lookout *lookout, uint32_t tid,
		      struct pmupipe_reader *body)
{
	struct watched_span span, *watched;
	struct pmupipe_span_run run;

	if (!pmupipe_get_span_run(body, &run) || run.flags & PMUPIPE_RUN_ADOPTED)
		return;
	span = (struct watched_span) {
		span_key(run.path, run.start_ns),
		run.start_ns,
		map_find(&triggers->limits, run.path),
		run.tid ?: tid,
		.has_ended = true,
	};
	if (!span.limit)
		return;
	watched = map_find(&triggers->watched, span.key);
	if (run.end_ns - run.start_ns > span.limit->limit_ns && !(watched && watched->has_fired))
		fire(lookout, &span, "took", run.end_ns);
	if (watched)
		map_remove(&triggers->watched, watched);
	else if (run.flags & PMUPIPE_RUN_WAS_OPEN)
		watch_span(triggers, span);
}

static void fire_if_overdue(const struct lookout *lookout, struct watched_span *span,
			    uint64_t now_ns, uint64_t grace_ns)
{
	if (span->has_fired || span->has_ended || now_ns < span->start_ns ||
	    now_ns - span->start_ns <= span->limit->limit_ns + grace_ns)
		return;
	span->has_fired = true;
	fire(lookout, span, "has not ended after", now_ns);
}

static void check_open(struct span_triggers *triggers, const struct lookout *lookout, uint32_t tid,
		       struct pmupipe_reader *body, uint64_t grace_ns)
{
	struct watched_span span, *watched;
	struct pmupipe_span_open open;

	if (!pmupipe_get_span_open(body, &open))
		return;
	span = (struct watched_span) {
		span_key(open.path, open.start_ns), open.start_ns,
		map_find(&triggers->limits, open.path), tid,
	};
	if (!span.limit)
		return;
	watched = map_find(&triggers->watched, span.key);
	if (watched && watched->has_ended) {
		map_remove(&triggers->watched, watched);
		return;
	}
	if (!(open.flags & PMUPIPE_OPEN_DETACHED))
		fire_if_overdue(lookout, watched ?: &span, open.seen_ns, grace_ns);
	if (!watched && (span.has_fired || open.flags & PMUPIPE_OPEN_DETACHED))
		watch_span(triggers, span);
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

void span_triggers_add(struct span_triggers *triggers, const struct lookout *lookout,
		       struct pmupipe_reader body, bool may_go_on)
{
	struct ring_thread *thread = map_get(&triggers->threads,
					      pmupipe_get_u32(&body) % PMUPIPE_ARENA_RINGS,
					      sizeof(*thread));
	struct pmupipe_packet packet;

	pmupipe_seek(&body, sizeof(struct pmupipe_pkt_spans) - PMUPIPE_PKT_HEADER_BYTES);
	while (pmupipe_get_packet(&body, &packet)) {
		if (packet.type == PMUPIPE_PKT_SPAN_RUN && map_count(&triggers->limits))
			check_run(triggers, lookout, thread->tid, &packet.body);
		else if (packet.type == PMUPIPE_PKT_SPAN_OPEN)
			check_open(triggers, lookout, thread->tid, &packet.body,
				   may_go_on ? GRACE_NS : 0);
		else if (packet.type == PMUPIPE_PKT_SPAN_THREAD)
			thread->tid = pmupipe_get_u32(&packet.body);
		else if (packet.type == PMUPIPE_PKT_SPAN_PATH)
			add_path(triggers, lookout->conditions, &packet.body);
		else if (packet.type == PMUPIPE_PKT_TRIGGER)
			take_call(lookout, thread->tid, &packet.body);
	}
}

void span_triggers_check(struct span_triggers *triggers, const struct lookout *lookout,
			 uint64_t now_ns)
{
	map_for_each(struct watched_span, span, &triggers->watched)
		fire_if_overdue(lookout, span, now_ns, GRACE_NS);
}

void span_triggers_free(struct span_triggers *triggers)
{
	map_free(&triggers->threads);
	map_free(&triggers->limits);
	map_free(&triggers->watched);
}
