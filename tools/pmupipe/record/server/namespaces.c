// SPDX-License-Identifier: MIT
#include "base/clock.h"
#include "codec/spans.h"
#include "namespaces.h"
#include "util/map.h"
#include "util/process.h"

/* Less than this is the error of comparing the clocks. */
#define LEAST_OFFSET_NS		((int64_t)NS_PER_MS / 10)
#define MAX_THREADS_LOOKED_UP	65536
#define DETACHED_TID_AT		offsetof(struct pmupipe_span_run, counts[1])

struct thread_ids {
	uint64_t own_tid;
	uint32_t tid;
};

void namespaces_init(struct namespaces *namespaces, const struct pmupipe_request *request,
		     pid_t pid)
{
	int64_t offset_ns = (int64_t)((uint64_t)pmupipe_clock_gap_ns() - request->clock_gap_ns);
	bool is_offset = offset_ns > LEAST_OFFSET_NS || offset_ns < -LEAST_OFFSET_NS;

	*namespaces = (struct namespaces) {
		.to_our_ns = is_offset && request->time_namespace != pmupipe_time_namespace() ?
			     offset_ns : 0,
		.pid = request->pid == (uint32_t)pid ? 0 : pid,
		.own_pid = request->pid,
		.shares_proc = request->proc_pid == (uint32_t)pid,
	};
}

bool namespaces_need_haste(const struct namespaces *namespaces)
{
	return namespaces->pid && !namespaces->shares_proc;
}

static void remember(struct namespaces *namespaces, uint32_t own_tid, uint32_t tid)
{
	struct thread_ids *ids;

	/* Ids are used again, and a client may make them up. */
	if (namespaces->nr_remembered++ == MAX_THREADS_LOOKED_UP) {
		map_free(&namespaces->threads);
		namespaces->nr_remembered = 0;
	}
	ids = map_get(&namespaces->threads, own_tid, sizeof(*ids));
	ids->tid = tid;
}

static uint32_t our_tid(struct namespaces *namespaces, uint32_t own_tid, bool *may_look)
{
	const struct thread_ids *ids;

	if (!namespaces->pid)
		return own_tid;
	if (own_tid == namespaces->own_pid)
		return namespaces->pid;
	if (*may_look && !map_find(&namespaces->threads, own_tid)) {
		*may_look = false;
		for_each_pid(tid, namespaces->pid)
			remember(namespaces, process_read_task(*tid).own_id, *tid);
	}
	ids = map_find(&namespaces->threads, own_tid);
	return ids ? ids->tid : UNKNOWN_TID + own_tid;
}

/* The packets are the client's, so a field may be missing, and lie anywhere. */
static void shift(const struct namespaces *namespaces, const struct pmupipe_reader *body, size_t at)
{
	struct pmupipe_writer field = { (uint8_t *)body->data, body->size, at };
	struct pmupipe_reader old = *body;

	pmupipe_seek(&old, at);
	pmupipe_put_u64(&field, pmupipe_get_u64(&old) + namespaces->to_our_ns);
}

static void renumber(struct namespaces *namespaces, const struct pmupipe_reader *body, size_t at,
		     bool *may_look)
{
	struct pmupipe_writer field = { (uint8_t *)body->data, body->size, at };
	struct pmupipe_reader old = *body;

	pmupipe_seek(&old, at);
	pmupipe_put_u32(&field, our_tid(namespaces, pmupipe_get_u32(&old), may_look));
}

void namespaces_translate(struct namespaces *namespaces, struct buffer *spans)
{
	struct pmupipe_reader packets = { spans->data, spans->used };
	uint32_t proc_tid = 0, first, flags;
	struct pmupipe_packet packet;
	bool may_look = true;

	if (!namespaces->pid && !namespaces->to_our_ns)
		return;
	pmupipe_seek(&packets, sizeof(struct pmupipe_pkt_spans));
	while (pmupipe_get_packet(&packets, &packet)) {
		struct pmupipe_reader fields = packet.body, *body = &packet.body;

		first = pmupipe_get_u32(&fields);
		flags = pmupipe_get_u32(&fields);
		switch (packet.type) {
		case PMUPIPE_PKT_PROC_TID:
			proc_tid = namespaces->shares_proc ? first : 0;
			break;
		case PMUPIPE_PKT_SPAN_THREAD:
			if (proc_tid)
				remember(namespaces, first, proc_tid);
			proc_tid = 0;
			renumber(namespaces, body, 0, &may_look);
			break;
		case PMUPIPE_PKT_SPAN_RUN:
			shift(namespaces, body, offsetof(struct pmupipe_span_run, start_ns));
			shift(namespaces, body, offsetof(struct pmupipe_span_run, end_ns));
			if (flags & PMUPIPE_RUN_DETACHED)
				renumber(namespaces, body, DETACHED_TID_AT, &may_look);
			break;
		case PMUPIPE_PKT_SPAN_OPEN:
			shift(namespaces, body, offsetof(struct pmupipe_span_open, start_ns));
			if (flags & PMUPIPE_OPEN_DETACHED)
				shift(namespaces, body,
				      offsetof(struct pmupipe_span_open, seen_ns));
			break;
		case PMUPIPE_PKT_SPAN_VALUE:
		case PMUPIPE_PKT_TRIGGER:
			shift(namespaces, body, 0);
			break;
		default:
			break;
		}
	}
}

void namespaces_free(struct namespaces *namespaces)
{
	map_free(&namespaces->threads);
	*namespaces = (struct namespaces) {};
}
