// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "budget.h"
#include "data.h"
#include "lanes.h"
#include "util/buffer.h"
#include "util/tree.h"

#define MAX_LANES	(PMUPIPE_MAX_CPUS + MAX_THREAD_LANES + MAX_SPAN_LANES)
#define MAX_TITLE_WIDTH	40

struct lane {
	uint64_t tid;
	uint32_t pid;
	uint32_t depth;		/* of its spans; 0 for the thread's own */
	uint32_t number;
	const char *title;
};

struct stored_slice {
	double start_ns;
	double end_ns;
	float busy_ns;
	float longest_ns;
	uint32_t count;
	uint16_t lane;
	uint16_t label;
} __packed;

/* The first stands for all that did not fit. */
struct labels {
	json_t *texts;
	size_t room;
	void *by_subject;
};

struct label {
	uint64_t subject;
	uint16_t index;
};

_Static_assert(MAX_SLICES < UINT16_MAX && MAX_LANES < UINT16_MAX, "see struct stored_slice");

static int compare_lanes(const void *a, const void *b)
{
	const struct lane *left = a, *right = b;

	return compare_keys(&left->tid, &right->tid) ?:
	       (left->pid > right->pid) - (left->pid < right->pid) ?:
	       (int)left->depth - (int)right->depth;
}

static struct lane *find_lane(const struct lanes *lanes, struct lane key)
{
	struct lane **slot = tfind(&key, &lanes->tree, compare_lanes);

	return slot ? *slot : NULL;
}

static struct lane *add_lane(struct lanes *lanes, struct lane key)
{
	struct lane *lane = zeroed(1, sizeof(*lane));

	*lane = key;
	lane->number = PMUPIPE_MAX_CPUS + lanes->nr;
	lanes->all[lanes->nr++] = lane;
	checked(tsearch(lane, &lanes->tree, compare_lanes));
	return lane;
}

static struct lane key_of(const struct thread *thread)
{
	return (struct lane) { thread->key.id, thread->process->key.id, .title = thread->comm };
}

static void offer_lane(struct lanes *lanes, const struct thread *thread)
{
	if (thread && thread->work.total && lanes->nr < MAX_THREAD_LANES &&
	    !find_lane(lanes, key_of(thread)))
		add_lane(lanes, key_of(thread));
}

/* Those of the findings, then the program's, then the rest; and of each, the busiest first. */
static void choose_threads(struct lanes *lanes)
{
	const struct findings *findings = &lanes->report->findings;
	const struct tasks *tasks = &lanes->report->threads.tasks;

	offer_lane(lanes, lanes->report->triggering);
	for (size_t i = 0; i < findings->nr; i++) {
		if (!findings->all[i].stall)
			continue;
		offer_lane(lanes, findings->all[i].stall->thread);
		offer_lane(lanes, findings->all[i].stall->other);
	}
	for (size_t i = 0; i < tasks->nr_threads; i++)
		if (tasks->threads[i]->process->in_target)
			offer_lane(lanes, tasks->threads[i]);
	for (size_t i = 0; i < tasks->nr_threads; i++) {
		offer_lane(lanes, tasks->threads[i]);
		lanes->threads_left_out += tasks->threads[i]->work.total &&
					   !find_lane(lanes, key_of(tasks->threads[i]));
	}
}

void lanes_init(struct lanes *lanes, const struct report *report, const struct closeups *closeups)
{
	*lanes = (struct lanes) { report, zeroed(MAX_LANES, sizeof(struct lane *)) };
	slices_init(&lanes->slices, closeups, MAX_LANES);
	choose_threads(lanes);
}

void lanes_free(struct lanes *lanes)
{
	tdestroy(lanes->tree, free);
	free(lanes->all);
	slices_free(&lanes->slices);
}

void lanes_add_stint(struct lanes *lanes, const struct stint *stint)
{
	struct slice slice = {
		stint->start_ns, stint->end_ns, .lane = stint->cpu, .subject = stint->thread,
	};
	const struct lane *lane = find_lane(lanes, key_of(stint->thread));

	slices_add(&lanes->slices, slice);
	if (!lane)
		return;
	slice.lane = lane->number;
	slice.subject = lanes->report->cpus.by_cpu[stint->cpu];
	slices_add(&lanes->slices, slice);
}

