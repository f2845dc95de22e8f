// SPDX-License-Identifier: MIT
#include "csv.h"

static void put_titles(void *context)
{
	const struct output *output = context;
	const struct description *description = output->model->description;

	fputs("timestamp_ns,cpu,interval_ns,lost,missed", output->out);
	csv_event_titles(output->out, description, description->nr_events, "", NULL);
	if (description->is_multiplexed)
		csv_event_titles(output->out, description, description->nr_events, "counted_ns:",
				 "waiting_ns:", NULL);
	fputs(",pid,tid\n", output->out);
}

static void put_sample(void *context, const struct sample *sample)
{
	struct output *output = context;
	const struct description *description = output->model->description;
	const struct event_count *events = sample->events;
	FILE *out = output->out;

	fprintf(out, "%" PRIu64 ",%u", sample->end_ns, sample->cpu);
	/* It is unknown after a hole in the file. */
	csv_number(out, sample->end_ns != sample->start_ns, sample->end_ns - sample->start_ns);
	fprintf(out, ",%" PRIu64 ",%" PRIu64, sample->lost, sample->missed);
	for (size_t i = 0; i < description->nr_events; i++)
		csv_number(out, events[i].is_present, events[i].count);
	for (size_t i = 0; description->is_multiplexed && i < description->nr_events; i++)
		fprintf(out, ",%" PRIu64 ",%" PRIu64, events[i].counted_ns, events[i].waiting_ns);
	csv_owner(out, sample->owner);
	fputc('\n', out);
	output->has_data = true;
}

EXPORT_FORMAT(samples, "csv", "samples", .summary = "a row for each PMU sample",
	      .lack = "PMU samples: record without --no-pmu, or choose another --table",
	      .begin = put_titles, .observer.on_sample = put_sample);
