// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "budget.h"
#include "data.h"
#include "lanes.h"
#include "util/buffer.h"
#include "util/map.h"

#define MAX_LANES	(PMUPIPE_MAX_CPUS + MAX_THREAD_LANES + MAX_SPAN_LANES)
#define MAX_TITLE_WIDTH	40

/* The first three are its key. */
struct lane {
	uint64_t tid;
	uint32_t pid;
	uint32_t depth;		/* of its spans; 0 for the thread's own */
	uint32_t number;
	const char *title;
	bool is_other;		/* than the target */
};

struct stored_box {
	double start_ns;
	double end_ns;
	float busy_ns;
	float longest_ns;
	uint32_t count;
	uint16_t lane;
	uint16_t label;
} __attribute__((packed));

/* The first stands for all that did not fit. */
struct labels {
	json_t *texts;
	size_t room;
	struct map by_subject;
};

struct label {
	uint64_t subject;
	uint16_t index;
};

_Static_assert(MAX_BOXES < UINT16_MAX && MAX_LANES < UINT16_MAX, "see struct stored_box");

static struct lane *find_lane(const struct lanes *lanes, struct lane key)
{
	return map_find_key(&lanes->by_key, &key, offsetof(struct lane, number));
}

static struct lane *add_lane(struct lanes *lanes, struct lane key)
{
	struct lane *lane = map_get_key(&lanes->by_key, &key, offsetof(struct lane, number),
					sizeof(*lane));

	*lane = key;
	lane->number = PMUPIPE_MAX_CPUS + lanes->nr;
	lanes->all[lanes->nr++] = lane;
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
		add_lane(lanes, key_of(thread))->is_other =
			!is_subject(&lanes->model->threads, thread->process);
}

/* Those of the findings, then the program's, then the rest; and of each, the busiest first. */
static void choose_threads(struct lanes *lanes)
{
	const struct findings *findings = &lanes->model->findings;
	const struct thread_table *tasks = &lanes->model->threads.table;

	offer_lane(lanes, lanes->model->triggering);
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

void lanes_init(struct lanes *lanes, const struct model *model, const struct closeups *closeups)
{
	*lanes = (struct lanes) { model, zeroed(MAX_LANES, sizeof(struct lane *)) };
	boxes_init(&lanes->boxes, closeups, MAX_LANES);
	choose_threads(lanes);
}

void lanes_free(struct lanes *lanes)
{
	map_free(&lanes->by_key);
	free(lanes->all);
	boxes_free(&lanes->boxes);
}

void lanes_add_slice(struct lanes *lanes, const struct sched_slice *slice)
{
	struct box box = {
		slice->start_ns, slice->end_ns, .lane = slice->cpu, .subject = slice->thread,
	};
	const struct lane *lane = find_lane(lanes, key_of(slice->thread));

	boxes_add(&lanes->boxes, box);
	if (!lane)
		return;
	box.lane = lane->number;
	box.subject = lanes->model->cpus.by_cpu[slice->cpu];
	boxes_add(&lanes->boxes, box);
}

/* Lanes go to whoever comes first, but some are kept for the threads that were chosen. */
static bool has_room_for_spans(const struct lanes *lanes, struct lane key)
{
	key.depth = 0;
	if (lanes->threads_left_out && !find_lane(lanes, key))
		return lanes->nr_span_lanes < MAX_SPAN_LANES / 3;
	return lanes->nr_span_lanes < MAX_SPAN_LANES;
}

void lanes_add_run(struct lanes *lanes, const struct span_run *run)
{
	const struct span *span = run->span;
	struct lane key = {
		span->thread, span->client->pid, run->node->depth, .title = span->client->process,
	};
	const struct lane *lane;

	/* A worker's share lies within whatever that worker had open. */
	if (span->flags & SPAN_ADOPTED && span->enclosing)
		key.depth = MAX(key.depth, span->enclosing->depth + 2);
	lane = find_lane(lanes, key);
	if (!lane && !has_room_for_spans(lanes, key)) {
		lanes->runs_left_out++;
		return;
	}
	if (!lane) {
		lane = add_lane(lanes, key);
		lanes->nr_span_lanes++;
	}
	boxes_add(&lanes->boxes, (struct box) {
		span->start_ns, span->end_ns, .lane = lane->number, .subject = run->node,
		.unfinished = span->flags & SPAN_UNFINISHED,
	});
}

static char *name_subject(const struct lanes *lanes, const struct box *box)
{
	const struct cpu_total *total = box->subject;
	const struct span_node *node = box->subject;
	const struct thread *thread = box->subject;

	if (box->lane < PMUPIPE_MAX_CPUS)
		return format("%s %u", thread->comm, thread->key.id);
	if (lanes->all[box->lane - PMUPIPE_MAX_CPUS]->depth)
		return format("%s%s", box->unfinished ? "unfinished: " : "", node->name);
	return total ? format("CPU %u", total->cpu) : format("running");
}

static uint16_t label_of(struct labels *labels, const struct lanes *lanes,
			 const struct box *box)
{
	uint64_t key = (uintptr_t)box->subject + box->unfinished;
	struct label *label = map_find(&labels->by_subject, key);
	char *name;

	if (label)
		return label->index;
	label = map_get(&labels->by_subject, key, sizeof(*label));
	name = name_subject(lanes, box);
	if (data_append(labels->texts, data_text(name, MAX_NAME_WIDTH), &labels->room))
		label->index = json_array_size(labels->texts) - 1;
	free(name);
	return label->index;
}

static void describe_boxes(const struct lanes *lanes, json_t *root)
{
	struct labels labels = { json_pack("[s]", "(too many names)"), MAX_LABEL_BYTES };
	uint64_t origin_ns = lanes->model->origin_ns;
	struct buffer bytes = {};

	for (size_t i = 0; i < lanes->boxes.nr; i++) {
		const struct box *box = &lanes->boxes.all[i];
		struct stored_box stored = {
			data_time(box->start_ns, origin_ns), data_time(box->end_ns, origin_ns),
			(float)box->busy_ns, (float)box->longest_ns, box->count, box->lane,
			label_of(&labels, lanes, box),
		};

		buffer_add(&bytes, &stored, sizeof(stored));
	}
	json_object_set_new(root, "slices", data_bytes(bytes.data, bytes.used));
	json_object_set_new(root, "labels", labels.texts);
	map_free(&labels.by_subject);
	free(bytes.data);
}

void lanes_describe(struct lanes *lanes, json_t *root)
{
	size_t room = MAX_LANE_TITLE_BYTES;
	json_t *all = json_array();

	boxes_finish(&lanes->boxes);
	describe_boxes(lanes, root);
	for (size_t i = 0; i < lanes->nr; i++) {
		const struct lane *lane = lanes->all[i];
		char *tid = format("%" PRIu64, lane->tid);

		data_append(all, json_pack("{s:i,s:b,s:I,s:s,s:i,s:o}", "number", lane->number,
					   "is_other", lane->is_other,
					   "pid", (json_int_t)lane->pid, "tid", tid,
					   "depth", lane->depth,
					   "title", data_text(lane->title ?: "", MAX_TITLE_WIDTH)),
			    &room);
		free(tid);
	}
	json_object_set_new(root, "lanes", all);
}
