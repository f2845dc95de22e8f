// SPDX-License-Identifier: GPL-2.0-only
/* The buffers, their exhaustion, and sending. */
#include "producer/buffers.h"
#include "service_fixture.h"

TEST(buffers_are_read_in_the_order_of_their_commits)
{
	struct pmupipe_buffers pool = { .buffer_bytes = 100, .largest_bytes = 100, .limit = 3 };
	struct pmupipe_buffer *buffers[3], *none;

	EXPECT_EQ(-EMSGSIZE, pmupipe_buffers_reserve(&pool, 101, &none));
	for (int i = 0; i < 3; i++) {
		ASSERT_EQ(0, pmupipe_buffers_reserve(&pool, 1 + i, &buffers[i]));
		EXPECT_EQ(100, buffers[i]->size);
	}
	EXPECT_EQ(-ENOBUFS, pmupipe_buffers_reserve(&pool, 1, &none));
	EXPECT_EQ(NULL, none);
	EXPECT_EQ(NULL, pmupipe_buffers_take_readable(&pool));

	pmupipe_buffers_commit(&pool, buffers[2]);
	pmupipe_buffers_commit(&pool, buffers[0]);
	buffers[1]->used = 50;
	pmupipe_buffers_release(&pool, buffers[1]);
	ASSERT_EQ(0, pmupipe_buffers_reserve(&pool, 100, &buffers[1]));
	EXPECT_EQ(0, buffers[1]->used);

	EXPECT_EQ(buffers[2], pmupipe_buffers_take_readable(&pool));
	EXPECT_EQ(-ENOBUFS, pmupipe_buffers_reserve(&pool, 1, &none));
	pmupipe_buffers_mark_read(&pool);
	EXPECT_EQ(buffers[0], pmupipe_buffers_take_readable(&pool));
	pmupipe_buffers_mark_read(&pool);
	EXPECT_EQ(NULL, pmupipe_buffers_take_readable(&pool));
	buffers[1]->nr_packets = 4;
	pmupipe_buffers_commit(&pool, buffers[1]);
	EXPECT_EQ(4, pmupipe_buffers_clear(&pool));
}

TEST(one_large_packet_at_a_time_gets_a_buffer_of_its_own)
{
	struct pmupipe_buffers pool = { .buffer_bytes = 100, .largest_bytes = 1000, .limit = 3 };
	struct pmupipe_buffer *large, *none;

	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(0, pmupipe_buffers_reserve(&pool, 1000, &large));
		EXPECT_EQ(1000, large->size);
		EXPECT_EQ(-ENOBUFS, pmupipe_buffers_reserve(&pool, 101, &none));
		pmupipe_buffers_release(&pool, large);
	}
}

TEST_F(service, a_10_byte_buffer_refuses_every_counter_packet)
{
	const struct pmupipe_backend_info info = { sizeof(info), "backend" };
	const struct pmupipe_counter_info counter = counter_named("reported");
	struct pmupipe_backend *backend;

	ASSERT_EQ(0, add_counter(self->service, "jobs", 0));
	ASSERT_EQ(0, pmupipe_backend_register(self->service, &info, &backend));
	ASSERT_EQ(1, pmupipe_backend_register_counter(backend, 0, &counter));
	self->options.buffer_bytes = 10;
	ASSERT_EQ(0, start_service(self));
	ASSERT_TRUE(mock_accept(self->listener, &self->heard));

	say(&self->heard, PMUPIPE_PKT_ACK);
	ASSERT_TRUE(eventually(times_logged("directory exceeds a buffer of 10 bytes")));
	EXPECT_EQ(1, stats_of(self->service).dropped);
	/* The echo, then a sample. */
	say_selection(&self->heard, NEVER_US, (uint16_t[]) { 0, 1 }, 2);
	ASSERT_TRUE(eventually(stats_of(self->service).dropped == 2));
	ASSERT_EQ(0, pmupipe_service_flush(self->service));
	EXPECT_EQ(3, stats_of(self->service).dropped);
	EXPECT_EQ(-EMSGSIZE,
		  pmupipe_backend_report(backend, 1, &(uint16_t) { 0 }, &(uint64_t) { 1 }, 1));
	EXPECT_EQ(4, stats_of(self->service).dropped);

	EXPECT_TRUE(finish_live(self));
	EXPECT_EQ(0, self->heard.largest_packet);
}

TEST_F(service, a_40_byte_buffer_refuses_the_timeline_directory)
{
	self->options.buffer_bytes = 40;
	ASSERT_TRUE(start_live(self));
	say(&self->heard, PMUPIPE_PKT_ACTIVATE_TIMELINE);
	ASSERT_TRUE(eventually(times_logged("the timeline stays off")));
	EXPECT_FALSE(pmupipe_timeline_is_active(self->service));
	EXPECT_EQ(1, stats_of(self->service).dropped);
	EXPECT_TRUE(finish_live(self));
	/* An empty counter directory fits. */
	EXPECT_EQ(32, self->heard.largest_packet);
}

