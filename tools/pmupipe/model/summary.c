// SPDX-License-Identifier: MIT
#include "summary.h"

void summary_init(struct summary *summary, const struct model *model, bool hides_hardware)
{
	size_t nr_events = model->description->nr_events;

	*summary = (struct summary) {
		model, .hides_hardware = hides_hardware,
		.events = zeroed(nr_events, sizeof(*summary->events)),
		.sums = zeroed(nr_events, sizeof(*summary->sums)),
	};
}

void summary_free(struct summary *summary)
{
	free(summary->events);
	free(summary->sums);
}

static struct row add_work(struct summary *summary, const struct work *work)
{
	spread_add(&summary->cpu_ns, work->total->time_ns);
	spread_add(&summary->switches, work->total->switches);
	spread_add(&summary->migrations, work->migrations);
	return row_of_work(summary->model, work);
}

/* Without a target, all threads are among the others. */
static struct row add_cpus(struct summary *summary)
{
	const struct model *model = summary->model;
	const struct thread_totals *threads = &model->threads;

	if (summary->cpu) {
		spread_add(&summary->cpu_ns, summary->cpu->usage->time_ns);
		return row_of_cpu(model, summary->cpu);
	}
	spread_add(&summary->cpu_ns, cpu_totals_time_ns(&model->cpus, ANY_CORE_TYPE));
	spread_add(&summary->switches, threads->others.total->switches +
		   threads->foreign.total->switches + threads->idle.total->switches);
	spread_add(&summary->migrations, threads->others.migrations);
	return row_of_core_type(model, ANY_CORE_TYPE);
}

void summary_add(struct summary *summary, uint64_t elapsed_ns)
{
	const struct model *model = summary->model;
	const struct thread_totals *threads = &model->threads;
	struct row row = summary->thread ? add_work(summary, &summary->thread->work) :
			 has_target(threads) ? add_work(summary, &threads->target) :
					       add_cpus(summary);

	summary->nr_repeats++;
	spread_add(&summary->elapsed_ns, elapsed_ns);
	for (size_t i = 0; i < model->description->nr_events; i++) {
		if (row.counts[i].counted)
			spread_add(&summary->events[i], row.counts[i].total);
		count_add(&summary->sums[i], row.counts[i]);
	}
	summary->lost_records += model->cpus.lost_switches;
	summary->unattributed_ns += threads->unattributed.total->time_ns;
	free(row.counts);
}
