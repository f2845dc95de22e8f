// SPDX-License-Identifier: GPL-2.0-only
/* Starting, stopping and the account of ticks, on four CPUs. */
#include "raw_stream.h"

FIXTURE(sampling) {
	struct capture capture;
	struct stream stream[MAX_CPUS];
};

FIXTURE_SETUP(sampling)
{
	capture_open(&self->capture, ALL_CPUS, LARGE_RING, 0);
}

FIXTURE_TEARDOWN(sampling)
{
	capture_close(&self->capture);
}

TEST_F(sampling, ticks_of_every_cpu_match_our_own_clock)
{
	__u64 before_start, after_start, before_stop, after_stop;

	ASSERT_EQ(0, select_cycles(self->capture.fd, ALL_CPUS, MS, 4));
	before_start = now_ns() / MS;
	capture_start(&self->capture);
	after_start = now_ns() / MS;
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		await_samples(&self->capture, cpu, 50);
	before_stop = now_ns() / MS;
	capture_stop(&self->capture);
	after_stop = now_ns() / MS;

	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		struct stream *stream = &self->stream[cpu];

		finish(&self->capture, cpu, stream);
		EXPECT_BETWEEN(before_stop - after_start, ticks(stream) - 1,
			       after_stop - before_start);
		EXPECT_STREQ("[]", reasons(stream));
		EXPECT_EQ(0xf, stream->named);
		EXPECT_EQ(0, stream->gaps[PMUPIPE_GAP_LOST]);
	}
}

TEST_HARNESS_MAIN
