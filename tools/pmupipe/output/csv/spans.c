// SPDX-License-Identifier: MIT
/* A row for each value of a client's counter, or for each run of a span. */
#include <inttypes.h>
#include <math.h>

#include "model/spans.h"
#include "output/export.h"
#include "util/memory.h"
#include "util/text.h"

struct csv {
	FILE *out;
	bool has_rows;
};

static FILE *begin_row(struct csv *csv)
{
	csv->has_rows = true;
	return csv->out;
}

static void put_value(void *csv, const struct client *client, uint64_t timestamp_ns,
		      const struct counter_core *core)
{
	const struct counter *counter = core->counter;
	FILE *out = begin_row(csv);

	fprintf(out, "%" PRIu64 ",%u,", timestamp_ns, client->peer.pid);
	put_csv_field(out, counter->category);
	fputc(',', out);
	put_csv_field(out, counter->name);
	fprintf(out, ",%td,%s,%.15g,", core - counter->cores,
		counter->absolute ? "absolute" : "delta", core->last * counter->multiplier);
	put_csv_field(out, counter->units ?: "");
	fputc('\n', out);
}

static struct figure run_figure(const struct span_tree *spans, const struct span_run *run,
				size_t event, enum span_view view)
{
	if (view == SPAN_TOTAL && run->shares && run->shares[event].counted)
		return span_tree_figure(spans, run->shares[event].total, run->pools[view], event);
	if (view == SPAN_PROCESS && run->estimates && !isnan(run->estimates[event]))
		return span_tree_figure(spans, rounded_count(run->estimates[event]),
					run->pools[view], event);
	return (struct figure) {};
}

static void put_figure(FILE *out, struct figure figure)
{
	fputc(',', out);
	if (figure.counted)
		fprintf(out, "%" PRIu64, figure.total);
}

static void put_coverage(FILE *out, const struct span_tree *spans, const struct span_run *run)
{
	bool estimated = false;

	for (size_t i = 0; i < spans->nr_events; i++)
		estimated |= run_figure(spans, run, i, SPAN_TOTAL).scaled;
	fprintf(out, ",%d", estimated);
	for (size_t i = 0; i < spans->nr_events; i++)
		fprintf(out, ",%.6g,%.6g", figure_coverage(run_figure(spans, run, i, SPAN_TOTAL)),
			figure_coverage(run_figure(spans, run, i, SPAN_PROCESS)));
}

static void put_run(void *csv, const struct client *client, const struct span_run *run)
{
	const struct span_tree *spans = client->graph.spans;
	FILE *out = begin_row(csv);

	fprintf(out, "%" PRIu64 ",%" PRIu64 ",%u,%" PRIu64 ",%s,%u,", run->start_ns,
		run->end_ns - run->start_ns, client->peer.pid, run->thread, span_run_kind_name(run),
		run->node->depth - 1);
	put_csv_field(out, run->node->name);
	for (size_t i = 0; i < spans->nr_events; i++) {
		put_figure(out, run_figure(spans, run, i, SPAN_TOTAL));
		put_figure(out, run_figure(spans, run, i, SPAN_PROCESS));
	}
	if (client->rings.series->multiplexed)
		put_coverage(out, spans, run);
	fputc('\n', out);
}

/* Frees @activity. */
static void observe(struct activity *activity, struct activity_observer observer)
{
	struct item item;

	activity->observer = observer;
	while (capture_next(activity->capture, &item))
		activity_add(activity, &item);
	activity_finish(activity);
	activity_free(activity);
}

bool export_csv_counters(struct capture *capture, FILE *out)
{
	struct csv csv = { out };
	struct activity activity;

	activity_init(&activity, capture);
	fputs("timestamp_ns,pid,category,name,core,class,value,units\n", out);
	observe(&activity, (struct activity_observer) { .on_value = put_value, .context = &csv });
	return csv.has_rows;
}

bool export_csv_spans(struct capture *capture, FILE *out)
{
	struct csv csv = { out };
	const struct span_tree *spans;
	struct activity activity;

	activity_init(&activity, capture);
	spans = &activity.spans;
	fputs("start_ns,time_ns,pid,tid,kind,depth,name", out);
	for (size_t i = 0; i < spans->nr_events; i++) {
		fputc(',', out);
		put_csv_field(out, spans->events[i].name);
		put_csv_column(out, "process_estimate", spans->events[i].name);
	}
	if (activity.processes.multiplexed)
		fputs(",estimated", out);
	for (size_t i = 0; activity.processes.multiplexed && i < spans->nr_events; i++) {
		put_csv_column(out, "coverage", spans->events[i].name);
		put_csv_column(out, "process_coverage", spans->events[i].name);
	}
	fputc('\n', out);
	observe(&activity, (struct activity_observer) { .on_run = put_run, .context = &csv });
	return csv.has_rows;
}
