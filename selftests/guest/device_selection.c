// SPDX-License-Identifier: GPL-2.0-only
/* Changing the selection of a capture that is running. */
#include "raw_stream.h"

FIXTURE(selection) {
	struct capture capture;
	struct stream stream[MAX_CPUS];
	__u64 before_start, after_start;
};

FIXTURE_SETUP(selection)
{
	capture_open(&self->capture, ALL_CPUS, LARGE_RING, 0);
	ASSERT_EQ(0, select_cycles(self->capture.fd, CPU(0) | CPU(1), MS, 2));
	self->before_start = now_ns();
	capture_start(&self->capture);
	self->after_start = now_ns();
}

FIXTURE_TEARDOWN(selection)
{
	capture_close(&self->capture);
}

TEST_F(selection, in_force_is_reported_in_full)
{
	struct selection wanted, found;

	selection_init(&wanted, CPU(1) | CPU(3), 7 * MS, 3);
	wanted.events[1].flags = PMUPIPE_EVENT_EXCLUDE_KERNEL;
	wanted.events[2].code = lacking_event(self->capture.fd);
	wanted.events[2].uid = 9;
	ASSERT_EQ(0, call(self->capture.fd, PMUPIPE_IOC_SELECT, &wanted.request));
	EXPECT_EQ(2, wanted.request.out_generation);

	selection_init(&found, ~0ULL, 0, PMUPIPE_MAX_EVENTS);
	ASSERT_EQ(0, call(self->capture.fd, PMUPIPE_IOC_SELECTION, &found.request));
	EXPECT_EQ(2, found.request.out_generation);
	EXPECT_EQ(7 * MS, found.request.period_ns);
	EXPECT_EQ(wanted.cpus, found.cpus);
	EXPECT_EQ(3, found.request.nr_events);
	EXPECT_EQ(0, memcmp(wanted.events, found.events, 3 * sizeof(found.events[0])));
}

TEST_F(selection, new_one_replaces_events_period_and_cpus)
{
	const struct stream *kept = &self->stream[1];

	await_samples(&self->capture, 1, 5);
	ASSERT_EQ(0, select_cycles(self->capture.fd, CPU(1) | CPU(2), 2 * MS, 3));
	await_samples(&self->capture, 1, 5);
	for (int cpu = 0; cpu < 3; cpu++)
		finish(&self->capture, cpu, &self->stream[cpu]);

	EXPECT_STREQ("[r", reasons(&self->stream[0]));
	EXPECT_STREQ("[]", reasons(&self->stream[2]));
	ASSERT_STREQ("[r[]", reasons(kept));
	EXPECT_EQ(1, kept->states[0].generation);
	EXPECT_EQ(MS, kept->states[0].period_ns);
	EXPECT_EQ(0x3, kept->states[0].counted);
	EXPECT_EQ(2, kept->states[2].generation);
	EXPECT_EQ(2 * MS, kept->states[2].period_ns);
	EXPECT_EQ(0x7, kept->states[2].counted);
}

TEST_F(selection, new_one_may_use_the_counters_of_the_old)
{
	unsigned int all = nr_counters(self->capture.fd);

	ASSERT_EQ(0, select_cycles(self->capture.fd, CPU(0), MS, all));
	ASSERT_EQ(0, select_cycles(self->capture.fd, CPU(0), MS, all));
	finish(&self->capture, 0, self->stream);
	EXPECT_EQ((1ULL << all) - 1, self->stream->last_named);
}

TEST_F(selection, invalid_one_does_not_interrupt_the_old)
{
	EXPECT_EQ(ERANGE, select_cycles(self->capture.fd, CPU(0), 1, 2));
	EXPECT_EQ(ENOSPC, select_cycles(self->capture.fd, CPU(0), MS,
					nr_counters(self->capture.fd) + 1));
	await_samples(&self->capture, 0, 5);
	finish(&self->capture, 0, self->stream);
	EXPECT_STREQ("[]", reasons(self->stream));
}

TEST_F(selection, old_one_resumes_if_one_cpu_runs_out_of_counters)
{
	__u64 before_stop, after_stop;
	int rival = open_device();

	ASSERT_EQ(0, select_cycles(rival, CPU(1), MS, nr_counters(rival) - 2));
	EXPECT_EQ(ENOSPC, select_cycles(self->capture.fd, ALL_CPUS, 5 * MS, 3));
	await_samples(&self->capture, 1, 5);
	before_stop = now_ns();
	capture_stop(&self->capture);
	after_stop = now_ns();

	for (int cpu = 0; cpu < 2; cpu++) {
		struct stream *stream = &self->stream[cpu];

		finish(&self->capture, cpu, stream);
		ASSERT_STREQ("[r[]", reasons(stream));
		EXPECT_EQ(1, stream->states[2].generation);
		EXPECT_EQ(MS, stream->states[2].period_ns);
		EXPECT_EQ(0x3, stream->states[2].counted);
		EXPECT_BETWEEN(before_stop / MS - self->after_start / MS, ticks(stream) - 2,
			       after_stop / MS - self->before_start / MS);
	}
	/* Nothing is left of it on the CPUs where it did fit. */
	EXPECT_EQ(0, ring_head(&self->capture.ring[2]));
	EXPECT_EQ(0, select_cycles(rival, CPU(2) | CPU(3), MS, nr_counters(rival)));
}

static void expect_nothing_selected(struct __test_metadata *_metadata, struct capture *capture,
				    __u64 period_ns, unsigned int nr_events)
{
	int other = open_device();
	struct selection selection;
	struct stream stream = {};

	selection_init(&selection, CPU(0), period_ns, nr_events);
	ASSERT_EQ(0, call(capture->fd, PMUPIPE_IOC_SELECT, &selection.request));
	EXPECT_EQ(0, selection.request.period_ns);
	EXPECT_EQ(0, selection.request.nr_events);
	ASSERT_EQ(0, call(capture->fd, PMUPIPE_IOC_SELECTION, &selection.request));
	EXPECT_EQ(0, selection.cpus);

	EXPECT_TRUE(readable(capture, 0));
	drain(capture, 0, &stream);
	EXPECT_STREQ("[]", reasons(&stream));
	sleep_ns(20 * MS);
	EXPECT_EQ(0, ring_unread(&capture->ring[0]));
	EXPECT_EQ(0, select_cycles(other, ALL_CPUS, MS, nr_counters(other)));
	finish(capture, 0, &stream);
}

TEST_F(selection, period_zero_stops_sampling_and_frees_the_counters)
{
	expect_nothing_selected(_metadata, &self->capture, 0, 2);
}

TEST_F(selection, no_events_stop_sampling_and_free_the_counters)
{
	expect_nothing_selected(_metadata, &self->capture, MS, 0);
}

TEST_F(selection, account_survives_many_changes)
{
	const unsigned int changes = 100;

	for (unsigned int i = 0; i < changes; i++)
		ASSERT_EQ(0, select_cycles(self->capture.fd, CPU(0) | CPU(1 + i % 3),
					   PMUPIPE_PERIOD_MIN_NS << i % 8, 1 + i % 4));
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		finish(&self->capture, cpu, &self->stream[cpu]);
	EXPECT_EQ(2 * (1 + changes), self->stream[0].nr_states);
	EXPECT_EQ(1 + changes, last_state(&self->stream[0])->generation);
}

TEST_HARNESS_MAIN
