// SPDX-License-Identifier: MIT
/* A row for each value of a client's counter, or for each run of a span. */
#include <inttypes.h>
#include <math.h>

#include "analysis/activity.h"
#include "formats.h"
#include "util/memory.h"
#include "util/text.h"

static void put_value(void *out, const struct client *client, uint64_t timestamp_ns,
		      const struct counter_core *core)
{
	const struct counter *counter = core->counter;

	fprintf(out, "%" PRIu64 ",%u,", timestamp_ns, client->peer.pid);
	put_csv_field(out, counter->category);
	fputc(',', out);
	put_csv_field(out, counter->name);
	fprintf(out, ",%td,%s,%.15g,", core - counter->cores,
		counter->absolute ? "absolute" : "delta", core->last * counter->multiplier);
	put_csv_field(out, counter->units ?: "");
	fputc('\n', out);
}

static void put_run(void *out, const struct client *client, const struct span_run *run)
{
	const struct span_tree *spans = client->graph.spans;

	fprintf(out, "%" PRIu64 ",%" PRIu64 ",%u,%" PRIu64 ",%s,%u,", run->start_ns,
		run->end_ns - run->start_ns, client->peer.pid, run->thread,
		run->adopted ? "adoption" : span_kind_name(run->node->kind), run->node->depth - 1);
	put_csv_field(out, run->node->name);
	for (size_t i = 0; i < spans->nr_events; i++) {
		fputc(',', out);
		if (run->shares && run->shares[i].counted)
			fprintf(out, "%" PRIu64, run->shares[i].total);
		fputc(',', out);
		if (run->estimates && !isnan(run->estimates[i]))
			fprintf(out, "%.0f", fmax(run->estimates[i], 0));
	}
	fputc('\n', out);
}

static void observe(struct capture *capture, struct activity_observer observer)
{
	struct activity activity;
	struct item item;

	activity_init(&activity, capture);
	activity.observer = observer;
	while (capture_next(capture, &item))
		activity_add(&activity, &item);
	activity_free(&activity);
}

void export_csv_counters(struct capture *capture, FILE *out)
{
	fputs("timestamp_ns,pid,category,name,core,class,value,units\n", out);
	observe(capture, (struct activity_observer) { .on_value = put_value, .context = out });
}

void export_csv_spans(struct capture *capture, FILE *out)
{
	struct span_tree columns;

	span_tree_init(&columns, &capture->description);
	fputs("start_ns,time_ns,pid,tid,kind,depth,name", out);
	for (size_t i = 0; i < columns.nr_events; i++) {
		char *estimate = format("process_estimate:%s", columns.events[i].name);

		fputc(',', out);
		put_csv_field(out, columns.events[i].name);
		fputc(',', out);
		put_csv_field(out, estimate);
		free(estimate);
	}
	fputc('\n', out);
	span_tree_free(&columns);
	observe(capture, (struct activity_observer) { .on_run = put_run, .context = out });
}
