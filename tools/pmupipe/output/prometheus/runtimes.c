// SPDX-License-Identifier: MIT
#include "codec/metadata.h"
#include "exposition.h"
#include "read/counters.h"
#include "runtimes.h"
#include "util/text.h"
#include "util/tree.h"

#define MAX_SERIES	10000

static const struct {
	const char *name;
	const char *help;
} families[] = {
	[false] = { "pmupipe_runtime_events_total", "What programs have counted, in their units." },
	[true] = { "pmupipe_runtime_value", "The present values that programs publish." },
};

/* Not by pid, or each restart of a program would begin new series. */
struct series {
	char *labels;
	bool absolute;
	double value;
	unsigned int nr_sources;	/* of an absolute one, which goes with the last */
};

/* One uid of a client. */
struct source {
	uint64_t uid;
	struct series *series;	/* NULL if there was no room */
	double value;		/* its part of an absolute one */
};

struct runtime {
	uint64_t number;
	char *process;
	struct client_counters counters;
	void *sources;
	uint64_t drops;
};

static int compare_series(const void *a, const void *b)
{
	const struct series *left = a, *right = b;

	return left->absolute - right->absolute ?: strcmp(left->labels, right->labels);
}

static char *labels_of(const struct runtime *client, const struct counter_core *core)
{
	const struct counter *counter = core->counter;
	char *labels = NULL, *number = format("%td", core - counter->cores);

	add_label(&labels, "process", client->process ?: "");
	add_label(&labels, "category", counter->category);
	add_label(&labels, "counter", counter->name);
	add_label(&labels, "units", counter->units ?: "");
	add_label(&labels, "core", counter->nr_cores > 1 ? number : "");
	free(number);
	return labels;
}

static struct series *series_for(struct runtimes *runtimes, struct series key)
{
	void **found = tfind(&key, &runtimes->series, compare_series);
	struct series *series;

	if (found || runtimes->nr_series == MAX_SERIES) {
		free(key.labels);
		return found ? *found : NULL;
	}
	series = zeroed(1, sizeof(*series));
	*series = key;
	checked(tsearch(series, &runtimes->series, compare_series));
	runtimes->nr_series++;
	return series;
}

static void add_value(struct runtimes *runtimes, struct runtime *client,
		      const struct counter_core *core)
{
	struct source *source = tree_find(client->sources, core->uid);
	double value = core->last * core->counter->multiplier;

	if (!source) {
		source = tree_get(&client->sources, core->uid, sizeof(*source));
		source->series = series_for(runtimes, (struct series) {
			labels_of(client, core), core->counter->absolute,
		});
	}
	if (!source->series)
		runtimes->refused_values++;
	else if (source->series->absolute)
		source->value = value;
	else
		source->series->value += value;
}

static void on_peer(void *context, unsigned int number, const struct pmupipe_chunk_peer *peer)
{
	struct runtimes *runtimes = context;

	runtimes->nr_clients += !tree_find(runtimes->clients, number);
	tree_get(&runtimes->clients, number, sizeof(struct runtime));
}

static void on_packet(void *context, unsigned int number, struct pmupipe_packet packet)
{
	struct runtimes *runtimes = context;
	struct runtime *client = tree_find(runtimes->clients, number);
	struct pmupipe_metadata metadata;
	const struct counter_core *core;
	uint64_t drops;

	switch (packet.type) {
	case PMUPIPE_PKT_METADATA:
		if (!client->process && !pmupipe_get_metadata(&packet.body, &metadata))
			client->process = valid_utf8(metadata.process);
		break;
	case PMUPIPE_PKT_DIRECTORY:
		counters_declare(&client->counters, &packet.body);
		break;
	case PMUPIPE_PKT_SAMPLE:
		counters_begin(&client->counters, &packet);
		while ((core = counters_next(&client->counters, &packet)))
			add_value(runtimes, client, core);
		break;
	case PMUPIPE_PKT_DROPS:
		drops = pmupipe_get_u64(&packet.body);
		runtimes->dropped_packets += drops - MIN(drops, client->drops);
		client->drops = drops;
		break;
	}
}

static void free_client(void *member)
{
	struct runtime *client = member;

	tdestroy(client->sources, free);
	counters_free(&client->counters);
	free(client->process);
	free(client);
}

static void on_leave(void *context, unsigned int number)
{
	struct runtimes *runtimes = context;
	struct runtime *client = tree_find(runtimes->clients, number);

	tree_remove(&runtimes->clients, client);
	runtimes->nr_clients--;
	free_client(client);
}

void runtimes_init(struct runtimes *runtimes)
{
	*runtimes = (struct runtimes) { { on_peer, on_packet, on_leave, runtimes } };
}

static void gather_source(void *member, void *unused)
{
	const struct source *source = member;

	if (source->series && source->series->absolute) {
		source->series->value += source->value;
		source->series->nr_sources++;
	}
}

static void gather_client(void *client, void *unused)
{
	tree_for_each(((struct runtime *)client)->sources, gather_source, NULL);
}

struct page {
	FILE *out;
	const char *family;
};

static void expose_series(void *member, void *context)
{
	struct series *series = member;
	const char *name = families[series->absolute].name;
	struct page *page = context;

	if (series->absolute && !series->nr_sources)
		return;
	if (page->family != name)
		expose_family(page->out, name, families[series->absolute].help);
	page->family = name;
	expose_value(page->out, name, series->labels, series->value);
	if (series->absolute)
		*series = (struct series) { series->labels, true };
}

void runtimes_expose(struct runtimes *runtimes, FILE *out)
{
	tree_for_each(runtimes->clients, gather_client, NULL);
	tree_for_each(runtimes->series, expose_series, &(struct page) { out });
	expose_single(out, "pmupipe_clients", "Programs that are connected.", runtimes->nr_clients);
	expose_single(out, "pmupipe_client_dropped_packets_total",
		      "Packets that programs could not deliver.",
		      (double)runtimes->dropped_packets);
	expose_single(out, "pmupipe_runtime_refused_values_total",
		      "Values that would have needed more than 10,000 series.",
		      (double)runtimes->refused_values);
}

static void free_series(void *series)
{
	free(((struct series *)series)->labels);
	free(series);
}

void runtimes_free(struct runtimes *runtimes)
{
	tdestroy(runtimes->clients, free_client);
	tdestroy(runtimes->series, free_series);
}
