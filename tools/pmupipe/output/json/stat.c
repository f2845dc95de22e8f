// SPDX-License-Identifier: MIT
#include "json.h"
#include "output/summary.h"

static json_t *json_mean(const struct spread *spread)
{
	return json_count_if(spread->nr, rounded_count(spread->mean));
}

static json_t *describe(const struct summary *summary)
{
	static const char *const by_event[] = {
		"totals", "coverage", "raw_totals", "scaled_coverage", "stddev_percent",
	};
	const struct description *description = summary->model->description;
	struct row row = { zeroed(description->nr_events, sizeof(*row.counts)), ANY_CORE_TYPE };
	json_t *spreads = json_object(), *object;

	for (size_t i = 0; i < description->nr_events; i++) {
		const struct spread *spread = &summary->events[i];

		row.counts[i] = summary->sums[i];
		row.counts[i].total = summary_mean(summary, i);
		row.counts[i].raw /= MAX(spread->nr, 1);
		json_object_set_new(spreads, description->events[i].name,
				    spread->nr > 1 ? json_finite(spread_percent(spread)) :
						     json_null());
	}
	object = json_pack("{s:o,s:o,s:o,s:o}", "time_ns", json_mean(&summary->cpu_ns),
			   "switches", json_mean(&summary->switches),
			   "migrations", json_mean(&summary->migrations),
			   "stddev_percent", spreads);
	json_add_row(object, summary->model, row, description->nr_events);
	for (size_t i = 0; i < description->nr_events; i++)
		for (size_t key = 0; !summary_shows(summary, i) && key < ARRAY_SIZE(by_event);
		     key++)
			json_object_del(json_object_get(object, by_event[key]),
					description->events[i].name);
	return object;
}

static json_t *describe_part(const struct summary *part)
{
	const struct thread *thread = part->thread;
	json_t *object = !thread ? json_pack("{s:i}", "cpu", part->cpu->cpu) :
			 json_pack("{s:o,s:o,s:o}", "pid", json_count(thread->process->key.id),
				   "tid", json_count(thread->key.id),
				   "comm", json_text(thread->comm));

	json_object_update_new(object, describe(part));
	return object;
}

void summary_print_json(const struct summary *whole, const struct summary *parts, size_t nr_parts,
			struct interval interval, int exit_status)
{
	const struct description *description = whole->model->description;
	json_t *cpus = json_array(), *threads = json_array(), *object;

	for (size_t i = 0; i < nr_parts; i++)
		json_array_append_new(parts[i].thread ? threads : cpus, describe_part(&parts[i]));
	object = json_pack("{s:s,s:b,s:o,s:i,s:o,s:o,s:o}",
			   "source", description_source(description),
			   "user_space_only", description->is_user_only,
			   "exit_status", json_count_if(exit_status >= 0, exit_status),
			   "repeats", whole->nr_repeats,
			   "elapsed_ns", json_mean(&whole->elapsed_ns),
			   "interval_end_ns", json_count_if(interval.is_set, interval.end_ns),
			   "lost_switches", json_count(whole->lost_records));
	json_object_update_new(checked(object), describe(whole));
	json_object_set_new(object, "cpus", cpus);
	json_object_set_new(object, "threads", threads);
	json_dumpf(object, stdout, JSON_ENSURE_ASCII);
	putchar('\n');
	json_decref(object);
}
