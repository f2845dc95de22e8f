// SPDX-License-Identifier: MIT
#include <math.h>
#include <sys/param.h>

#include "counters.h"
#include "util/text.h"
#include "util/tree.h"

static char *device_name(const struct pmupipe_directory *directory, uint16_t uid)
{
	for (size_t i = 0; uid && i < directory->nr_devices; i++)
		if (directory->devices[i].uid == uid)
			return valid_utf8(directory->devices[i].name);
	return NULL;
}

static void declare(struct client_counters *counters, const struct pmupipe_directory *directory,
		    const char *category, const struct pmupipe_dir_counter *record)
{
	struct counter *counter;
	unsigned int nr_cores = 0;

	while (record->uid + nr_cores <= record->max_uid &&
	       !tree_find(counters->by_uid, record->uid + nr_cores))
		nr_cores++;
	if (!nr_cores || !isfinite(record->multiplier))
		return;

	counter = zeroed(1, sizeof(*counter) + nr_cores * sizeof(*counter->cores));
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
		counter->cores[core] = (struct counter_core) { record->uid + core, counter };
		checked(tsearch(&counter->cores[core], &counters->by_uid, compare_keys));
	}
	counters->all = grown(counters->all, counters->nr, sizeof(struct counter *));
	counters->all[counters->nr++] = counter;
}

static int compare_uids(const void *a, const void *b)
{
	return (*(struct counter **)a)->uid - (*(struct counter **)b)->uid;
}

bool counters_declare(struct client_counters *counters, struct pmupipe_reader *body)
{
	struct pmupipe_directory directory;
	size_t known = counters->nr;

	if (pmupipe_get_directory(body, &directory))
		return false;
	for (size_t i = 0; i < directory.nr_categories; i++) {
		const struct pmupipe_dir_category *category = &directory.categories[i];

		for (size_t j = 0; j < category->nr_counters; j++)
			declare(counters, &directory, category->name, &category->counters[j]);
	}
	pmupipe_free_decoded_directory(&directory);
	if (counters->nr > known)
		qsort(counters->all, counters->nr, sizeof(struct counter *), compare_uids);
	return true;
}

uint64_t counters_begin(struct client_counters *counters, struct pmupipe_packet *packet)
{
	uint64_t timestamp_ns = pmupipe_get_u64(&packet->body);

	/* A job's reference. */
	if (packet->type != PMUPIPE_PKT_SAMPLE)
		pmupipe_get_u64(&packet->body);
	counters->nr_packets++;
	return timestamp_ns;
}

static void merge(struct counter_core *into, const struct counter_core *from)
{
	if (!from->samples)
		return;
	into->min = into->samples ? MIN(into->min, from->min) : from->min;
	into->max = MAX(into->max, from->max);
	into->last = from->last;
	into->sum += from->sum;
	into->samples += from->samples;
}

const struct counter_core *counters_next(struct client_counters *counters,
					 struct pmupipe_packet *packet)
{
	uint64_t value;
	uint16_t uid;

	while (pmupipe_get_pair(packet, &uid, &value)) {
		struct counter_core *core = tree_find(counters->by_uid, uid);

		/* As for gatord, the first of a repeated uid holds. */
		if (!core || core->packet == counters->nr_packets)
			continue;
		core->packet = counters->nr_packets;
		merge(core, &(struct counter_core) { .samples = 1, value, value, value, value });
		return core;
	}
	return NULL;
}

struct counter_core counter_summary(const struct counter *counter)
{
	struct counter_core summary = {};

	for (unsigned int core = 0; core < counter->nr_cores; core++)
		merge(&summary, &counter->cores[core]);
	return summary;
}

static void keep(void *core)
{
}

void counters_free(struct client_counters *counters)
{
	tdestroy(counters->by_uid, keep);
	for (size_t i = 0; i < counters->nr; i++) {
		free(counters->all[i]->category);
		free(counters->all[i]->name);
		free(counters->all[i]->device);
		free(counters->all[i]->units);
		free(counters->all[i]);
	}
	free(counters->all);
}
