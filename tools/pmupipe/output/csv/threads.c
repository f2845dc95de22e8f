// SPDX-License-Identifier: MIT
/* A row for each owner on each core type. The cell of an event that was not counted is empty. */
#include <inttypes.h>

#include "model/thread_totals.h"
#include "output/export.h"
#include "util/text.h"

static void put_name(FILE *out, const struct thread *thread)
{
	char *text = valid_utf8(thread ? thread->comm : "");

	fputc(',', out);
	put_csv_field(out, text);
	free(text);
}

static void put_owner(FILE *out, const char *kind, const struct thread *thread)
{
	fputs(kind, out);
	if (!thread) {
		fputs(",,,,,,", out);
		return;
	}
	fprintf(out, ",%u,%u", thread->process->key.id, thread->key.id);
	put_name(out, thread->process->named_by);
	put_name(out, thread);
	fprintf(out, ",%d,%" PRIu64, thread->process->in_target, thread->work.migrations);
}

static void put_counts(FILE *out, const struct usage *usage, bool multiplexed)
{
	bool estimated = false;

	for (size_t i = 0; i < usage->nr_events; i++) {
		struct figure figure = usage_figure(usage, i);

		fputc(',', out);
		if (figure.counted)
			fprintf(out, "%" PRIu64, figure.total);
		estimated |= figure.scaled;
	}
	if (multiplexed)
		fprintf(out, ",%d", estimated);
	for (size_t i = 0; multiplexed && i < usage->nr_events; i++)
		fprintf(out, ",%.6g", figure_coverage(usage_figure(usage, i)));
}

static void put_rows(FILE *out, const struct thread_totals *totals, const char *kind,
		     const struct thread *thread, const struct work *work)
{
	const struct description *description = totals->description;

	/* A damaged file may have lost its core types. */
	for (size_t type = 0; type < (description->nr_cores ?: 1); type++) {
		const struct usage *usage = work_on_cores(work, type);

		if (!usage || !usage->time_ns)
			continue;
		put_owner(out, kind, thread);
		fputc(',', out);
		put_csv_field(out, description->nr_cores ? description->cores[type].pmu : "");
		fprintf(out, ",%" PRIu64 ",%" PRIu64, usage->time_ns, usage->switches);
		put_counts(out, usage, totals->runs.has_turns);
		fputc('\n', out);
	}
}

bool export_csv_threads(struct capture *capture, FILE *out)
{
	const struct description *description = &capture->description;
	const struct process *process;
	struct thread_totals totals;
	struct item item;
	bool has_rows;
	size_t i;

	thread_totals_init(&totals, description);
	while (capture_next(capture, &item))
		thread_totals_add(&totals, &item);
	thread_totals_finish(&totals, recorded_target(description));

	fputs("kind,pid,tid,process,thread,target,migrations,pmu,time_ns,switches", out);
	for (i = 0; i < description->nr_events; i++) {
		fputc(',', out);
		put_csv_field(out, description->events[i].name);
	}
	if (totals.runs.has_turns)
		fputs(",estimated", out);
	for (i = 0; totals.runs.has_turns && i < description->nr_events; i++)
		put_csv_column(out, "coverage", description->events[i].name);
	fputc('\n', out);

	for (i = 0; (process = busy_process(&totals, i)); i++)
		for (size_t j = 0; j < process->nr_threads; j++)
			put_rows(out, &totals, "thread", process->threads[j],
				 &process->threads[j]->work);
	put_rows(out, &totals, "other_namespaces", NULL, &totals.foreign);
	put_rows(out, &totals, "idle", NULL, &totals.idle);
	put_rows(out, &totals, "unattributed", NULL, &totals.unattributed);
	has_rows = busy_process(&totals, 0) || totals.foreign.total->time_ns ||
		   totals.idle.total->time_ns || totals.unattributed.total->time_ns;
	thread_totals_free(&totals);
	return has_rows;
}
