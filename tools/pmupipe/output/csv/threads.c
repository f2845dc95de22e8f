// SPDX-License-Identifier: MIT
#include "csv.h"

static void put_thread(FILE *out, const struct thread *thread)
{
	fprintf(out, ",%u,%u", thread->process->key.id, thread->key.id);
	csv_text(out, thread->process->named_by->comm);
	csv_text(out, thread->comm);
	fprintf(out, ",%d,%" PRIu64, thread->process->in_target, thread->work.migrations);
}

static void put_counts(FILE *out, const struct usage *usage, bool is_multiplexed)
{
	bool is_scaled = false;

	for (size_t i = 0; i < usage->nr_events; i++) {
		struct scaled_count count = usage_count(usage, i);

		csv_number(out, count.counted, count.total);
		is_scaled |= count.scaled;
	}
	if (is_multiplexed)
		fprintf(out, ",%d", is_scaled);
	for (size_t i = 0; is_multiplexed && i < usage->nr_events; i++)
		fprintf(out, ",%.6g", count_coverage(usage_count(usage, i)));
}

static void put_rows(struct output *output, const char *kind, const struct thread *thread,
		     const struct work *work)
{
	const struct description *description = output->model->description;
	FILE *out = output->out;

	/* A damaged file may have lost its core types. */
	for (size_t type = 0; type < (description->nr_cores ?: 1); type++) {
		const struct usage *usage = work_on_cores(work, type);

		if (!usage || !usage->time_ns)
			continue;
		fprintf(out, "%s%s", kind, thread ? "" : ",,,,,,");
		if (thread)
			put_thread(out, thread);
		csv_text(out, description->nr_cores ? description->cores[type].pmu : "");
		fprintf(out, ",%" PRIu64 ",%" PRIu64, usage->time_ns, usage->switches);
		put_counts(out, usage, description->is_multiplexed);
		fputc('\n', out);
		output->has_data = true;
	}
}

static void put_table(void *context)
{
	struct output *output = context;
	const struct description *description = output->model->description;
	const struct thread_totals *totals = &output->model->threads;
	const struct process *process;

	fputs("kind,pid,tid,process,thread,target,migrations,pmu,time_ns,switches", output->out);
	csv_event_titles(output->out, description, description->nr_events, "", NULL);
	if (description->is_multiplexed) {
		fputs(",estimated", output->out);
		csv_event_titles(output->out, description, description->nr_events,
				 "coverage:", NULL);
	}
	fputc('\n', output->out);

	for (size_t i = 0; (process = busy_process(totals, i)); i++)
		for (size_t j = 0; j < process->nr_threads; j++)
			put_rows(output, "thread", process->threads[j], &process->threads[j]->work);
	put_rows(output, "other_namespaces", NULL, &totals->foreign);
	put_rows(output, "idle", NULL, &totals->idle);
	put_rows(output, "unattributed", NULL, &totals->unattributed);
}

EXPORT_FORMAT(threads, "csv", "threads", .summary = "a row for each thread on each core type",
	      .lack = "PMU samples: record without --no-pmu, or choose another --table",
	      .end = put_table);
