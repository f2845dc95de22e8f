// SPDX-License-Identifier: GPL-2.0-only
/* Captures that share the counters with each other, and with perf. */
#include "raw_stream.h"
#include "rival_event.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

FIXTURE(sharing) {
	struct capture capture[2];
	struct stream stream[2];
	unsigned int counters;
};

FIXTURE_SETUP(sharing)
{
	capture_open(&self->capture[0], ALL_CPUS, LARGE_RING, 0);
	capture_open(&self->capture[1], ALL_CPUS, LARGE_RING, 0);
	self->counters = nr_counters(self->capture[0].fd);
}

FIXTURE_TEARDOWN(sharing)
{
	capture_close(&self->capture[0]);
	capture_close(&self->capture[1]);
}

TEST_F(sharing, two_captures_keep_their_own_selections)
{
	capture_cycles(&self->capture[0], ALL_CPUS, MS, 2);
	capture_cycles(&self->capture[1], ALL_CPUS, 3 * MS, 3);
	await_samples(&self->capture[0], 2, 10);
	finish(&self->capture[0], 2, &self->stream[0]);
	capture_close(&self->capture[0]);
	await_samples(&self->capture[1], 2, 10);
	finish(&self->capture[1], 2, &self->stream[1]);

	EXPECT_STREQ("[]", reasons(&self->stream[0]));
	EXPECT_EQ(MS, self->stream[0].states[0].period_ns);
	EXPECT_EQ(0x3, self->stream[0].named);
	EXPECT_STREQ("[]", reasons(&self->stream[1]));
	EXPECT_EQ(3 * MS, self->stream[1].states[0].period_ns);
	EXPECT_EQ(0x7, self->stream[1].named);
}

TEST_F(sharing, latecomer_is_refused_without_harm_to_the_first)
{
	capture_cycles(&self->capture[0], CPU(1), MS, self->counters);
	EXPECT_EQ(ENOSPC, select_cycles(self->capture[1].fd, ALL_CPUS, MS, 1));
	await_samples(&self->capture[0], 1, 5);
	finish(&self->capture[0], 1, self->stream);
	EXPECT_STREQ("[]", reasons(self->stream));

	/* Stopping keeps the counters; closing frees them. */
	EXPECT_EQ(ENOSPC, select_cycles(self->capture[1].fd, ALL_CPUS, MS, 1));
	capture_close(&self->capture[0]);
	EXPECT_EQ(0, select_cycles(self->capture[1].fd, ALL_CPUS, MS, self->counters));
}

struct retrier {
	int fd;
	unsigned int events;
	bool done;
};

static void *retry_selection(void *data)
{
	struct retrier *retrier = data;

	run_on(1);
	for (int i = 0; i < 100; i++)
		REQUIRE(select_cycles(retrier->fd, CPU(2), MS, retrier->events) == ENOSPC);
	__atomic_store_n(&retrier->done, true, __ATOMIC_RELEASE);
	return NULL;
}

TEST_F(sharing, counters_cannot_be_taken_while_their_owner_tries_a_selection)
{
	struct retrier retrier = { .fd = self->capture[0].fd, .events = self->counters };
	int rival = open_device(), granted = 0;
	pthread_t thread;

	ASSERT_EQ(0, select_cycles(retrier.fd, CPU(2), MS, self->counters - 1));
	ASSERT_EQ(0, select_cycles(self->capture[1].fd, CPU(2), MS, 1));
	run_on(0);
	ASSERT_EQ(0, pthread_create(&thread, NULL, retry_selection, &retrier));
	while (!__atomic_load_n(&retrier.done, __ATOMIC_ACQUIRE))
		granted += !select_cycles(rival, CPU(2), MS, 1);
	pthread_join(thread, NULL);
	EXPECT_EQ(0, granted);
}

TEST_F(sharing, killed_process_frees_its_counters)
{
	int ready[2];
	pid_t child;
	char byte;

	ASSERT_EQ(0, pipe(ready));
	child = fork();
	ASSERT_LE(0, child);
	if (!child) {
		struct capture capture;

		capture_open(&capture, ALL_CPUS, SMALL_RING, 1);
		capture_cycles(&capture, ALL_CPUS, 200 * US, self->counters);
		REQUIRE(write(ready[1], "", 1) == 1);
		while (readable(&capture, -1))
			for (int cpu = 0; cpu < MAX_CPUS; cpu++)
				ring_set_tail(&capture.ring[cpu], ring_head(&capture.ring[cpu]));
		_exit(1);
	}
	close(ready[1]);
	ASSERT_EQ(1, read(ready[0], &byte, 1));
	EXPECT_EQ(ENOSPC, select_cycles(self->capture[0].fd, ALL_CPUS, MS, 1));

	ASSERT_EQ(0, kill(child, SIGKILL));
	ASSERT_EQ(child, waitpid(child, NULL, 0));
	EXPECT_EQ(0, select_cycles(self->capture[0].fd, ALL_CPUS, MS, self->counters));
}

TEST_F(sharing, perf_counts_beside_a_capture)
{
	__u64 count = 0;
	int perf;

	capture_cycles(self->capture, CPU(1), MS, self->counters - 1);
	perf = open_rival_event(1);
	ASSERT_EQ(0, ioctl(perf, PERF_EVENT_IOC_ENABLE, 0));
	await_samples(self->capture, 1, 5);
	finish(self->capture, 1, self->stream);

	EXPECT_STREQ("[]", reasons(self->stream));
	EXPECT_EQ(sizeof(count), read(perf, &count, sizeof(count)));
	EXPECT_LE(MS, count);
}

TEST_F(sharing, event_evicted_by_perf_is_reported_as_not_counted)
{
	/* Being older, it outranks the capture's events. */
	int perf = open_rival_event(1);
	__u64 all = (1ULL << self->counters) - 1;

	capture_cycles(self->capture, CPU(1), MS, self->counters);
	await_samples(self->capture, 1, 5);
	ASSERT_EQ(0, ioctl(perf, PERF_EVENT_IOC_ENABLE, 0));
	await_samples(self->capture, 1, 5);
	finish(self->capture, 1, self->stream);

	ASSERT_STREQ("[c]", reasons(self->stream));
	EXPECT_EQ(all, self->stream->states[0].counted);
	EXPECT_EQ(all >> 1, self->stream->states[1].counted);
	EXPECT_EQ(all >> 1, self->stream->last_named);
}

TEST_HARNESS_MAIN
