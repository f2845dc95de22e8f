// SPDX-License-Identifier: GPL-2.0-only
/* What is encoded decodes to the same, for random contents from fixed seeds. */
#include <errno.h>
#include <stdlib.h>

#include "codec/columns.h"
#include "codec/directory.h"
#include "codec/metadata.h"
#include "codec/selection.h"
#include "codec/spans.h"
#include "codec/timeline.h"
#include "kselftest_harness.h"
#include "seeded.h"

#define ROUNDS	200

static uint8_t bytes[1 << 20];

static struct pmupipe_writer new_writer(void)
{
	return (struct pmupipe_writer) { bytes, sizeof(bytes) };
}

static struct pmupipe_reader body_of(const struct pmupipe_writer *writer)
{
	struct pmupipe_reader stream = { writer->data, writer->used };
	struct pmupipe_packet packet;

	packet.body.failed = !pmupipe_get_packet(&stream, &packet) || pmupipe_left(&stream);
	return packet.body;
}

TEST(static_guids_are_arm_nns)
{
	EXPECT_EQ(0xd53e93901e462a6e, pmupipe_hash_guid(""));
	EXPECT_EQ(0x867c36f997e2b29c, pmupipe_hash_guid("CpuRef"));
	EXPECT_EQ(0x934b0d760642ed86, pmupipe_hash_guid("0123456789abcdef"));
	EXPECT_EQ(0xee499457a86532ef, pmupipe_hash_guid(PMUPIPE_START_CLASS_TEXT));
}

TEST(metadata)
{
	for_each_seed(ROUNDS) {
		struct pmupipe_metadata in = {
			random_u64(), random_u64(), random_text(), random_text(), random_text(),
			random_text(),
		}, out;
		struct pmupipe_writer writer = new_writer();
		struct pmupipe_reader body;

		pmupipe_put_metadata(&writer, &in);
		body = body_of(&writer);
		ASSERT_EQ(0, pmupipe_get_metadata(&body, &out));
		EXPECT_EQ(in.pid, out.pid);
		EXPECT_EQ(in.largest_packet, out.largest_packet);
		EXPECT_STREQ(in.info, out.info);
		EXPECT_STREQ(in.hardware, out.hardware);
		EXPECT_STREQ(in.software, out.software);
		EXPECT_STREQ(in.process, out.process);
	}
}

static void make_directory(struct pmupipe_directory *directory)
{
	static struct pmupipe_dir_counter counters[4][8];
	static struct pmupipe_dir_category categories[4];
	static struct pmupipe_dir_group groups[6];
	unsigned int uid = random_below(60000);

	*directory = (struct pmupipe_directory) {
		groups, random_below(4), groups + 3, random_below(4), categories, random_below(5),
	};
	for (int i = 0; i < 6; i++)
		groups[i] = (struct pmupipe_dir_group) { random_text(), i + 1, random_u64() };
	for (int i = 0; i < 4; i++) {
		categories[i] = (struct pmupipe_dir_category) {
			random_text(), counters[i], 1 + random_below(8),
		};
		for (int j = 0; j < 8; j++) {
			counters[i][j] = (struct pmupipe_dir_counter) {
				random_text(), random_text(),
				random_below(2) ? random_text() : NULL,
				(double)random_u64() / 7, uid, uid + random_below(4),
				random_below(directory->nr_devices + 1),
				directory->nr_sets ? 4 + random_below(directory->nr_sets) : 0,
				random_below(2), random_below(2),
			};
			uid = counters[i][j].max_uid + 1;
		}
	}
}

static bool same_groups(const struct pmupipe_dir_group *a, const struct pmupipe_dir_group *b,
			size_t count)
{
	for (; count--; a++, b++)
		if (strcmp(a->name, b->name) != 0 || a->uid != b->uid || a->count != b->count)
			return false;
	return true;
}

static bool same_counter(const struct pmupipe_dir_counter *a, const struct pmupipe_dir_counter *b)
{
	return !strcmp(a->name, b->name) && !strcmp(a->description, b->description) &&
	       !strcmp(a->units ?: "", b->units ?: "") && a->multiplier == b->multiplier &&
	       a->uid == b->uid && a->max_uid == b->max_uid && a->device == b->device &&
	       a->set == b->set && a->absolute == b->absolute && a->step == b->step;
}

