// SPDX-License-Identifier: MIT
/* The counters that a client publishes. */
#include <math.h>

#include "clients.h"
#include "codec/directory.h"
#include "util/text.h"

struct counter_uid {
	uint64_t uid;
	struct counter *counter;
	uint64_t packet;	/* the last one that had it */
};

static char *device_name(const struct pmupipe_directory *directory, uint16_t uid)
{
	for (size_t i = 0; uid && i < directory->nr_devices; i++)
		if (directory->devices[i].uid == uid)
			return valid_utf8(directory->devices[i].name);
	return NULL;
}

/* A uid keeps its first meaning. */
static void declare(struct client_decoder *decoder, const struct pmupipe_directory *directory,
		    const char *category, const struct pmupipe_dir_counter *record)
{
	struct counter *counter;
	unsigned int nr_cores = 0;

	while (record->uid + nr_cores <= record->max_uid &&
	       !map_find(&decoder->counters, record->uid + nr_cores))
		nr_cores++;
	if (!nr_cores || !isfinite(record->multiplier))
		return;

	counter = zeroed(1, sizeof(*counter));
	*counter = (struct counter) {
		.category = valid_utf8(category),
		.name = valid_utf8(record->name),
		.device = device_name(directory, record->device),
		.units = record->units ? valid_utf8(record->units) : NULL,
		.multiplier = record->multiplier,
		.absolute = record->absolute,
		.uid = record->uid,
		.nr_cores = nr_cores,
	};
	for (unsigned int core = 0; core < nr_cores; core++) {
		struct counter_uid *uid = map_get(&decoder->counters, record->uid + core,
						  sizeof(*uid));

		uid->counter = counter;
	}
	*append(decoder->client.counters, decoder->client.nr_counters) = counter;
}

static int compare_uids(const void *a, const void *b)
{
	return (*(struct counter **)a)->uid - (*(struct counter **)b)->uid;
}

void counters_declare(struct client_decoder *decoder, struct pmupipe_reader *body)
{
	struct client *client = &decoder->client;
	struct pmupipe_directory directory;
	size_t known = client->nr_counters;

	body->failed = pmupipe_get_directory(body, &directory);
	if (body->failed)
		return;
	for (size_t i = 0; i < directory.nr_categories; i++) {
		const struct pmupipe_dir_category *category = &directory.categories[i];

		for (size_t j = 0; j < category->nr_counters; j++)
			declare(decoder, &directory, category->name, &category->counters[j]);
	}
	pmupipe_free_decoded_directory(&directory);
	if (client->nr_counters > known)
		sort(client->counters, client->nr_counters, compare_uids);
}

void counters_add(struct client_decoder *decoder, struct pmupipe_packet *packet)
{
	uint64_t timestamp_ns = pmupipe_get_u64(&packet->body) + client_to_raw_ns(decoder), value;
	struct clients *clients = decoder->clients;
	uint64_t number = ++clients->nr_records;
	uint16_t uid;

	/* A job's reference. */
	if (packet->type != PMUPIPE_PKT_SAMPLE)
		pmupipe_get_u64(&packet->body);
	while (pmupipe_get_pair(packet, &uid, &value)) {
		struct counter_uid *known = map_find(&decoder->counters, uid);
		struct queued_value *queued;

		/* As for gatord, the first of a repeated uid holds. */
		if (!known || known->packet == number)
			continue;
		known->packet = number;
		queued = sorter_add(&clients->values,
				    (struct heap_key) { timestamp_ns, clients->nr_records++ });
		queued->value = (struct counter_value) {
			&decoder->client, known->counter, timestamp_ns, uid - known->counter->uid,
			value,
		};
	}
}
