// SPDX-License-Identifier: MIT
#include "json.h"
#include "output/output.h"

static void put_summary(struct json_out *out, const struct model *model)
{
	const struct description *description = model->description;
	const struct cpu_totals *cpus = &model->cpus;
	bool has_one_period = cpus->max_period_ns && cpus->min_period_ns == cpus->max_period_ns;
	const char *word;
	size_t next = 0;

	json_put(out, "truncated", json_boolean(description_is_truncated(description)));
	json_put_list(out, "command");
	while ((word = description_next_note(description, ARGUMENT_NOTE, &next)))
		json_put_member(out, json_string(word));
	json_put(out, "kernel", json_pack("s?", description_note(description, "kernel")));
	json_put(out, "source", json_pack("s?", description_source(description)));
	json_put(out, "user_space_only", json_boolean(description->is_user_only));
	json_put(out, "duration_ns", json_count(model_duration_ns(model)));
	json_put(out, "period_ns", json_count_if(has_one_period, cpus->max_period_ns));
}

static void put_cpus(struct json_out *out, const struct model *model)
{
	const struct description *description = model->description;

	json_put_list(out, "cpus");
	for_each_cpu_total(total, &model->cpus) {
		json_t *cpu = json_pack("{s:i,s:s?,s:o,s:o,s:o,s:o,s:o,s:o}", "cpu", total->cpu,
					"pmu", description_pmu(description, total->cpu),
					"samples", json_count(total->samples),
					"lost", json_count(total->lost),
					"missed", json_count(total->missed),
					"throttled", json_count(total->throttled),
					"slept", json_count(total->slept),
					"time_ns", json_count(total->usage->time_ns));

		json_put_member(out, json_add_row(cpu, model, row_of_cpu(model, total),
						  description->nr_events));
	}
}

static void put_exit_status(struct json_out *out, const struct model *model)
{
	json_put(out, "exit_status", json_exit_status(model->description));
}

/* A core type may count a code that the other ignores. */
static void put_suspects(struct json_out *out, const struct model *model)
{
	const struct description *description = model->description;
	const struct capture_event *events = description->events;
	const struct capture_cores *cores = description->cores;

	json_put_list(out, "suspect_events");
	for (size_t i = 0; i < description->nr_events; i++)
		for (size_t type = 0; type < description->nr_cores; type++)
			if (description_is_suspect(description, i, type))
				json_put_member(out, json_pack("{s:s,s:s}", "event", events[i].name,
							       "pmu", cores[type].pmu));
}

static void put_core_types(struct json_out *out, const struct model *model)
{
	json_put_list(out, "core_types");
	for (size_t i = 0; i < model->description->nr_cores; i++) {
		const struct capture_cores *cores = &model->description->cores[i];
		uint64_t time_ns = cpu_totals_time_ns(&model->cpus, i);
		json_t *type;

		if (!time_ns)
			continue;
		type = json_pack("{s:s,s:s,s:o,s:o}", "pmu", cores->pmu, "cpus", cores->cpu_list,
				 "midr", json_count(cores->midr), "time_ns", json_count(time_ns));
		json_put_member(out, json_add_row(type, model, row_of_core_type(model, i),
						  model->description->nr_events));
	}
}

static void put_metrics(struct json_out *out, const struct model *model)
{
	json_put_list(out, "metrics");
	for (size_t i = 0; i < model->metrics.nr; i++) {
		const struct metric *one = &model->metrics.all[i];

		json_put_member(out, json_pack("{s:s,s:s,s:s}", "name", one->name,
					       "units", one->units,
					       "description", one->description));
	}
}

void report_print_json(const struct output *output)
{
	static void (*const parts[])(struct json_out *, const struct model *) = {
		put_summary, put_cpus, put_clients, put_spans, put_counters, put_unfinished,
		put_exit_status, put_suspects, put_core_types, put_metrics, put_findings,
		put_threads, put_functions, put_operators,
	};
	struct json_out out = { output->out };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		parts[i](&out, output->model);
	json_end(&out);
}
