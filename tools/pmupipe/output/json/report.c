// SPDX-License-Identifier: MIT
#include <math.h>

#include "json.h"
#include "read/ending.h"

static json_t *describe_command(const struct description *description)
{
	json_t *words = json_array();
	const char *word;
	size_t next = 0;

	while ((word = description_next_note(description, "arg", &next)))
		json_array_append_new(words, json_string(word));
	return words;
}

static void json_begin_figures(json_t *object)
{
	json_object_set_new(object, "estimated", json_false());
	json_object_set_new(object, "totals", json_object());
	json_object_set_new(object, "coverage", json_object());
	json_object_set_new(object, "raw_totals", json_object());
	json_object_set_new(object, "scaled_coverage", json_object());
}

static void json_add_figure(json_t *object, const char *event, struct figure figure)
{
	json_object_set_new(json_object_get(object, "totals"), event,
			    figure.counted ? json_count(figure.total) : json_null());
	json_object_set_new(json_object_get(object, "coverage"), event,
			    json_real(figure_coverage(figure)));
	json_object_set_new(json_object_get(object, "raw_totals"), event,
			    figure.counted ? json_count(figure.raw) : json_null());
	json_object_set_new(json_object_get(object, "scaled_coverage"), event,
			    json_real(figure_scaled_coverage(figure)));
	if (figure.scaled)
		json_object_set_new(object, "estimated", json_true());
}

void json_add_row(json_t *object, const struct report *report, struct row row, size_t nr_events)
{
	json_t *metrics = json_object();

	json_begin_figures(object);
	for (size_t i = 0; i < nr_events; i++)
		json_add_figure(object, report->flat_spans.events[i].name, row.figures[i]);
	if (row.interpolated)
		json_object_set_new(object, "estimated", json_true());
	for (size_t i = 0; i < report->metrics.nr; i++) {
		double value = row_metric(row, &report->metrics.all[i]).value;

		json_object_set_new(metrics, report->metrics.all[i].name,
				    isnan(value) ? json_null() : json_real(value));
	}
	json_object_set_new(object, "metrics", metrics);
	free(row.figures);
}

static json_t *describe_metrics(const struct metrics *metrics)
{
	json_t *all = json_array();

	for (size_t i = 0; i < metrics->nr; i++) {
		const struct metric *one = &metrics->all[i];

		json_array_append_new(all, json_pack("{s:s,s:s,s:s}", "name", one->name, "units",
						     one->units, "description", one->description));
	}
	return all;
}

static json_t *describe_core_types(const struct report *report)
{
	json_t *types = json_array(), *type;

	for (size_t i = 0; i < report->description->nr_cores; i++) {
		const struct capture_cores *cores = &report->description->cores[i];
		uint64_t time_ns = core_type_time_ns(report, i);

		if (!time_ns)
			continue;
		type = checked(json_pack("{s:s,s:s,s:o,s:o}", "pmu", cores->pmu,
					 "cpus", cores->cpu_list, "midr", json_count(cores->midr),
					 "time_ns", json_count(time_ns)));
		json_add_row(type, report, row_of_core_type(report, i),
			     report->description->nr_events);
		json_array_append_new(types, type);
	}
	return types;
}

static json_t *describe_cpu(const struct report *report, const struct cpu_total *total)
{
	const struct description *description = report->description;
	json_t *cpu = checked(json_pack("{s:i,s:s?,s:o,s:o,s:o,s:o,s:o,s:o}",
					"cpu", total->cpu,
					"pmu", description_pmu(description, total->cpu),
					"samples", json_count(total->samples),
					"lost", json_count(total->lost),
					"missed", json_count(total->missed),
					"throttled", json_count(total->throttled),
					"slept", json_count(total->slept),
					"time_ns", json_count(total->sampled_ns)));

	json_add_row(cpu, report, row_of_cpu(report, total), description->nr_events);
	return cpu;
}

static json_t *describe_cpus(const struct report *report)
{
	json_t *cpus = json_array();

	for_each_cpu_total(total, &report->cpus)
		json_array_append_new(cpus, describe_cpu(report, total));
	return cpus;
}

static json_t *describe_report(const struct report *report)
{
	const struct cpu_totals *cpus = &report->cpus;
	bool one_period = cpus->max_period_ns && cpus->min_period_ns == cpus->max_period_ns;
	json_t *root, *period = one_period ? json_count(cpus->max_period_ns) : json_null();
	int status = ending_of(report->description).exit_status;

	root = checked(json_pack("{s:b,s:o,s:s?,s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:o}",
				 "truncated", capture_truncated(report->capture),
				 "command", describe_command(report->description),
				 "kernel", description_note(report->description, "kernel"),
				 "duration_ns", json_count(cpus->end_ns - cpus->start_ns),
				 "period_ns", period,
				 "cpus", describe_cpus(report),
				 "clients", describe_clients(report),
				 "spans", describe_spans(report, &report->flat_spans),
				 "span_tree", describe_spans(report, &report->activity.spans),
				 "span_counting", describe_span_ways(&report->activity.spans),
				 "counters", describe_counters(report)));
	json_object_set_new(root, "unfinished_spans", describe_unfinished(report));
	json_object_set_new(root, "exit_status",
			    status == NO_EXIT_STATUS ? json_null() : json_integer(status));
	json_object_set_new(root, "suspect_events", describe_suspects(report));
	json_object_set_new(root, "core_types", describe_core_types(report));
	json_object_set_new(root, "metrics", describe_metrics(&report->metrics));
	json_object_set_new(root, "findings", describe_findings(report));
	json_object_set_new(root, "trigger", describe_trigger(report));
	describe_threads(root, report);
	return root;
}

void report_print_json(const struct report *report)
{
	json_t *root = describe_report(report);

	json_dumpf(root, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
	putchar('\n');
	json_decref(root);
}