TEST(counter_directory)
{
	for_each_seed(ROUNDS) {
		struct pmupipe_writer writer = new_writer();
		struct pmupipe_directory in, out;
		struct pmupipe_reader body;

		make_directory(&in);
		pmupipe_put_directory(&writer, &in);
		body = body_of(&writer);
		ASSERT_EQ(0, pmupipe_get_directory(&body, &out));
		ASSERT_EQ(in.nr_devices, out.nr_devices);
		ASSERT_EQ(in.nr_sets, out.nr_sets);
		ASSERT_EQ(in.nr_categories, out.nr_categories);
		EXPECT_TRUE(same_groups(in.devices, out.devices, in.nr_devices));
		EXPECT_TRUE(same_groups(in.sets, out.sets, in.nr_sets));
		for (size_t i = 0; i < in.nr_categories; i++) {
			EXPECT_STREQ(in.categories[i].name, out.categories[i].name);
			ASSERT_EQ(in.categories[i].nr_counters, out.categories[i].nr_counters);
			for (size_t j = 0; j < in.categories[i].nr_counters; j++)
				EXPECT_TRUE(same_counter(&in.categories[i].counters[j],
							 &out.categories[i].counters[j]));
		}
		pmupipe_free_decoded_directory(&out);

		body = body_of(&writer);
		body.size = random_below(body.size);
		EXPECT_EQ(-EBADMSG, pmupipe_get_directory(&body, &out));
	}
}

static struct pmupipe_message make_message(void)
{
	struct pmupipe_message message;

	memset(&message, 0, sizeof(message));
	message.kind = random_below(PMUPIPE_MSG_EVENT + 1);
	message.guid = random_u64();
	if (message.kind == PMUPIPE_MSG_LABEL) {
		message.text = random_text();
	} else if (message.kind == PMUPIPE_MSG_EVENT_CLASS) {
		message.name = random_u64();
	} else if (message.kind == PMUPIPE_MSG_RELATIONSHIP) {
		message.link = random_below(4);
		message.head = random_u64();
		message.tail = random_u64();
		message.attribute = random_u64();
	} else if (message.kind == PMUPIPE_MSG_EVENT) {
		message.timestamp_ns = random_u64();
		message.thread = (uint32_t)random_u64();
	}
	return message;
}

static bool same_message(const struct pmupipe_message *a, const struct pmupipe_message *b)
{
	const bool same[] = {
		[PMUPIPE_MSG_ENTITY] = true,
		[PMUPIPE_MSG_EVENT_CLASS] = a->name == b->name,
		[PMUPIPE_MSG_RELATIONSHIP] = a->link == b->link && a->head == b->head &&
					     a->tail == b->tail && a->attribute == b->attribute,
		[PMUPIPE_MSG_EVENT] = a->timestamp_ns == b->timestamp_ns && a->thread == b->thread,
	};

	return a->kind == b->kind && a->guid == b->guid &&
	       (a->kind == PMUPIPE_MSG_LABEL ? !strcmp(a->text, b->text) : same[a->kind]);
}

TEST(timeline_messages)
{
	for_each_seed(ROUNDS) {
		struct pmupipe_writer writer = new_writer();
		struct pmupipe_message in[50], out;
		struct pmupipe_reader body;

		for (size_t i = 0; i < ARRAY_SIZE(in); i++) {
			in[i] = make_message();
			pmupipe_put_message(&writer, &in[i]);
		}
		body = (struct pmupipe_reader) { writer.data, writer.used };
		for (size_t i = 0; i < ARRAY_SIZE(in); i++) {
			ASSERT_TRUE(pmupipe_get_message(&body, PMUPIPE_THREAD_ID_BYTES, &out));
			EXPECT_TRUE(same_message(&in[i], &out));
		}
		EXPECT_EQ(0, pmupipe_left(&body));
	}
}

TEST(the_timeline_directory_is_taken_with_or_without_its_last_word)
{
	struct pmupipe_writer writer = new_writer();
	struct pmupipe_reader body;

	pmupipe_put_timeline_directory(&writer);
	body = body_of(&writer);
	EXPECT_EQ(443, body.size);
	EXPECT_EQ(PMUPIPE_THREAD_ID_BYTES, pmupipe_get_timeline_directory(&body));
	body = body_of(&writer);
	body.size = 447;
	EXPECT_EQ(PMUPIPE_THREAD_ID_BYTES, pmupipe_get_timeline_directory(&body));
}

