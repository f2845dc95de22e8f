// SPDX-License-Identifier: MIT
/*
 * The first keys are the kinds of owner, and the others threads. The values are the time, the
 * switches, and for each event its count and the time that lacks it.
 */
#include "data.h"
#include "ranges.h"

struct thread_number {
	uint64_t thread;
	uint32_t key;
};

static void describe_thread(struct range_threads *threads, json_t *all, const struct thread *thread,
			    size_t *room)
{
	const struct process *process = thread->process;
	struct thread_number *number;
	uint32_t key = json_array_size(all);

	if (key == bins_max_keys(&threads->bins) ||
	    !data_append(all, json_pack("[o,o,o,o]", data_text(thread->comm, MAX_NAME_WIDTH),
					json_count(process->key.id), json_count(thread->key.id),
					data_text(process->named_by->comm, MAX_NAME_WIDTH)), room))
		return;
	number = map_get(&threads->numbers, (uintptr_t)thread, sizeof(*number));
	number->key = key;
}

void range_threads_init(struct range_threads *threads, const struct model *model,
			const struct closeups *closeups)
{
	size_t room = MAX_THREAD_NAME_BYTES;
	json_t *all = json_array();
	const struct thread *thread;

	*threads = (struct range_threads) { model, .description = json_pack("{s:o}", "all", all) };
	bins_init(&threads->bins, closeups, model->origin_ns,
		  2 + 2 * nr_range_events(model->description->nr_events), MAX_SLICE_BYTES);
	for (enum owner_kind kind = 0; kind <= OWNER_THREAD; kind++)
		json_array_append_new(all, json_pack("[s]", name_of_rest(kind)));
	for (int round = 0; round < 2; round++)
		for (size_t i = 0; (thread = busy_thread(&model->threads, i)); i++)
			if (is_subject(&model->threads, thread->process) == !round)
				describe_thread(threads, all, thread, &room);
}

void range_threads_add(struct range_threads *threads, const struct slice *slice,
		       const struct thread *thread)
{
	const struct description *description = threads->model->description;
	const struct thread_number *number = map_find(&threads->numbers, (uintptr_t)thread);
	uint64_t time_ns = slice->end_ns - slice->start_ns;
	uint64_t values[2 + 2 * MAX_RANGE_EVENTS] = { time_ns, slice->switched_in };

	if (!description->has_switches ||
	    (description->is_of_program && slice->owner.kind == OWNER_FOREIGN))
		return;
	for (size_t i = 0; i < nr_range_events(description->nr_events); i++) {
		values[2 + 2 * i] = slice->events[i].count;
		values[3 + 2 * i] = time_ns - MIN(slice->events[i].counted_ns, time_ns);
	}
	bins_add(&threads->bins, &(struct bin) {
		slice->start_ns, slice->end_ns, .key = number ? number->key : slice->owner.kind,
	}, values);
}

json_t *range_threads_finish(struct range_threads *threads)
{
	json_object_set_new(threads->description, "bins", bins_finish(&threads->bins));
	map_free(&threads->numbers);
	return threads->description;
}
