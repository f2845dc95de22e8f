// SPDX-License-Identifier: MIT
#include "json.h"
#include "util/text.h"

/* Returns @object. */
static json_t *add_work(json_t *object, const struct report *report, const struct work *work)
{
	const struct description *description = report->description;
	json_t *types = json_array();

	json_object_set_new(checked(object), "time_ns", json_count(work->total->time_ns));
	json_add_row(object, report, row_of_work(report, work), description->nr_events);
	for (size_t i = 0; i < description->nr_cores; i++) {
		struct usage *usage = work_on_cores(work, i);
		json_t *type;

		if (!usage || !usage->time_ns)
			continue;
		type = checked(json_pack("{s:s,s:o}", "pmu", description->cores[i].pmu,
					 "time_ns", json_count(usage->time_ns)));
		json_add_row(type, report, row_of_usage(report, usage, i), description->nr_events);
		json_array_append_new(types, type);
	}
	json_object_set_new(object, "core_types", types);
	return object;
}

static json_t *add_scheduled_work(json_t *object, const struct report *report,
				  const struct work *work)
{
	json_object_set_new(object, "switches", json_count(work->total->switches));
	json_object_set_new(object, "migrations", json_count(work->migrations));
	return add_work(object, report, work);
}

json_t *describe_name(const struct thread *thread)
{
	char *text = valid_utf8(thread ? thread->comm : "");
	json_t *name = json_string(text);

	free(text);
	return name;
}

static json_t *describe_thread(const struct report *report, const struct thread *thread)
{
	return add_scheduled_work(json_pack("{s:o,s:o,s:o,s:b}",
					    "pid", json_count(thread->process->key.id),
					    "tid", json_count(thread->key.id),
					    "comm", describe_name(thread),
					    "target", thread->process->in_target),
				  report, &thread->work);
}

static json_t *describe_process(const struct report *report, const struct process *process)
{
	uint32_t parent = process->parent.id;

	return add_scheduled_work(json_pack("{s:o,s:o,s:o,s:b,s:o}",
					    "pid", json_count(process->key.id),
					    "parent_pid", parent ? json_count(parent) : json_null(),
					    "comm", describe_name(process->named_by),
					    "target", process->in_target,
					    "threads", json_count(process->nr_threads)),
				  report, &process->work);
}

static json_t *describe_target(const struct report *report)
{
	const struct thread_totals *totals = &report->threads;

	if (!totals->runs.has_switches || !totals->target_pid)
		return json_null();
	return add_scheduled_work(json_pack("{s:o}", "pid", json_count(totals->target_pid)),
				  report, &totals->target);
}

static json_t *describe_rest(const struct report *report, const struct work *work)
{
	return report->threads.runs.has_switches ? add_work(json_object(), report, work) :
						   json_null();
}

void describe_threads(json_t *root, const struct report *report)
{
	const struct thread_totals *totals = &report->threads;
	json_t *threads = json_array(), *processes = json_array();
	const struct process *process;

	for (size_t i = 0; (process = busy_process(totals, i)); i++) {
		json_array_append_new(processes, describe_process(report, process));
		for (size_t j = 0; j < process->nr_threads; j++)
			json_array_append_new(threads,
					      describe_thread(report, process->threads[j]));
	}
	json_object_set_new(root, "threads", threads);
	json_object_set_new(root, "processes", processes);
	json_object_set_new(root, "target", describe_target(report));
	json_object_set_new(root, "idle", describe_rest(report, &totals->idle));
	json_object_set_new(root, "other_namespaces", describe_rest(report, &totals->foreign));
	json_object_set_new(root, "unattributed", describe_rest(report, &totals->unattributed));
	json_object_set_new(root, "lost_switches", json_count(totals->runs.lost_records));
}