TEST(selection)
{
	for_each_seed(ROUNDS) {
		struct pmupipe_writer writer = new_writer();
		uint32_t period_us = random_u64();
		size_t count = random_below(100);
		struct pmupipe_reader body;
		uint16_t uids[100], uid;

		for (size_t i = 0; i < count; i++)
			uids[i] = random_u64();
		pmupipe_put_selection(&writer, period_us, uids, count);
		body = body_of(&writer);
		EXPECT_EQ(period_us, pmupipe_get_selection_period(&body));
		for (size_t i = 0; i < count; i++)
			EXPECT_TRUE(pmupipe_get_selected_uid(&body, &uid) && uid == uids[i]);
		EXPECT_FALSE(pmupipe_get_selected_uid(&body, &uid));
	}
}

TEST(span_setup)
{
	for_each_seed(ROUNDS) {
		static struct pmupipe_span_setup in, out;
		char text[PMUPIPE_SETUP_TEXT_BYTES];

		in = (struct pmupipe_span_setup) { random_below(4), -1, random_u64() };
		in.events.nr = random_below(PMUPIPE_MAX_EVENTS + 1);
		for (unsigned int i = 0; i < in.events.nr; i++) {
			memset(in.events.events[i].name, 'r',
			       1 + random_below(PMUPIPE_EVENT_NAME_BYTES - 1));
			in.events.events[i].code = random_u64();
			in.events.events[i].flags = random_u64();
		}
		pmupipe_format_span_setup(text, &in);
		pmupipe_parse_span_setup(text, &out);
		EXPECT_EQ(in.ways, out.ways);
		EXPECT_EQ(in.fd, out.fd);
		EXPECT_EQ(in.countable, out.countable);
		EXPECT_EQ(0, memcmp(&in.events, &out.events, sizeof(in.events)));
	}
}

static uint32_t crc_by_the_bit(const uint8_t *data, size_t length)
{
	uint32_t crc = ~0U;

	for (size_t i = 0; i < 8 * length; i++)
		crc = crc >> 1 ^ ((crc ^ data[i / 8] >> i % 8) & 1 ? 0x82f63b78 : 0);
	return ~crc;
}

TEST(checksums_of_any_length_and_alignment)
{
	unsigned int seed = 1;

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = rand_r(&seed);
	ASSERT_EQ(0xe3069283, pmupipe_crc32c("123456789", 9));
	for (size_t length = 0; length < 200000; length += 1 + length / 5)
		ASSERT_EQ(crc_by_the_bit(bytes + length % 7, length),
			  pmupipe_crc32c(bytes + length % 7, length));
}

/* Of up to @nr_shapes types and lengths. Returns their bytes. */
static size_t put_any_packets(unsigned int *seed, unsigned int nr, unsigned int nr_shapes)
{
	struct pmupipe_writer writer = new_writer();

	while (nr--) {
		unsigned int shape = rand_r(seed) % nr_shapes;
		size_t body = pmupipe_begin_packet(&writer, shape / 2);

		for (unsigned int i = 0; i < sizeof(uint64_t) + shape * 7 % 50; i++)
			pmupipe_put(&writer, &(uint8_t) { rand_r(seed) }, 1);
		pmupipe_end_packet(&writer, body);
	}
	return writer.used;
}

TEST(columns_give_back_the_packets_or_nothing)
{
	static uint8_t columns[PMUPIPE_COLUMNS_MAX_BYTES], back[PMUPIPE_COLUMNS_MAX_BYTES];
	struct pmupipe_main_columns longest;

	for (unsigned int round = 0, seed = 1; round < ROUNDS; round++) {
		size_t length = put_any_packets(&seed, 1 + round * 5, 1 + round);
		size_t stored = pmupipe_to_columns(columns, bytes, length, &longest);

		ASSERT_NE(0, stored);
		ASSERT_EQ(length, pmupipe_from_columns(back, columns, stored));
		ASSERT_EQ(0, memcmp(bytes, back, length));
		EXPECT_EQ(0, pmupipe_from_columns(back, columns, stored - 1));
		EXPECT_EQ(0, pmupipe_to_columns(back, bytes, length - 1, &longest));
		/* The count of the packets. */
		columns[7] = 0x40;
		EXPECT_EQ(0, pmupipe_from_columns(back, columns, stored));
	}
}

TEST_HARNESS_MAIN
