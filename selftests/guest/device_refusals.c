// SPDX-License-Identifier: GPL-2.0-only
/* RINGS, START, STOP and STATS: each case spoils one input of a good request. */
#include "raw_device.h"

#include <sys/sysinfo.h>

FIXTURE(rings) {
	int fd;
	struct pmupipe_ioc_rings request;
	__u64 cpus;
};

FIXTURE_SETUP(rings)
{
	self->fd = open_device();
	self->cpus = CPU(0);
	self->request.size = sizeof(self->request);
	self->request.cpus = cpu_set_of(&self->cpus);
	self->request.ring_bytes = 1 << 16;
}

FIXTURE_TEARDOWN(rings)
{
	close(self->fd);
}

/* A refusal must leave the capture able to get its rings. */
static int refusal(int fd, struct pmupipe_ioc_rings *request)
{
	struct pmupipe_ioc_rings good = { .size = sizeof(good), .ring_bytes = SMALL_RING };
	int err = call(fd, PMUPIPE_IOC_RINGS, request);

	REQUIRE(!err || !call(fd, PMUPIPE_IOC_RINGS, &good));
	return err;
}

TEST_F(rings, refuse_flags)
{
	self->request.flags = 1U << 31;
	EXPECT_EQ(EOPNOTSUPP, refusal(self->fd, &self->request));
}

TEST_F(rings, refuse_no_size)
{
	self->request.ring_bytes = 0;
	EXPECT_EQ(ERANGE, refusal(self->fd, &self->request));
}

TEST_F(rings, refuse_a_small_size)
{
	self->request.ring_bytes = PMUPIPE_RING_MIN_BYTES / 2;
	EXPECT_EQ(ERANGE, refusal(self->fd, &self->request));
}

TEST_F(rings, refuse_a_large_size)
{
	self->request.ring_bytes = PMUPIPE_RING_MAX_BYTES * 2;
	EXPECT_EQ(ERANGE, refusal(self->fd, &self->request));
}

TEST_F(rings, refuse_a_size_not_a_power_of_two)
{
	self->request.ring_bytes *= 3;
	EXPECT_EQ(ERANGE, refusal(self->fd, &self->request));
}

TEST_F(rings, refuse_a_watermark_past_half)
{
	self->request.watermark_bytes = self->request.ring_bytes / 2 + 1;
	EXPECT_EQ(ERANGE, refusal(self->fd, &self->request));
}

TEST_F(rings, refuse_a_reserved_field)
{
	self->request.cpus.reserved = 1;
	EXPECT_EQ(EINVAL, refusal(self->fd, &self->request));
}

TEST_F(rings, refuse_an_empty_cpu_set)
{
	self->cpus = 0;
	EXPECT_EQ(EINVAL, refusal(self->fd, &self->request));
}

TEST_F(rings, refuse_an_impossible_cpu)
{
	self->cpus |= CPU(NO_SUCH_CPU);
	EXPECT_EQ(ENXIO, refusal(self->fd, &self->request));
}

TEST_F(rings, refuse_a_cpu_past_the_kernels_own_masks)
{
	__u8 bits[4096] = { [0] = 1, [4095] = 1 };

	self->request.cpus.bits = (uintptr_t)bits;
	self->request.cpus.bytes = sizeof(bits);
	EXPECT_EQ(ENXIO, refusal(self->fd, &self->request));
}

TEST_F(rings, refuse_a_huge_bitmap)
{
	self->request.cpus.bytes = UINT32_MAX;
	EXPECT_EQ(ERANGE, refusal(self->fd, &self->request));
}

TEST_F(rings, refuse_an_unreadable_bitmap)
{
	self->request.cpus.bits = 0;
	EXPECT_EQ(EFAULT, refusal(self->fd, &self->request));
}

TEST_F(rings, accept_a_long_bitmap)
{
	__u8 bits[4096] = { [0] = 1 };

	self->request.cpus.bits = (uintptr_t)bits;
	self->request.cpus.bytes = sizeof(bits);
	EXPECT_EQ(0, call(self->fd, PMUPIPE_IOC_RINGS, &self->request));
}

TEST_F(rings, refuse_a_second_set)
{
	ASSERT_EQ(0, call(self->fd, PMUPIPE_IOC_RINGS, &self->request));
	EXPECT_EQ(EEXIST, call(self->fd, PMUPIPE_IOC_RINGS, &self->request));
}

TEST_F(rings, refuse_more_than_a_quarter_of_the_memory)
{
	struct sysinfo memory;
	__u64 taken = 0;
	int fd, err;

	ASSERT_EQ(0, sysinfo(&memory));
	self->request.ring_bytes = PMUPIPE_RING_MAX_BYTES;
	for (;;) {
		fd = open_device();
		err = call(fd, PMUPIPE_IOC_RINGS, &self->request);
		if (err)
			break;
		taken += PMUPIPE_RING_MAX_BYTES;
		ASSERT_LE(taken, memory.totalram * memory.mem_unit / 4);
	}
	EXPECT_EQ(ENOMEM, err);
	EXPECT_NE(0, taken);

	/* What was refused is not held against the next request. */
	self->request.ring_bytes = SMALL_RING;
	self->request.watermark_bytes = 0;
	EXPECT_EQ(0, call(fd, PMUPIPE_IOC_RINGS, &self->request));
}

TEST_F(rings, are_needed_to_start)
{
	EXPECT_EQ(ENXIO, control(self->fd, PMUPIPE_IOC_START));
}

TEST_F(rings, are_needed_on_every_selected_cpu_to_start)
{
	ASSERT_EQ(0, call(self->fd, PMUPIPE_IOC_RINGS, &self->request));
	ASSERT_EQ(0, select_cycles(self->fd, CPU(0) | CPU(2), MS, 1));
	EXPECT_EQ(ENXIO, control(self->fd, PMUPIPE_IOC_START));
}

TEST_F(rings, are_needed_for_statistics)
{
	struct pmupipe_ioc_stats stats = { .size = sizeof(stats) };

	EXPECT_EQ(ENXIO, call(self->fd, PMUPIPE_IOC_STATS, &stats));
	ASSERT_EQ(0, call(self->fd, PMUPIPE_IOC_RINGS, &self->request));
	EXPECT_EQ(0, call(self->fd, PMUPIPE_IOC_STATS, &stats));
	stats.cpu = 1;
	EXPECT_EQ(ENXIO, call(self->fd, PMUPIPE_IOC_STATS, &stats));
	stats.cpu = UINT32_MAX;
	EXPECT_EQ(ENXIO, call(self->fd, PMUPIPE_IOC_STATS, &stats));
}

TEST(start_and_stop_refuse_flags)
{
	struct pmupipe_ioc_control request = { .size = sizeof(request), .flags = 1 };
	struct capture capture;

	capture_open(&capture, CPU(0), SMALL_RING, 0);
	EXPECT_EQ(EOPNOTSUPP, call(capture.fd, PMUPIPE_IOC_START, &request));
	EXPECT_EQ(EOPNOTSUPP, call(capture.fd, PMUPIPE_IOC_STOP, &request));
}

TEST_HARNESS_MAIN