TEST_F(service, no_packet_exceeds_the_size_that_was_set)
{
	struct pmupipe_counter_info info = counter_named("wide");
	char text[600] = {};

	info.cores = 200;
	ASSERT_EQ(0, pmupipe_counter_register(self->service, &info));
	pmupipe_counter_add(self->service, 199, 6);
	self->options.buffer_bytes = 512;
	self->options.flags = PMUPIPE_SERVICE_TIMELINE;
	ASSERT_EQ(0, start_file_only(self));
	memset(text, 'x', sizeof(text) - 1);
	EXPECT_EQ(-EMSGSIZE, pmupipe_timeline_label(self->service, 0, text));
	EXPECT_EQ(-EMSGSIZE, pmupipe_timeline_label(self->service, 1, text));
	for (int i = 0; i < 100; i++)
		EXPECT_EQ(0, pmupipe_timeline_entity(self->service, 0, i));
	ASSERT_TRUE(finish_file(self));
	EXPECT_GE(512, self->heard.largest_packet);
	EXPECT_EQ(512, self->heard.metadata.largest_packet);
	EXPECT_EQ(6, self->heard.totals[199]);
	EXPECT_EQ(100, count_messages(&self->heard, PMUPIPE_MSG_ENTITY));
	EXPECT_EQ(2, stats_of(self->service).dropped);
}

/* The server reads nothing meanwhile. Returns how many events were accepted. */
static size_t overflow(struct pmupipe_service *service, size_t nr_refusals)
{
	size_t accepted = 0;

	while (nr_refusals) {
		int err = pmupipe_timeline_event(service, 0, 1, 2, 0);

		accepted += !err;
		nr_refusals -= err == -ENOBUFS;
	}
	return accepted;
}

TEST_F(service, exhaustion_is_counted_and_stopping_flushes_all_the_rest)
{
	size_t accepted;

	self->options.nr_buffers = 8;
	ASSERT_TRUE(start_live(self));
	ASSERT_TRUE(switch_timeline(self, true));
	accepted = overflow(self->service, 1000);
	ASSERT_TRUE(finish_live(self));
	EXPECT_LT(7 * 1000, accepted);
	EXPECT_EQ(accepted, count_messages(&self->heard, PMUPIPE_MSG_EVENT));
	EXPECT_EQ(accepted, count_messages(&self->heard, PMUPIPE_MSG_RELATIONSHIP));
	EXPECT_EQ(1000, stats_of(self->service).dropped);
	EXPECT_EQ(self->heard.stream.size, stats_of(self->service).sent_bytes);
	/* gatord would hang up. */
	EXPECT_EQ(0, self->heard.nr_private);
}

TEST_F(service, a_recorder_is_told_of_drops)
{
	self->options.nr_buffers = 2;
	ASSERT_EQ(0, start_service(self));
	ASSERT_TRUE(mock_accept(self->listener, &self->heard));
	say_recorder_greeting(&self->heard);
	ASSERT_TRUE(eventually(pmupipe_timeline_is_active(self->service)));
	overflow(self->service, 25);
	ASSERT_TRUE(finish_live(self));
	EXPECT_EQ(25, self->heard.drops);
}

TEST_F(service, a_stall_costs_samples_but_no_counts)
{
	uint64_t total = 0;

	self->options.nr_buffers = 2;
	self->options.buffer_bytes = 512;
	ASSERT_EQ(0, add_counter(self->service, "jobs", 0));
	ASSERT_TRUE(start_live(self));
	ASSERT_TRUE(switch_timeline(self, true));
	ASSERT_TRUE(select_uids(&self->heard, 100, 0));
	/* Until a drop is not one of ours. */
	while (stats_of(self->service).dropped <= total) {
		overflow(self->service, 1);
		pmupipe_counter_increment(self->service, 0);
		total++;
		usleep(100);
	}
	ASSERT_TRUE(finish_live(self));
	EXPECT_EQ(total, self->heard.totals[0]);
}

TEST_F(service, starting_twice_starts_once)
{
	ASSERT_TRUE(start_live(self));
	EXPECT_EQ(0, pmupipe_service_start(self->service));
	EXPECT_FALSE(is_readable(self->listener, 0));
	EXPECT_TRUE(finish_live(self));
	EXPECT_EQ(0, pmupipe_service_stop(self->service));
	EXPECT_EQ(0, pmupipe_service_flush(self->service));
	EXPECT_EQ(1, stats_of(self->service).connections);

	EXPECT_EQ(0, pmupipe_service_start(self->service));
	EXPECT_TRUE(shake_hands(self));
}

TEST_HARNESS_MAIN
