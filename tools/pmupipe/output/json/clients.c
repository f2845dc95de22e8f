// SPDX-License-Identifier: MIT
#include <math.h>

#include "json.h"

static json_t *describe_drop_causes(const struct client *client)
{
	json_t *names = json_array();
	struct losses losses = {};

	losses_add(&losses, client);
	for (unsigned int bit = 0; drop_cause_name(bit); bit++)
		if (losses.causes >> bit & 1)
			json_array_append_new(names, json_string(drop_cause_name(bit)));
	return names;
}

static json_t *describe_client(const struct client *client)
{
	return json_pack("{s:o,s:o,s:s?,s:s?,s:s?,s:o,s:o,s:o,s:o,s:o,s:o,s:b}",
			 "client", json_count(client->number),
			 "pid", json_count(client->pid),
			 "process", client->process,
			 "software", client->software,
			 "clock", client->clock,
			 "recorded", json_count(client->recorded),
			 "unfinished", json_count(client->unfinished),
			 "drops", json_count(client_drops(client)),
			 "drop_causes", describe_drop_causes(client),
			 "overflowed", json_count(client->overflowed),
			 "missing_bytes", json_count(client->missing_bytes),
			 "malformed", client->is_malformed);
}

void put_clients(struct json_out *out, const struct model *model)
{
	json_put_list(out, "clients");
	for (size_t i = 0; i < model->reader->nr_clients; i++)
		json_put_member(out, describe_client(model->reader->clients[i]));
}

/* Whole numbers stay exact. */
static json_t *scaled(const struct counter *counter, bool is_known, uint64_t value)
{
	double product = (double)value * counter->multiplier;

	if (!is_known || !isfinite(product))
		return json_null();
	if (counter->multiplier == 1)
		return json_count(value);
	return product == floor(product) && fabs(product) < 0x1p53 ?
	       json_integer((json_int_t)product) : json_real(product);
}

static json_t *describe_counter(const struct client *client, const struct counter *counter)
{
	struct counter_total all = counter_summary(counter);
	bool has_level = counter->absolute && all.samples;
	double mean = (double)all.sum / (double)all.samples * counter->multiplier;
	json_t *cores = json_array();

	for (unsigned int i = 0; i < counter->nr_cores; i++) {
		struct counter_total core = counter_core(counter, i);

		json_array_append_new(cores, scaled(counter, core.samples,
						    counter->absolute ? core.last : core.sum));
	}
	return json_pack("{s:s,s:s,s:s?,s:s?,s:s,s:o,s:o,s:i,s:o,s:o,s:o,s:o,s:o,s:o,s:o}",
			 "name", counter->name,
			 "category", counter->category,
			 "device", counter->device,
			 "units", counter->units,
			 "class", counter->absolute ? "absolute" : "delta",
			 "client", json_count(client->number),
			 "pid", json_count(client->pid),
			 "uid", counter->uid,
			 "samples", json_count(all.samples),
			 "total", scaled(counter, !counter->absolute && all.samples, all.sum),
			 "min", scaled(counter, has_level, all.min),
			 "mean", json_finite(has_level ? mean : NAN),
			 "max", scaled(counter, has_level, all.max),
			 "last", scaled(counter, has_level && counter->nr_cores == 1, all.last),
			 "cores", cores);
}

void put_counters(struct json_out *out, const struct model *model)
{
	json_put_list(out, "counters");
	for (size_t i = 0; i < model->reader->nr_clients; i++) {
		const struct client *client = model->reader->clients[i];

		for (size_t j = 0; j < client->nr_counters; j++)
			json_put_member(out, describe_counter(client, client->counters[j]));
	}
}
