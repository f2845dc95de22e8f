// SPDX-License-Identifier: MIT
/* A whole capture has its description twice, and a damaged one parts of either copy. */
#include "description.h"
#include "util/text.h"
#include "util/tree.h"

static bool add_note(struct description *description, uint32_t number,
		     struct pmupipe_reader *payload)
{
	const char *key = pmupipe_get_text(payload), *value = pmupipe_get_text(payload);

	if (payload->failed || number >= PMUPIPE_MAX_NOTES)
		return false;
	while (description->nr_notes <= number)
		(void)append(description->notes, description->nr_notes);
	if (!description->notes[number].key)
		description->notes[number] = (struct capture_note) {
			valid_utf8(key), valid_utf8(value),
		};
	return true;
}

static bool add_cores(struct description *description, uint32_t number,
		      struct pmupipe_reader *payload)
{
	struct capture_cores cores = { .number = number };
	struct pmupipe_error error;
	const char *pmu, *cpu_list;

	cores.midr = pmupipe_get_u32(payload);
	cores.nr_counters = pmupipe_get_u32(payload);
	pmu = pmupipe_get_text(payload);
	cpu_list = pmupipe_get_text(payload);
	if (payload->failed || number >= PMUPIPE_MAX_CPUS ||
	    pmupipe_cpus_parse(&cores.cpus, cpu_list, PMUPIPE_MAX_CPUS, &error))
		return false;

	for (size_t i = 0; i < description->nr_cores; i++)
		if (description->cores[i].number == number)
			return true;
	cores.pmu = valid_utf8(pmu);
	cores.cpu_list = valid_utf8(cpu_list);
	*append(description->cores, description->nr_cores) = cores;
	return true;
}

void description_add_event(struct description *description, struct capture_event event,
			   uint32_t nr_cpus)
{
	event.name = valid_utf8(event.name);
	*append(description->events, description->nr_events) = event;
	description->nr_cpus = nr_cpus;
	for (uint32_t cpu = 0; cpu < nr_cpus; cpu++)
		description->event_by_uid[event.uid + cpu] = description->nr_events;
}

static bool add_event(struct description *description, uint32_t number,
		      struct pmupipe_reader *payload)
{
	struct capture_event event = {};
	const char *name;
	uint32_t nr_cpus;

	event.uid = pmupipe_get_u32(payload);
	nr_cpus = pmupipe_get_u32(payload);
	event.code = pmupipe_get_u32(payload);
	event.flags = pmupipe_get_u32(payload);
	name = pmupipe_get_text(payload);
	if (payload->failed || !nr_cpus || nr_cpus > PMUPIPE_MAX_CPUS ||
	    event.uid > NR_UIDS - nr_cpus || event.uid != (uint64_t)number * nr_cpus ||
	    (description->nr_cpus && nr_cpus != description->nr_cpus))
		return false;
	event.name = (char *)name;
	if (!description->event_by_uid[event.uid])
		description_add_event(description, event, nr_cpus);
	return true;
}

static bool add_clock(struct description *description, uint32_t number,
		      struct pmupipe_reader *payload)
{
	const void *clock = pmupipe_get(payload, sizeof(description->first_clock));

	if (clock && !description->first_clock.raw_ns)
		memcpy(&description->first_clock, clock, sizeof(description->first_clock));
	return clock;
}

/* The last one holds: a client's clock is only found out over time. */
static bool add_peer(struct description *description, uint32_t number,
		     struct pmupipe_reader *payload)
{
	const void *peer = pmupipe_get(payload, sizeof(struct pmupipe_chunk_peer));

	if (peer)
		description_set_peer(description, number, peer);
	return peer;
}

void description_init(struct description *description)
{
	*description = (struct description) {
		.event_by_uid = zeroed(NR_UIDS, sizeof(*description->event_by_uid)),
	};
}

void description_load(struct description *description, struct chunk_reader *chunks)
{
	static bool (*const adders[])(struct description *, uint32_t, struct pmupipe_reader *) = {
		[PMUPIPE_CHUNK_NOTE] = add_note,
		[PMUPIPE_CHUNK_CORES] = add_cores,
		[PMUPIPE_CHUNK_EVENT] = add_event,
		[PMUPIPE_CHUNK_CLOCK] = add_clock,
		[PMUPIPE_CHUNK_PEER] = add_peer,
	};
	struct pmupipe_reader payload;

	while (chunk_next(chunks)) {
		uint32_t type = chunks->header.type;

		if (type < ARRAY_SIZE(adders) && adders[type] && chunk_load(chunks, &payload))
			chunks->damaged |= !adders[type](description, chunks->header.source,
							 &payload);
	}
}

void description_free(struct description *description)
{
	size_t i;

	for (i = 0; i < description->nr_notes; i++) {
		free(description->notes[i].key);
		free(description->notes[i].value);
	}
	for (i = 0; i < description->nr_cores; i++) {
		free(description->cores[i].pmu);
		free(description->cores[i].cpu_list);
	}
	for (i = 0; i < description->nr_events; i++)
		free(description->events[i].name);
	free(description->notes);
	free(description->cores);
	free(description->events);
	free(description->event_by_uid);
	tdestroy(description->peers, free);
}

const char *description_next_note(const struct description *description, const char *key,
				  size_t *next)
{
	while (*next < description->nr_notes) {
		const struct capture_note *note = &description->notes[(*next)++];

		if (note->key && !strcmp(note->key, key))
			return note->value;
	}
	return NULL;
}

const char *description_note(const struct description *description, const char *key)
{
	size_t first = 0;

	return description_next_note(description, key, &first);
}

size_t description_core_type(const struct description *description, unsigned int cpu)
{
	size_t i = 0;

	while (i < description->nr_cores && !pmupipe_cpus_has(&description->cores[i].cpus, cpu))
		i++;
	return i;
}

const char *description_pmu(const struct description *description, unsigned int cpu)
{
	size_t type = description_core_type(description, cpu);

	return type < description->nr_cores ? description->cores[type].pmu : NULL;
}

void description_set_peer(struct description *description, uint32_t client,
			  const struct pmupipe_chunk_peer *peer)
{
	struct numbered_peer *entry = tree_get(&description->peers, client, sizeof(*entry));

	entry->peer = *peer;
}

bool description_has_peer(const struct description *description, uint32_t client)
{
	return tree_find(description->peers, client);
}

struct pmupipe_chunk_peer description_peer(const struct description *description, uint32_t client)
{
	const struct numbered_peer *entry = tree_find(description->peers, client);

	return entry ? entry->peer : (struct pmupipe_chunk_peer) {};
}