/* Lanes go to whoever comes first, but some are kept for the threads that were chosen. */
static bool has_room_for_spans(const struct lanes *lanes, struct lane key)
{
	key.depth = 0;
	if (lanes->threads_left_out && !find_lane(lanes, key))
		return lanes->nr_span_lanes < MAX_SPAN_LANES / 3;
	return lanes->nr_span_lanes < MAX_SPAN_LANES;
}

void lanes_add_run(struct lanes *lanes, const struct client *client, const struct span_run *run)
{
	struct lane key = {
		run->thread, client->peer.pid, run->node->depth, .title = client->process,
	};
	const struct lane *lane;

	/* A worker's share lies within whatever that worker had open. */
	if (run->adopted && run->enclosing)
		key.depth = MAX(key.depth, run->enclosing->depth + 1);
	lane = find_lane(lanes, key);
	if (!lane && !has_room_for_spans(lanes, key)) {
		lanes->runs_left_out++;
		return;
	}
	if (!lane) {
		lane = add_lane(lanes, key);
		lanes->nr_span_lanes++;
	}
	slices_add(&lanes->slices, (struct slice) {
		run->start_ns, run->end_ns, .lane = lane->number, .subject = run->node,
		.unfinished = run->unfinished,
	});
}

static char *name_subject(const struct lanes *lanes, const struct slice *slice)
{
	const struct cpu_total *total = slice->subject;
	const struct span_node *node = slice->subject;
	const struct thread *thread = slice->subject;

	if (slice->lane < PMUPIPE_MAX_CPUS)
		return format("%s %u", thread->comm, thread->key.id);
	if (lanes->all[slice->lane - PMUPIPE_MAX_CPUS]->depth)
		return format("%s%s", slice->unfinished ? "unfinished: " : "", node->name);
	return total ? format("CPU %u", total->cpu) : format("running");
}

static uint16_t label_of(struct labels *labels, const struct lanes *lanes,
			 const struct slice *slice)
{
	uint64_t key = (uintptr_t)slice->subject + slice->unfinished;
	struct label *label = tree_find(labels->by_subject, key);
	char *name;

	if (label)
		return label->index;
	label = tree_get(&labels->by_subject, key, sizeof(*label));
	name = name_subject(lanes, slice);
	if (data_append(labels->texts, data_text(name, MAX_NAME_WIDTH), &labels->room))
		label->index = json_array_size(labels->texts) - 1;
	free(name);
	return label->index;
}

static void describe_slices(const struct lanes *lanes, json_t *root)
{
	struct labels labels = { json_pack("[s]", "(too many names)"), MAX_LABEL_BYTES };
	uint64_t origin_ns = lanes->report->origin_ns;
	struct buffer bytes = {};

	for (size_t i = 0; i < lanes->slices.nr; i++) {
		const struct slice *slice = &lanes->slices.all[i];
		struct stored_slice stored = {
			data_time(slice->start_ns, origin_ns), data_time(slice->end_ns, origin_ns),
			(float)slice->busy_ns, (float)slice->longest_ns, slice->count, slice->lane,
			label_of(&labels, lanes, slice),
		};

		buffer_add(&bytes, &stored, sizeof(stored));
	}
	json_object_set_new(root, "slices", data_bytes(bytes.data, bytes.used));
	json_object_set_new(root, "labels", labels.texts);
	tdestroy(labels.by_subject, free);
	free(bytes.data);
}

void lanes_describe(struct lanes *lanes, json_t *root)
{
	size_t room = MAX_LANE_TITLE_BYTES;
	json_t *all = json_array();

	slices_finish(&lanes->slices);
	describe_slices(lanes, root);
	for (size_t i = 0; i < lanes->nr; i++) {
		const struct lane *lane = lanes->all[i];
		char *tid = format("%" PRIu64, lane->tid);

		data_append(all, json_pack("{s:i,s:I,s:s,s:i,s:o}", "number", lane->number,
					   "pid", (json_int_t)lane->pid, "tid", tid,
					   "depth", lane->depth,
					   "title", data_text(lane->title ?: "", MAX_TITLE_WIDTH)),
			    &room);
		free(tid);
	}
	json_object_set_new(root, "lanes", all);
}
