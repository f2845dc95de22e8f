// SPDX-License-Identifier: GPL-2.0-only
/* What may be mapped, and how. */
#include "raw_device.h"

#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#define READ_WRITE	(PROT_READ | PROT_WRITE)

FIXTURE(mapping) {
	struct capture capture;
	const struct pmupipe_ioc_rings *layout;
	struct ring *ring;
	size_t page;
};

FIXTURE_SETUP(mapping)
{
	capture_open(&self->capture, CPU(1) | CPU(3), SMALL_RING, 0);
	self->layout = &self->capture.layout;
	self->ring = &self->capture.ring[1];
	self->page = getpagesize();
}

FIXTURE_TEARDOWN(mapping)
{
	capture_close(&self->capture);
}

static int error_of(const void *address)
{
	return address == MAP_FAILED ? errno : 0;
}

static int try_map(const struct capture *capture, __u64 offset, size_t bytes, int protection)
{
	return error_of(map_part(capture, 1, offset, bytes, protection));
}

static int try_protect(const void *address, int protection)
{
	return mprotect((void *)address, getpagesize(), protection) ? errno : 0;
}

TEST_F(mapping, reply_gives_the_sizes_in_force)
{
	EXPECT_EQ(self->page < SMALL_RING ? SMALL_RING : self->page, self->layout->ring_bytes);
	EXPECT_EQ(self->layout->ring_bytes / 2, self->layout->watermark_bytes);
}

TEST_F(mapping, new_ring_is_all_zeros)
{
	EXPECT_EQ(0, ring_head(self->ring));
	EXPECT_EQ(0, self->ring->consumer->tail);
	for (size_t i = 0; i < self->layout->ring_bytes; i++)
		ASSERT_EQ(0, self->ring->data[i]);
}

TEST_F(mapping, data_appears_twice_and_only_in_its_own_ring)
{
	capture_cycles(&self->capture, CPU(1), MS, 1);
	capture_stop(&self->capture);

	ASSERT_NE(0, ring_head(self->ring));
	EXPECT_NE(0, *(const __u32 *)self->ring->data);
	EXPECT_EQ(0, memcmp(self->ring->data, self->ring->data + self->layout->ring_bytes,
			    self->layout->ring_bytes));
	EXPECT_EQ(0, ring_head(&self->capture.ring[3]));
}

TEST_F(mapping, whole_ring_maps_read_only_in_one_call)
{
	const char *all = map_part(&self->capture, 1, 0, self->layout->out_map_stride, PROT_READ);

	ASSERT_NE(MAP_FAILED, all);
	ring_set_tail(self->ring, 42);
	EXPECT_EQ(42, *(const __u64 *)(all + self->layout->out_consumer_offset));
	EXPECT_EQ(EACCES, try_protect(all, READ_WRITE));
}

TEST_F(mapping, only_the_consumer_page_maps_writable)
{
	const struct pmupipe_ioc_rings *layout = self->layout;
	const struct capture *capture = &self->capture;

	EXPECT_EQ(EPERM, try_map(capture, layout->out_producer_offset, self->page, READ_WRITE));
	EXPECT_EQ(EPERM, try_map(capture, layout->out_data_offset, self->page, READ_WRITE));
	EXPECT_EQ(EPERM, try_map(capture, layout->out_consumer_offset, 2 * self->page, READ_WRITE));
}

TEST_F(mapping, read_only_parts_cannot_be_made_writable)
{
	EXPECT_EQ(EACCES, try_protect(self->ring->producer, READ_WRITE));
	EXPECT_EQ(EACCES, try_protect(self->ring->data, READ_WRITE));
}

TEST_F(mapping, nothing_is_executable)
{
	EXPECT_EQ(EPERM, try_map(&self->capture, self->layout->out_data_offset, self->page,
				 PROT_READ | PROT_EXEC));
	EXPECT_EQ(EACCES, try_protect(self->ring->consumer, PROT_READ | PROT_EXEC));
}

TEST_F(mapping, private_is_refused)
{
	EXPECT_EQ(EINVAL, error_of(mmap(NULL, self->page, PROT_READ, MAP_PRIVATE, self->capture.fd,
					self->layout->out_map_stride)));
}

TEST_F(mapping, past_the_end_of_a_ring_is_refused)
{
	EXPECT_EQ(EINVAL, try_map(&self->capture, self->layout->out_data_offset,
				  2 * self->layout->ring_bytes + self->page, PROT_READ));
}

TEST_F(mapping, cannot_grow)
{
	EXPECT_EQ(EFAULT, error_of(mremap(self->ring->consumer, self->page, 2 * self->page,
					  MREMAP_MAYMOVE)));
}

TEST_F(mapping, cpu_without_a_ring_is_refused)
{
	EXPECT_EQ(ENXIO, error_of(map_part(&self->capture, 2, 0, self->page, PROT_READ)));
	/* CPU 1, if the number were cut to 32 bits. */
	EXPECT_EQ(ENXIO, try_map(&self->capture, self->layout->out_map_stride << 32, self->page,
				 PROT_READ));
}

TEST_F(mapping, is_not_inherited)
{
	pid_t child = fork();
	int status;

	ASSERT_LE(0, child);
	if (!child)
		_exit(try_protect(self->ring->data, PROT_READ));
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(W_EXITCODE(ENOMEM, 0), status);
}

TEST_F(mapping, keeps_the_capture_running_after_close)
{
	__u64 head;

	capture_cycles(&self->capture, CPU(1), 10 * MS, 1);
	close(self->capture.fd);
	self->capture.fd = -1;
	head = ring_head(self->ring);
	ring_set_tail(self->ring, head);
	AWAIT(ring_head(self->ring) > head);
}

TEST(mapping_before_the_rings_exist_is_refused)
{
	EXPECT_EQ(ENXIO, error_of(mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED,
				       open_device(), 0)));
}

TEST(rings_are_charged_to_a_cgroup_and_still_map)
{
	struct capture capture;
	struct utsname kernel;

	ASSERT_EQ(0, unshare(CLONE_NEWNS));
	ASSERT_EQ(0, mount(NULL, "/sys", NULL, MS_REC | MS_PRIVATE, NULL));
	ASSERT_EQ(0, mount("cgroup2", "/sys/fs", "cgroup2", 0, NULL));
	ASSERT_EQ(0, chdir("/sys/fs"));
	write_file("cgroup.subtree_control", "+memory");
	ASSERT_TRUE(!mkdir("pmupipe", 0755) || errno == EEXIST);
	write_file("pmupipe/cgroup.procs", "0");

	capture_open(&capture, CPU(0), LARGE_RING, 0);
	/* 5.10 cannot map what it has charged, so there the module charges nothing. */
	ASSERT_EQ(0, uname(&kernel));
	if (strverscmp(kernel.release, "5.11") > 0)
		EXPECT_LE(LARGE_RING, read_number(AT_FDCWD, "pmupipe/memory.current", "%llu"));

	write_file("cgroup.procs", "0");
	EXPECT_EQ(0, rmdir("pmupipe"));
}

TEST_HARNESS_MAIN
