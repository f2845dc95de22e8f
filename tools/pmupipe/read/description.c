// SPDX-License-Identifier: MIT
/* A whole capture has its description twice, and a damaged one parts of either copy. */
#include "capture.h"
#include "codec/events.h"
#include "util/text.h"

static bool add_note(struct capture *capture, uint32_t number, struct pmupipe_reader *payload)
{
	struct description *description = capture->description;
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

static bool add_cores(struct capture *capture, uint32_t number, struct pmupipe_reader *payload)
{
	struct description *description = capture->description;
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

static bool add_event(struct capture *capture, uint32_t number, struct pmupipe_reader *payload)
{
	struct description *description = capture->description;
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
	/* The readers of a live source have made room for its events by now. */
	if (description->is_live)
		return true;
	for (size_t i = 0; i < description->nr_events; i++)
		if (description->events[i].uid == event.uid)
			return true;
	event.name = valid_utf8(name);
	*append(description->events, description->nr_all_events) = event;
	description->nr_events++;
	description->has_software_events |= is_software(event.code);
	description->nr_cpus = nr_cpus;
	for (uint32_t cpu = 0; cpu < nr_cpus && !is_software(event.code); cpu++)
		capture->event_by_uid[event.uid + cpu] = uid_entry(description->nr_events - 1, cpu);
	return true;
}

static bool add_clock(struct capture *capture, uint32_t number, struct pmupipe_reader *payload)
{
	const struct pmupipe_chunk_clock *clock = (void *)pmupipe_get(payload, sizeof(*clock));

	if (!clock)
		return false;
	if (!capture->first_clock.raw_ns)
		capture->first_clock = *clock;
	capture->description->start_ns = capture->first_clock.raw_ns;
	capture->description->start_realtime_ns = capture->first_clock.realtime_ns;
	capture->description->end_ns = clock->raw_ns;
	return true;
}

/* The last one holds: a client's clock is only found out over time. */
static bool add_peer(struct capture *capture, uint32_t number, struct pmupipe_reader *payload)
{
	struct peer *peer = map_get(&capture->peers, number, sizeof(*peer));
	const struct pmupipe_chunk_peer *said = (void *)pmupipe_get(payload, sizeof(*said));

	if (said)
		peer->said = *said;
	return said;
}

static bool add_names(struct capture *capture, uint32_t number, struct pmupipe_reader *payload)
{
	return names_add(&capture->names, *payload);
}

/* False if it shows damage. */
static bool add_chunk(struct capture *capture, const struct chunk *chunk, struct buffer *payload)
{
	static bool (*const adders[])(struct capture *, uint32_t, struct pmupipe_reader *) = {
		[PMUPIPE_CHUNK_NOTE] = add_note,
		[PMUPIPE_CHUNK_CORES] = add_cores,
		[PMUPIPE_CHUNK_EVENT] = add_event,
		[PMUPIPE_CHUNK_CLOCK] = add_clock,
		[PMUPIPE_CHUNK_PEER] = add_peer,
		[PMUPIPE_CHUNK_NAMES] = add_names,
	};
	uint32_t type = chunk_type(chunk), source = chunk->header.source;
	uint64_t size = capture->size;

	switch (type) {
	case PMUPIPE_CHUNK_RING:
		if (source < PMUPIPE_MAX_CPUS)
			capture->last_ring_chunks[source] = chunk->offset;
		return source < PMUPIPE_MAX_CPUS;
	case PMUPIPE_CHUNK_CLIENT:
	case PMUPIPE_CHUNK_CLIENT_MORE:
		map_get(&capture->peers, source, sizeof(struct peer));
		return true;
	case PMUPIPE_CHUNK_END:
		capture->description->has_end = true;
		capture->size = chunk->offset + chunk->header.length;
		return size == capture->size &&
		       chunk->header.position + sizeof(chunk->header) == chunk->offset;
	}
	return chunk_load(capture, chunk, payload) &&
	       (type >= ARRAY_SIZE(adders) || !adders[type] ||
		adders[type](capture, source,
			     &(struct pmupipe_reader) { payload->data, payload->used }));
}

static void add_span_events(struct description *description)
{
	struct pmupipe_event_list parsed;
	struct pmupipe_error error;
	const char *name;
	size_t next = 0;

	while ((name = description_next_note(description, SPAN_EVENT_NOTE, &next)))
		if (description->nr_all_events < PMUPIPE_MAX_EVENTS && *name &&
		    !pmupipe_event_list_parse(&parsed, name, &error))
			*append(description->events, description->nr_all_events) =
				(struct capture_event) {
					format("%s", parsed.events->name), 0, parsed.events->code,
					parsed.events->flags,
				};
}

static void add_source(struct description *description)
{
	const char *limit;
	size_t next = 0;

	description->is_from_perf = !strcmp(description_note(description, SOURCE_NOTE) ?: "", "perf");
	while ((limit = description_next_note(description, PERF_LIMIT_NOTE, &next))) {
		description->is_of_program |= !strcmp(limit, LIMIT_PROGRAM);
		description->is_user_only |= !strcmp(limit, LIMIT_USER);
		description->is_polled |= !strcmp(limit, LIMIT_POLLED);
	}
}

void capture_describe(struct capture *capture)
{
	struct chunk chunk = capture_start(capture);
	struct buffer payload = {};

	memset(capture->last_ring_chunks, 0, sizeof(capture->last_ring_chunks));
	names_forget_ranges(&capture->names);
	while (chunk_next(capture, &chunk))
		if (!add_chunk(capture, &chunk, &payload))
			capture->description->is_damaged = true;
	free(payload.data);
	names_sort(&capture->names);
	if (capture->description->is_live)
		return;
	add_source(capture->description);
	add_span_events(capture->description);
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

uint64_t description_number(const struct description *description, const char *key, uint64_t most,
			    uint64_t otherwise)
{
	const char *text = description_note(description, key) ?: "";
	char *end;
	uint64_t number = strtoull(text, &end, 10);

	return end != text && !*end && number <= most ? number : otherwise;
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
