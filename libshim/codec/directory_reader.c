// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>

#include "directory.h"

#define NR_UIDS		(UINT16_MAX + 1)

enum uid_space { DEVICES, SETS, COUNTERS, NR_UID_SPACES };

struct decoder {
	struct pmupipe_reader *body;
	/* Records may share a string, but not so often that copies would dwarf the packet. */
	size_t text_budget;
	bool out_of_memory;
	uint8_t taken[NR_UID_SPACES][NR_UIDS / 8];
};

struct table {
	size_t count;
	size_t start;
};

static bool is_taken(const struct decoder *decoder, enum uid_space space, unsigned int uid)
{
	return decoder->taken[space][uid / 8] >> uid % 8 & 1;
}

static void take(struct decoder *decoder, enum uid_space space, unsigned int uid)
{
	decoder->body->failed |= is_taken(decoder, space, uid);
	decoder->taken[space][uid / 8] |= 1U << uid % 8;
}

static void get_halves(struct pmupipe_reader *body, uint16_t *high, uint16_t *low)
{
	uint32_t word = pmupipe_get_u32(body);

	*high = word >> 16;
	*low = word;
}

static struct table get_table(struct pmupipe_reader *body, size_t base)
{
	struct table table = { .count = pmupipe_get_u32(body) >> 16 };

	table.start = base + pmupipe_get_u32(body);
	return table;
}

/* Moves to a record of the table, and returns where that is. */
static size_t seek_record(struct pmupipe_reader *body, struct table table, size_t index)
{
	pmupipe_seek(body, table.start + index * sizeof(uint32_t));
	pmupipe_seek(body, table.start + pmupipe_get_u32(body));
	return body->at;
}

/* Follows the offset at the cursor. Only an @optional string may have none. */
static const char *get_string(struct decoder *decoder, size_t record, bool optional)
{
	struct pmupipe_reader *body = decoder->body;
	size_t offset = pmupipe_get_u32(body), next = body->at, length;
	const char *text;

	if (optional && !offset)
		return NULL;
	pmupipe_seek(body, record + offset);
	text = pmupipe_get_string(body);
	length = strlen(text);
	body->failed |= length > decoder->text_budget;
	decoder->text_budget -= length;
	pmupipe_seek(body, next);
	return text;
}

static void *allocate(struct decoder *decoder, struct table table, size_t size)
{
	void *records;

	if (decoder->body->failed || !table.count)
		return NULL;
	records = calloc(table.count, size);
	decoder->out_of_memory = !records;
	decoder->body->failed = !records;
	return records;
}

static struct pmupipe_dir_group *get_groups(struct decoder *decoder, struct table table,
					    enum uid_space space)
{
	struct pmupipe_dir_group *groups = allocate(decoder, table, sizeof(*groups));

	for (size_t i = 0; groups && i < table.count; i++) {
		size_t record = seek_record(decoder->body, table, i);

		get_halves(decoder->body, &groups[i].uid, &groups[i].count);
		groups[i].name = get_string(decoder, record, false);
		take(decoder, space, groups[i].uid);
	}
	return groups;
}

static void get_counter(struct decoder *decoder, size_t record, struct pmupipe_dir_counter *counter)
{
	struct pmupipe_reader *body = decoder->body;
	uint16_t class, interpolation;
	uint64_t multiplier;

	get_halves(body, &counter->max_uid, &counter->uid);
	get_halves(body, &counter->device, &counter->set);
	get_halves(body, &class, &interpolation);
	multiplier = pmupipe_get_u64(body);
	memcpy(&counter->multiplier, &multiplier, sizeof(multiplier));
	counter->absolute = class;
	counter->step = interpolation;
	counter->name = get_string(decoder, record, false);
	counter->description = get_string(decoder, record, false);
	counter->units = get_string(decoder, record, true);

	body->failed |= class > 1 || interpolation > 1 || counter->max_uid < counter->uid ||
			(counter->device && !is_taken(decoder, DEVICES, counter->device)) ||
			(counter->set && !is_taken(decoder, SETS, counter->set));
	for (unsigned int uid = counter->uid; uid <= counter->max_uid && !body->failed; uid++)
		take(decoder, COUNTERS, uid);
}

static void get_category(struct decoder *decoder, size_t record,
			 struct pmupipe_dir_category *category)
{
	struct table table = get_table(decoder->body, record);

	category->name = get_string(decoder, record, false);
	category->counters = allocate(decoder, table, sizeof(*category->counters));
	category->nr_counters = table.count;
	for (size_t i = 0; category->counters && i < table.count; i++)
		get_counter(decoder, seek_record(decoder->body, table, i), &category->counters[i]);
}

int pmupipe_get_directory(struct pmupipe_reader *body, struct pmupipe_directory *directory)
{
	struct decoder decoder = { .body = body, .text_budget = 16 * body->size };
	struct table devices = get_table(body, 0), sets = get_table(body, 0);
	struct table categories = get_table(body, 0);

	*directory = (struct pmupipe_directory) {
		.nr_devices = devices.count,
		.nr_sets = sets.count,
		.nr_categories = categories.count,
	};
	directory->devices = get_groups(&decoder, devices, DEVICES);
	directory->sets = get_groups(&decoder, sets, SETS);
	directory->categories = allocate(&decoder, categories, sizeof(*directory->categories));
	for (size_t i = 0; directory->categories && i < categories.count; i++)
		get_category(&decoder, seek_record(body, categories, i), &directory->categories[i]);
	if (!body->failed)
		return 0;

	pmupipe_free_decoded_directory(directory);
	return decoder.out_of_memory ? -ENOMEM : -EBADMSG;
}

void pmupipe_free_decoded_directory(struct pmupipe_directory *directory)
{
	for (size_t i = 0; directory->categories && i < directory->nr_categories; i++)
		free(directory->categories[i].counters);
	free(directory->categories);
	free(directory->devices);
	free(directory->sets);
	*directory = (struct pmupipe_directory) {};
}
