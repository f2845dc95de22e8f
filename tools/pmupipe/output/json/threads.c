// SPDX-License-Identifier: MIT
#include "json.h"

/* Returns @object. */
static json_t *add_work(json_t *object, const struct model *model, const struct work *work)
{
	const struct description *description = model->description;
	json_t *types = json_array();

	json_object_set_new(object, "time_ns", json_count(work->total->time_ns));
	json_add_row(object, model, row_of_work(model, work), description->nr_events);
	for (size_t i = 0; i < description->nr_cores; i++) {
		struct usage *usage = work_on_cores(work, i);
		json_t *type;

		if (!usage || !usage->time_ns)
			continue;
		type = json_pack("{s:s,s:o}", "pmu", description->cores[i].pmu,
				 "time_ns", json_count(usage->time_ns));
		json_array_append_new(types,
				      json_add_row(type, model, row_of_usage(model, usage, i),
						   description->nr_events));
	}
	json_object_set_new(object, "core_types", types);
	return object;
}

static json_t *add_scheduled_work(json_t *object, const struct model *model,
				  const struct work *work)
{
	json_object_set_new(object, "switches", json_count(work->total->switches));
	json_object_set_new(object, "migrations", json_count(work->migrations));
	return add_work(object, model, work);
}

static json_t *describe_states(const struct thread *thread)
{
	json_t *states = thread->states.is_unknown ? json_null() : json_object();

	for (int state = 0; !thread->states.is_unknown && state < NR_SHOWN_STATES; state++)
		json_object_set_new(states, state_name(state), json_count(state_ns(thread, state)));
	return states;
}

static json_t *describe_time(const struct model *model, const struct thread *thread)
{
	bool has_faults = model->description->has_states || model->description->is_from_perf;
	uint64_t in_kernel_ns;
	bool has_modes = kernel_ns(thread, &in_kernel_ns);

	return json_pack("{s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:s?}", "states_ns", describe_states(thread),
			 "life_ns", json_count_if(!thread->states.is_unknown, life_ns(thread)),
			 "samples", json_count_if(model->description->has_ips, thread->samples),
			 "user_ns",
			 json_count_if(has_modes, thread->work.total->time_ns - in_kernel_ns),
			 "kernel_ns", json_count_if(has_modes, in_kernel_ns),
			 "minor_faults", json_count_if(has_faults, thread->minor_faults),
			 "major_faults", json_count_if(has_faults, thread->major_faults),
			 "cgroup", thread->cgroup ? thread->cgroup->path : NULL);
}

static json_t *describe_thread(const struct model *model, const struct thread *thread)
{
	json_t *object = json_pack("{s:o,s:o,s:o,s:b}", "pid", json_count(thread->process->key.id),
				   "tid", json_count(thread->key.id),
				   "comm", json_text(thread->comm),
				   "target", thread->process->in_target);

	add_scheduled_work(object, model, &thread->work);
	json_object_update_new(object, describe_time(model, thread));
	return object;
}

static json_t *describe_process(const struct model *model, const struct process *process)
{
	return add_scheduled_work(json_pack("{s:o,s:o,s:o,s:b,s:o}",
					    "pid", json_count(process->key.id),
					    "parent_pid",
					    json_count_if(process->parent.id, process->parent.id),
					    "comm", json_text(process->named_by->comm),
					    "target", process->in_target,
					    "threads", json_count(process->nr_threads)),
				  model, &process->work);
}

static json_t *describe_rest(const struct model *model, const struct work *work)
{
	bool is_known = !model->description->is_of_program || work == &model->threads.unattributed;

	return model->description->has_switches && is_known ? add_work(json_object(), model, work) :
							      json_null();
}

void put_threads(struct json_out *out, const struct model *model)
{
	const struct thread_totals *totals = &model->threads;
	const struct process *process;
	json_t *target = json_null();

	json_put_list(out, "threads");
	for (size_t i = 0; (process = busy_process(totals, i)); i++)
		for (size_t j = 0; j < process->nr_threads; j++)
			json_put_member(out, describe_thread(model, process->threads[j]));
	json_put_list(out, "processes");
	for (size_t i = 0; (process = busy_process(totals, i)); i++)
		json_put_member(out, describe_process(model, process));
	if (model->description->has_switches && has_target(totals))
		target = add_scheduled_work(json_pack("{s:o,s:s?}", "pid",
						      json_count_if(target_pid(totals),
								    target_pid(totals)),
						      "cgroup", totals->target_cgroup),
					    model, &totals->target);
	json_put(out, "target", target);
	json_put(out, "idle", describe_rest(model, &totals->idle));
	json_put(out, "other_namespaces", describe_rest(model, &totals->foreign));
	json_put(out, "unattributed", describe_rest(model, &totals->unattributed));
	json_put(out, "lost_switches", json_count(model->cpus.lost_switches));
	json_put_list(out, "cgroups");
	for (size_t i = 0; i < model->cgroups.nr; i++) {
		const struct cgroup_total *total = model->cgroups.all[i];

		json_put_member(out, add_work(json_pack("{s:s,s:o}", "path", total->path,
							"throttled_ns",
							json_count(total->throttled_ns)),
					      model, &total->work));
	}
}
