// SPDX-License-Identifier: MIT
/*
 * Offsets have three bases: those of the three tables count from the body, a
 * table's entries from that table, and those within a record from that record.
 */
#include "directory.h"

#define WORD	sizeof(uint32_t)

static void put_halves(struct pmupipe_writer *writer, uint32_t high, uint32_t low)
{
	pmupipe_put_u32(writer, high << 16 | low);
}

/* Leaves room for offsets, and returns where. */
static size_t put_offsets(struct pmupipe_writer *writer, size_t count)
{
	size_t start = writer->used;

	while (count--)
		pmupipe_put_u32(writer, 0);
	return start;
}

static void put_groups(struct pmupipe_writer *writer, size_t table,
		       const struct pmupipe_dir_group *groups, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		pmupipe_put_offset(writer, table + i * WORD, table);
		put_halves(writer, groups[i].uid, groups[i].count);
		pmupipe_put_u32(writer, 2 * WORD);
		pmupipe_put_string(writer, groups[i].name);
	}
}

static void put_counter(struct pmupipe_writer *writer, const struct pmupipe_dir_counter *counter)
{
	const char *strings[3] = { counter->name, counter->description, counter->units };
	size_t record = writer->used, offsets;

	put_halves(writer, counter->max_uid, counter->uid);
	put_halves(writer, counter->device, counter->set);
	put_halves(writer, counter->absolute, counter->step);
	pmupipe_put(writer, &counter->multiplier, sizeof(counter->multiplier));
	offsets = put_offsets(writer, ARRAY_SIZE(strings));
	for (size_t i = 0; i < ARRAY_SIZE(strings) && strings[i]; i++) {
		pmupipe_put_offset(writer, offsets + i * WORD, record);
		pmupipe_put_string(writer, strings[i]);
	}
}

static void put_category(struct pmupipe_writer *writer, const struct pmupipe_dir_category *category)
{
	size_t table;

	put_halves(writer, category->nr_counters, 0);
	pmupipe_put_u32(writer, 3 * WORD);
	pmupipe_put_u32(writer, (3 + category->nr_counters) * WORD);
	table = put_offsets(writer, category->nr_counters);
	pmupipe_put_string(writer, category->name);
	for (size_t i = 0; i < category->nr_counters; i++) {
		pmupipe_put_offset(writer, table + i * WORD, table);
		put_counter(writer, &category->counters[i]);
	}
}

void pmupipe_put_directory(struct pmupipe_writer *writer, const struct pmupipe_directory *directory)
{
	const size_t counts[] = {
		directory->nr_devices, directory->nr_sets, directory->nr_categories,
	};
	size_t body = pmupipe_begin_packet(writer, PMUPIPE_PKT_DIRECTORY);
	size_t tables[ARRAY_SIZE(counts)], i;

	for (i = 0; i < ARRAY_SIZE(counts); i++) {
		put_halves(writer, counts[i], 0);
		put_offsets(writer, 1);
	}
	for (i = 0; i < ARRAY_SIZE(counts); i++) {
		pmupipe_put_offset(writer, body + (2 * i + 1) * WORD, body);
		tables[i] = put_offsets(writer, counts[i]);
	}

	put_groups(writer, tables[0], directory->devices, directory->nr_devices);
	put_groups(writer, tables[1], directory->sets, directory->nr_sets);
	for (i = 0; i < directory->nr_categories; i++) {
		pmupipe_put_offset(writer, tables[2] + i * WORD, tables[2]);
		put_category(writer, &directory->categories[i]);
	}
	pmupipe_end_packet(writer, body);
}
