// SPDX-License-Identifier: MIT
#include "json.h"

static json_t *describe_command(const struct description *description)
{
	json_t *words = json_array();
	const char *word;
	size_t next = 0;

	while ((word = description_next_note(description, "arg", &next)))
		json_array_append_new(words, json_string(word));
	return words;
}

void json_begin_figures(json_t *object)
{
	json_object_set_new(object, "estimated", json_false());
	json_object_set_new(object, "totals", json_object());
	json_object_set_new(object, "coverage", json_object());
	json_object_set_new(object, "raw_totals", json_object());
	json_object_set_new(object, "scaled_coverage", json_object());
}

void json_add_figure(json_t *object, const char *event, struct figure figure)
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

static json_t *describe_cpu(const struct description *description, const struct cpu_total *total)
{
	json_t *cpu = checked(json_pack("{s:i,s:s?,s:o,s:o,s:o,s:o,s:o}",
					"cpu", total->cpu,
					"pmu", description_pmu(description, total->cpu),
					"samples", json_count(total->samples),
					"lost", json_count(total->lost),
					"missed", json_count(total->missed),
					"throttled", json_count(total->throttled),
					"time_ns", json_count(total->sampled_ns)));

	json_begin_figures(cpu);
	for (size_t i = 0; i < description->nr_events; i++)
		json_add_figure(cpu, description->events[i].name,
				event_total_figure(&total->events[i], total->sampled_ns));
	return cpu;
}

static json_t *describe_cpus(const struct report *report)
{
	json_t *cpus = json_array();

	for_each_cpu_total(total, &report->cpus)
		json_array_append_new(cpus, describe_cpu(report->description, total));
	return cpus;
}

void report_print_json(const struct report *report)
{
	const struct cpu_totals *cpus = &report->cpus;
	bool one_period = cpus->max_period_ns && cpus->min_period_ns == cpus->max_period_ns;
	json_t *root;

	root = checked(json_pack("{s:b,s:o,s:s?,s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:o}",
				 "truncated", capture_truncated(report->capture),
				 "command", describe_command(report->description),
				 "kernel", description_note(report->description, "kernel"),
				 "duration_ns", json_count(cpus->end_ns - cpus->start_ns),
				 "period_ns", one_period ? json_count(cpus->max_period_ns) : json_null(),
				 "cpus", describe_cpus(report),
				 "clients", describe_clients(report),
				 "spans", describe_spans(&report->flat_spans),
				 "span_tree", describe_spans(&report->activity.spans),
				 "span_counters", describe_span_ways(&report->activity.spans),
				 "counters", describe_counters(report)));
	json_object_set_new(root, "suspect_events", describe_suspects(report));
	describe_threads(root, report);
	json_dumpf(root, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
	putchar('\n');
	json_decref(root);
}
