// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <sys/utsname.h>

#include "codec/chunk.h"
#include "description.h"

/* Every descriptive chunk is some words, then some terminated strings. */
struct fields {
	uint32_t words[4];
	size_t nr_words;
	const char *strings[2];
};

static void put_fields(struct pmupipe_writer *writer, const struct fields *fields)
{
	pmupipe_put(writer, fields->words, fields->nr_words * sizeof(*fields->words));
	for (size_t i = 0; i < ARRAY_SIZE(fields->strings) && fields->strings[i]; i++)
		pmupipe_put_text(writer, fields->strings[i]);
}

static int add_chunk(struct pmupipe_description *description, enum pmupipe_chunk_type type,
		     uint32_t source, const struct fields *fields)
{
	struct pmupipe_chunk_header header = { .type = type, .source = source };
	struct pmupipe_writer payload = {};
	uint8_t *chunks;

	put_fields(&payload, fields);
	if (payload.used > PMUPIPE_CHUNK_MAX_BYTES)
		return -E2BIG;
	header.length = payload.used;

	chunks = realloc(description->chunks, description->bytes + sizeof(header) + header.length);
	if (!chunks)
		return -ENOMEM;
	description->chunks = chunks;
	chunks += description->bytes;

	payload = (struct pmupipe_writer) { chunks + sizeof(header), header.length };
	put_fields(&payload, fields);
	pmupipe_chunk_seal(&header, payload.data);
	memcpy(chunks, &header, sizeof(header));
	description->bytes += sizeof(header) + header.length;
	return 0;
}

int pmupipe_describe_note(struct pmupipe_description *description, const char *key,
			  const char *value)
{
	const struct fields fields = { .strings = { key, value } };
	int err;

	if (!key || !value)
		return -EINVAL;
	if (description->nr_notes == PMUPIPE_MAX_NOTES)
		return -E2BIG;
	err = add_chunk(description, PMUPIPE_CHUNK_NOTE, description->nr_notes, &fields);
	description->nr_notes += !err;
	return err;
}

int pmupipe_describe_software(struct pmupipe_description *description)
{
	struct utsname system;

	if (uname(&system))
		return -errno;
	return pmupipe_describe_note(description, "version", pmupipe_version()) ?:
	       pmupipe_describe_note(description, "kernel", system.release);
}

int pmupipe_describe_pmu(struct pmupipe_description *description, unsigned int number,
			 const struct pmupipe_pmu *pmu)
{
	const struct fields fields = {
		{ pmu->midr, pmu->nr_counters }, 2, { pmu->name, pmu->cpus },
	};

	return add_chunk(description, PMUPIPE_CHUNK_CORES, number, &fields);
}

int pmupipe_describe_event(struct pmupipe_description *description,
			   const struct pmupipe_event *event, unsigned int nr_cpus)
{
	unsigned int id = description->nr_events;
	const struct fields fields = {
		{ id * nr_cpus, nr_cpus, event->code, event->flags }, 4, { event->name },
	};
	int err = add_chunk(description, PMUPIPE_CHUNK_EVENT, id, &fields);

	description->nr_events += !err;
	return err;
}

int pmupipe_describe_cores(struct pmupipe_description *description,
			   const struct pmupipe_device *device)
{
	int err = 0;

	for (unsigned int i = 0; !err && i < device->nr_pmus; i++)
		err = pmupipe_describe_pmu(description, i, &device->pmus[i].public);
	return err;
}

int pmupipe_describe_events(struct pmupipe_description *description,
			    const struct pmupipe_device *device)
{
	int err = 0;

	while (!err && description->nr_events < device->nr_events)
		err = pmupipe_describe_event(description, &device->events[description->nr_events],
					     device->nr_cpus);
	return err;
}
