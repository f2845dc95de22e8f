// SPDX-License-Identifier: MIT
/* The counters that programs publish, added up by program name. */
#include "prometheus.h"

#define MAX_SERIES	10000

static const struct {
	const char *name;
	const char *help;
} families[] = {
	[false] = { "pmupipe_runtime_events_total", "What programs have counted, in their units." },
	[true] = { "pmupipe_runtime_value", "The present values that programs publish." },
};

/* By its labels, and not by pid, or each restart of a program would begin new series. */
struct series {
	double value;
	bool is_present;	/* an absolute one goes with the last program that has it */
};

/* NULL if there is no room. */
static struct series *series_for(struct runtimes *runtimes, const struct client *client,
				 const struct counter *counter, unsigned int core)
{
	struct map *family = &runtimes->series[counter->absolute];
	char *labels = NULL, *number = format("%u", core);
	struct series *series;

	add_label(&labels, "process", client->process ?: "");
	add_label(&labels, "category", counter->category);
	add_label(&labels, "counter", counter->name);
	add_label(&labels, "units", counter->units ?: "");
	add_label(&labels, "core", counter->nr_cores > 1 ? number : "");
	if (map_count(&runtimes->series[false]) + map_count(&runtimes->series[true]) < MAX_SERIES)
		series = map_get_key(family, labels, strlen(labels) + 1, sizeof(*series));
	else
		series = map_find_key(family, labels, strlen(labels) + 1);
	free(number);
	free(labels);
	return series;
}

static void add_counter(struct runtimes *runtimes, const struct client *client,
			const struct counter *counter)
{
	for (unsigned int core = 0; core < counter->nr_cores; core++) {
		struct counter_total total = counter_core(counter, core);
		struct series *series;

		if (counter->absolute ? !total.is_known || client->has_left : !total.samples)
			continue;
		series = series_for(runtimes, client, counter, core);
		if (!series) {
			runtimes->refused_values += total.samples;
			continue;
		}
		series->value += (double)(counter->absolute ? total.last : total.sum) *
				 counter->multiplier;
		series->is_present = true;
	}
}

static void expose_series(FILE *out, struct map *family, bool absolute)
{
	bool has_heading = false;

	map_for_each(struct series, series, family) {
		if (!series->is_present)
			continue;
		if (!has_heading)
			expose_family(out, families[absolute].name, families[absolute].help);
		has_heading = true;
		expose_value(out, families[absolute].name, map_key(series), series->value);
		if (absolute)
			*series = (struct series) {};
	}
}

void runtimes_expose(struct runtimes *runtimes, const struct model *model, FILE *out)
{
	uint64_t nr_clients = 0, drops = runtimes->earlier_drops;

	for (size_t i = 0; i < model->reader->nr_clients; i++) {
		const struct client *client = model->reader->clients[i];

		for (size_t j = 0; j < client->nr_counters; j++)
			add_counter(runtimes, client, client->counters[j]);
		nr_clients += !client->has_left;
		drops += client->dropped_packets;
		runtimes->earlier_drops += client->has_left ? client->dropped_packets : 0;
	}
	expose_series(out, &runtimes->series[false], false);
	expose_series(out, &runtimes->series[true], true);
	expose_single(out, "pmupipe_clients", "Programs that are connected.", (double)nr_clients);
	expose_single(out, "pmupipe_client_dropped_packets_total",
		      "Packets that programs could not deliver.", (double)drops);
	expose_single(out, "pmupipe_runtime_refused_values_total",
		      "Values that would have needed more than 10,000 series.",
		      (double)runtimes->refused_values);
}

void runtimes_free(struct runtimes *runtimes)
{
	map_free(&runtimes->series[false]);
	map_free(&runtimes->series[true]);
}
