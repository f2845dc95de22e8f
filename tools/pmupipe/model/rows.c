// SPDX-License-Identifier: MIT
#include <math.h>

#include "codec/events.h"
#include "rows.h"

static struct row new_row(const struct model *model, size_t core_type)
{
	return (struct row) {
		zeroed(model->description->nr_all_events, sizeof(struct scaled_count)),
		core_type == ANY_CORE_TYPE ? model->core_type : core_type,
	};
}

static void add_cpu(struct row row, const struct model *model, const struct cpu_total *total)
{
	for (size_t i = 0; i < model->description->nr_events; i++)
		count_add(&row.counts[i], cpu_totals_count(&model->cpus, total, i));
}

struct row row_of_cpu(const struct model *model, const struct cpu_total *total)
{
	struct row row = new_row(model, total->core_type);

	add_cpu(row, model, total);
	return row;
}

struct row row_of_core_type(const struct model *model, size_t type)
{
	struct row row = new_row(model, type);

	for_each_cpu_total(total, &model->cpus)
		if (cpu_is_of_type(total, type))
			add_cpu(row, model, total);
	return row;
}

bool is_part_of_program(const struct model *model, const struct work *work)
{
	return model->description->is_of_program && work->total->time_ns &&
	       work->total->time_ns < cpu_totals_owned_ns(&model->cpus, OWNER_THREAD);
}

struct row row_of_work(const struct model *model, const struct work *work)
{
	const struct description *description = model->description;
	struct row row = new_row(model, ANY_CORE_TYPE);

	for (size_t type = 0; work->by_cores && type < description->nr_cores; type++)
		if (work->by_cores[type] && work->by_cores[type]->time_ns == work->total->time_ns)
			row.core_type = type;
	for (size_t i = 0; i < description->nr_events; i++)
		if (!description_is_suspect(description, i, row.core_type))
			row.counts[i] = work_count(description, work, i);
	for (size_t i = 0; is_part_of_program(model, work) && i < description->nr_events; i++)
		row.counts[i].scaled |= row.counts[i].counted && is_divided_by_time(description, i);
	return row;
}

struct row row_of_usage(const struct model *model, const struct usage *usage, size_t type)
{
	struct row row = new_row(model, type);

	for (size_t i = 0; i < usage->nr_events; i++)
		row.counts[i] = usage_count(usage, i);
	return row;
}

struct row row_of_span(const struct model *model, const struct span_node *node)
{
	struct row row = new_row(model, ANY_CORE_TYPE);

	/* No filter tells a span's CPUs apart. */
	if (model->filter->cpu_list)
		row.core_type = ANY_CORE_TYPE;
	for (size_t i = 0; i < model->spans.nr_events; i++) {
		row.counts[i] = own_count(&model->spans, node, i);
		row.interpolated |= row.counts[i].counted && own_view(node, i) == SPAN_PROCESS;
	}
	return row;
}

struct row row_of_function(const struct model *model, const struct function_total *function)
{
	struct row row = new_row(model, ANY_CORE_TYPE);

	memcpy(row.counts, function->self.counts,
	       model->description->nr_events * sizeof(*row.counts));
	row.interpolated = true;
	return row;
}

struct row row_of_intervals(const struct model *model, const struct function_total *function)
{
	if (function->nr_intervals < MIN_FUNCTION_INTERVALS || model->description->is_polled)
		return new_row(model, ANY_CORE_TYPE);
	return row_of_usage(model, function->intervals, ANY_CORE_TYPE);
}

struct metric_value row_metric(struct row row, const struct metric *metric)
{
	struct metric_value value = metric_evaluate(metric, row.core_type, row.counts);

	value.estimated |= row.interpolated;
	return value;
}

struct metric_value row_per_unit(struct row row, size_t event, double amount)
{
	struct scaled_count count = row.counts[event];

	if (count_quality(count) > QUALITY_ESTIMATED || !amount)
		return (struct metric_value) { NAN };
	return (struct metric_value) {
		(double)count.total / amount, count.scaled || row.interpolated,
	};
}

static bool find_ipc(const struct capture_event *events, size_t nr, size_t *instructions,
		     size_t *cycles)
{
	for (*instructions = 0; *instructions < nr; ++*instructions)
		for (*cycles = 0;
		     events[*instructions].code == PMUPIPE_INST_RETIRED && *cycles < nr; ++*cycles)
			if (events[*cycles].code == PMUPIPE_CPU_CYCLES &&
			    events[*cycles].flags == events[*instructions].flags)
				return true;
	return false;
}

bool has_ipc(const struct description *description, size_t nr_events)
{
	size_t instructions, cycles;

	return find_ipc(description->events, nr_events, &instructions, &cycles);
}

struct metric_value counts_ipc(const struct description *description, size_t nr_events,
			       const struct scaled_count *counts)
{
	size_t instructions, cycles;

	if (!find_ipc(description->events, nr_events, &instructions, &cycles))
		return (struct metric_value) { NAN };
	return (struct metric_value) {
		count_ratio(counts[instructions], counts[cycles]), counts[instructions].scaled,
	};
}
