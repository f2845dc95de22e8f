// SPDX-License-Identifier: MIT
#include <ctype.h>

#include "prometheus.h"
#include "util/parse.h"

struct event_series {
	bool is_counted;
	uint64_t total;
	uint64_t counted_ns;
};

struct core_series {
	char *labels;	/* NULL unless one of its CPUs is sampled */
	uint64_t sampled_ns;
	struct event_series events[PMUPIPE_MAX_EVENTS];
};

/* "L1D_CACHE:u" becomes pmupipe_pmu_l1d_cache_user_total. */
static char *metric_name(const struct capture_event *event)
{
	static const char *const modes[] = {
		[0] = "", [PMUPIPE_EVENT_EXCLUDE_USER] = "_kernel",
		[PMUPIPE_EVENT_EXCLUDE_KERNEL] = "_user",
	};
	char *name = format("pmupipe_pmu_%.*s%s_total", (int)strcspn(event->name, ":"), event->name,
			    modes[event->flags]);

	for (char *at = name; *at; at++)
		*at = (char)(isalnum((unsigned char)*at) ? tolower((unsigned char)*at) : '_');
	return name;
}

void cores_init(struct cores *cores, const struct description *description, bool per_cpu)
{
	*cores = (struct cores) { description, .per_cpu = per_cpu };
	/* One more, for a core type that first comes online later. */
	cores->nr_series = per_cpu ? description->nr_cpus : description->nr_cores + 1;
	cores->series = zeroed(cores->nr_series, sizeof(*cores->series));
	cores->names = zeroed(description->nr_events, sizeof(*cores->names));
	for (size_t i = 0; i < description->nr_events; i++) {
		cores->names[i] = metric_name(&description->events[i]);
		for (size_t j = 0; j < i; j++)
			if (!strcmp(cores->names[i], cores->names[j]))
				errx(EXIT_USAGE, "'%s' and '%s' would both be %s: select one",
				     description->events[j].name, description->events[i].name,
				     cores->names[i]);
	}
}

static struct core_series *series_of(struct cores *cores, unsigned int cpu)
{
	size_t index = cores->per_cpu ? cpu : description_core_type(cores->description, cpu);
	struct core_series *series = &cores->series[index];

	if (!series->labels) {
		char *number = format("%u", cpu);

		add_label(&series->labels, "core_type",
			  description_pmu(cores->description, cpu) ?: "unknown");
		if (cores->per_cpu)
			add_label(&series->labels, "cpu", number);
		free(number);
	}
	return series;
}

/* Each interval is scaled by itself, so that an estimate never falls. */
static void add_interval(struct cores *cores, const struct model *model,
			 const struct cpu_total *cpu)
{
	struct core_series *series = series_of(cores, cpu->cpu);

	for (size_t i = 0; i < cores->description->nr_events; i++) {
		struct scaled_count count = cpu_totals_count(&model->cpus, cpu, i);

		if (!count.counted)
			continue;
		series->events[i].is_counted = true;
		series->events[i].total += count.total;
		series->events[i].counted_ns += cpu->usage->events[i].counted_ns;
	}
	series->sampled_ns += cpu->usage->time_ns;
}

#define for_each_series(one, cores) \
	for (const struct core_series *(one) = (cores)->series; \
	     (one) < (cores)->series + (cores)->nr_series; (one)++)

static void expose_event(const struct cores *cores, FILE *out, size_t event)
{
	char *help = format("Counts of the PMU event %s, scaled for any turns.",
			    cores->description->events[event].name);

	expose_family(out, cores->names[event], help);
	for_each_series(series, cores) {
		if (series->events[event].is_counted)
			expose_value(out, cores->names[event], series->labels,
				     (double)series->events[event].total);
	}
	free(help);
}

static void expose_times(const struct cores *cores, FILE *out)
{
	static const char sampled[] = "pmupipe_sampled_seconds_total";
	static const char counted[] = "pmupipe_counted_seconds_total";

	expose_family(out, sampled, "Time for which CPUs were sampled.");
	for_each_series(series, cores) {
		if (series->labels)
			expose_value(out, sampled, series->labels,
				     (double)series->sampled_ns / 1e9);
	}
	expose_family(out, counted, "Time for which an event had a counter.");
	for_each_series(series, cores) {
		for (size_t i = 0; series->labels && i < cores->description->nr_events; i++) {
			char *labels = format("%s", series->labels);

			add_label(&labels, "event", cores->description->events[i].name);
			expose_value(out, counted, labels,
				     (double)series->events[i].counted_ns / 1e9);
			free(labels);
		}
	}
}

void cores_expose(struct cores *cores, const struct model *model, FILE *out)
{
	for_each_cpu_total(total, &model->cpus)
		add_interval(cores, model, total);
	for (size_t i = 0; i < cores->description->nr_events; i++)
		expose_event(cores, out, i);
	expose_times(cores, out);
}

void cores_free(struct cores *cores)
{
	for (size_t i = 0; i < cores->description->nr_events; i++)
		free(cores->names[i]);
	for (size_t i = 0; i < cores->nr_series; i++)
		free(cores->series[i].labels);
	free(cores->names);
	free(cores->series);
}
