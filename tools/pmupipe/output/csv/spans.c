// SPDX-License-Identifier: MIT
#include "csv.h"

static void put_titles(void *context)
{
	const struct output *output = context;
	const struct description *description = output->model->description;
	size_t nr_events = description->nr_all_events;

	fputs("start_ns,time_ns,pid,tid,kind,depth,name", output->out);
	csv_event_titles(output->out, description, nr_events, "", "process_estimate:", NULL);
	if (description->is_multiplexed) {
		fputs(",estimated", output->out);
		csv_event_titles(output->out, description, nr_events, "coverage:",
				 "process_coverage:", NULL);
	}
	fputs(",id,parent_id\n", output->out);
}

static void put_run(void *context, const struct span_run *run)
{
	static const enum span_view views[] = { SPAN_TOTAL, SPAN_PROCESS };
	struct output *output = context;
	const struct span_tree *spans = &output->model->spans;
	bool is_multiplexed = output->model->description->is_multiplexed, is_scaled = false;
	const struct span *span = run->span;
	FILE *out = output->out;

	fprintf(out, "%" PRIu64 ",%" PRIu64 ",%u,%" PRIu64 ",%s,%u", span->start_ns,
		span->end_ns - span->start_ns, span->client->pid, span->thread,
		span_run_kind_name(span), span->path->depth);
	csv_text(out, span->path->name);
	for (size_t i = 0; i < 2 * spans->nr_events; i++) {
		struct scaled_count count = span_run_count(spans, run, i / 2, views[i % 2]);

		csv_number(out, count.counted, count.total);
		is_scaled |= count.scaled && views[i % 2] == SPAN_TOTAL;
	}
	if (is_multiplexed)
		fprintf(out, ",%d", is_scaled);
	for (size_t i = 0; is_multiplexed && i < 2 * spans->nr_events; i++)
		fprintf(out, ",%.6g",
			count_coverage(span_run_count(spans, run, i / 2, views[i % 2])));
	csv_number(out, true, span->id);
	csv_number(out, span->parent_id, span->parent_id);
	fputc('\n', out);
	output->has_data = true;
}

EXPORT_FORMAT(spans, "csv", "spans", .summary = "a row for each run of a span or a layer",
	      .lack = "spans: add PMUPIPE_SPAN() to the program, or choose another --table",
	      .begin = put_titles, .observer.on_span = put_run);
