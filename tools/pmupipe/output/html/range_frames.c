// SPDX-License-Identifier: MIT
/*
 * The stacks of all threads as one tree, whose first frame is its root. A key is twice a frame's
 * number, plus one for the samples in its callees that did not fit.
 */
#include "data.h"
#include "ranges.h"

/* The first two are its key. */
struct frame {
	const struct frame *caller;	/* NULL at the top */
	const struct function *function;
	uint64_t samples;		/* with its callees' */
	unsigned int depth;
	uint32_t number;		/* 0 unless it fits */
};

struct function_number {
	uint64_t function;
	uint32_t number;	/* from 1 */
};

static bool has_wanted_function(const struct filter *filter, const struct function *const *stack,
				size_t depth)
{
	for (size_t i = 0; filter->function && i < depth; i++)
		if (name_matches(filter->function, stack[i]->name))
			return true;
	return !filter->function;
}

static bool is_shown(const struct model *model, const struct thread *thread)
{
	return thread->work.total && is_subject(&model->threads, thread->process);
}

static void add_call(struct range_frames *frames, const struct call *call)
{
	const struct function **stack = NULL;
	const struct frame *caller = NULL;
	size_t depth = 0;

	for (const struct call *at = call; at; at = at->caller)
		*append(stack, depth) = at->function;
	if (!has_wanted_function(frames->model->filter, stack, depth))
		depth = 0;
	for (size_t level = 0; level < depth; level++) {
		const void *key[] = { caller, stack[depth - 1 - level] };
		struct frame *frame =
			map_get_key(&frames->frames, key, sizeof(key), sizeof(*frame));

		*frame = (struct frame) { caller, key[1], frame->samples + call->samples, level };
		caller = frame;
	}
	free(stack);
}

/* So a caller comes before its callees. */
static int compare_frames(const void *a, const void *b)
{
	const struct frame *left = *(struct frame **)a, *right = *(struct frame **)b;

	return compare_u64(&right->samples, &left->samples) ?:
	       (int)left->depth - (int)right->depth ?:
	       strcmp(left->function->name, right->function->name);
}

static json_t *describe_frames(struct frame **sorted, size_t nr)
{
	json_t *frames = json_pack("[[i,i]]", -1, -1), *functions = json_array();
	size_t room = MAX_FRAME_BYTES;
	struct map numbers = {};

	for (size_t i = 0; i < nr; i++) {
		const struct function *function = sorted[i]->function;
		struct function_number *known =
			map_get(&numbers, (uintptr_t)function, sizeof(*known));

		if (!known->number &&
		    data_append(functions,
				json_pack("[o,o]", data_text(function->name, MAX_NAME_WIDTH),
					  data_text(function->object, MAX_NAME_WIDTH)),
				&room))
			known->number = json_array_size(functions);
		if (!known->number ||
		    !data_append(frames,
				 json_pack("[i,i]",
					   sorted[i]->caller ? sorted[i]->caller->number : 0,
					   known->number - 1),
				 &room))
			break;
		sorted[i]->number = i + 1;
	}
	map_free(&numbers);
	return json_pack("{s:o,s:o}", "frames", frames, "functions", functions);
}

void range_frames_init(struct range_frames *frames, const struct model *model,
		       const struct closeups *closeups)
{
	struct frame **sorted = NULL;
	size_t nr = 0, most;

	*frames = (struct range_frames) { model };
	bins_init(&frames->bins, closeups, model->origin_ns, 0, MAX_SAMPLE_BYTES);
	most = bins_max_keys(&frames->bins) / 2 - 1;
	map_for_each(const struct call, call, &model->calls.calls)
		if (call->samples && call->function && is_shown(model, call->thread))
			add_call(frames, call);
	map_for_each(struct frame, frame, &frames->frames)
		append(sorted, nr)[0] = frame;
	sort(sorted, nr, compare_frames);
	if (nr > most)
		nr = most;
	frames->description = describe_frames(sorted, nr);
	free(sorted);
}

void range_frames_add(struct range_frames *frames, const struct sample *sample,
		      const struct thread *thread)
{
	const struct frame *caller = NULL;
	unsigned int left = sample->depth;

	if (!is_shown(frames->model, thread) ||
	    !has_wanted_function(frames->model->filter, sample->stack, sample->depth))
		return;
	for (; left; left--) {
		const void *key[] = { caller, sample->stack[left - 1] };
		const struct frame *frame = map_find_key(&frames->frames, key, sizeof(key));

		if (!frame || !frame->number)
			break;
		caller = frame;
	}
	bins_add(&frames->bins, &(struct bin) {
		sample->end_ns, sample->end_ns, thread->key.id,
		2 * (caller ? caller->number : 0) + !!left,
	}, NULL);
}

json_t *range_frames_finish(struct range_frames *frames)
{
	json_object_set_new(frames->description, "bins", bins_finish(&frames->bins));
	map_free(&frames->frames);
	return frames->description;
}
