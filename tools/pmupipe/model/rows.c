// SPDX-License-Identifier: MIT
#include "rows.h"
#include "span_counts.h"
#include "util/memory.h"

static struct row new_row(const struct report *report, size_t core_type)
{
	return (struct row) {
		zeroed(report->metrics.nr_events, sizeof(struct figure)),
		core_type == ANY_CORE_TYPE ? report->core_type : core_type,
	};
}

struct row row_of_cpu(const struct report *report, const struct cpu_total *total)
{
	struct row row = new_row(report, description_core_type(report->description, total->cpu));

	for (size_t i = 0; i < report->description->nr_events; i++)
		row.figures[i] = cpu_totals_figure(&report->cpus, total, i);
	return row;
}

static bool is_of_type(const struct report *report, const struct cpu_total *total, size_t type)
{
	return type == ANY_CORE_TYPE ||
	       description_core_type(report->description, total->cpu) == type;
}

struct row row_of_core_type(const struct report *report, size_t type)
{
	struct row row = new_row(report, type);

	for_each_cpu_total(total, &report->cpus)
		if (is_of_type(report, total, type))
			for (size_t i = 0; i < report->description->nr_events; i++)
				figure_add(&row.figures[i],
					   cpu_totals_figure(&report->cpus, total, i));
	return row;
}

uint64_t core_type_time_ns(const struct report *report, size_t type)
{
	uint64_t time_ns = 0;

	for_each_cpu_total(total, &report->cpus)
		time_ns += is_of_type(report, total, type) ? total->sampled_ns : 0;
	return time_ns;
}

struct row row_of_work(const struct report *report, const struct work *work)
{
	struct row row = new_row(report, ANY_CORE_TYPE);

	for (size_t type = 0; work->by_cores && type < report->description->nr_cores; type++)
		if (work->by_cores[type] && work->by_cores[type]->time_ns == work->total->time_ns)
			row.core_type = type;
	for (size_t i = 0; i < report->description->nr_events; i++)
		row.figures[i] = work_figure(report->description, work, i);
	return row;
}

struct row row_of_usage(const struct report *report, const struct usage *usage, size_t type)
{
	struct row row = new_row(report, type);

	for (size_t i = 0; i < usage->nr_events; i++)
		row.figures[i] = usage_figure(usage, i);
	return row;
}

struct row row_of_span(const struct report *report, const struct span_tree *spans,
		       const struct span_node *node)
{
	/* No filter tells a span's CPUs apart. */
	struct row row = new_row(report, ANY_CORE_TYPE);

	if (report->filter->cpu_list)
		row.core_type = ANY_CORE_TYPE;
	for (size_t i = 0; i < spans->nr_events; i++) {
		row.figures[i] = own_figure(spans, node, i);
		row.interpolated |= row.figures[i].counted && own_view(node, i) == SPAN_PROCESS;
	}
	return row;
}

struct metric_value row_metric(struct row row, const struct metric *metric)
{
	struct metric_value value = metric_evaluate(metric, row.core_type, row.figures);

	value.estimated |= row.interpolated;
	return value;
}
