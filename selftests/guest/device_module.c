// SPDX-License-Identifier: GPL-2.0-only
/* Who may open the device, and unloading the module. */
#include "raw_counts.h"

#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define NOBODY		65534
#define HOTPLUG_STATES	"/sys/devices/system/cpu/hotplug/states"

static int load(void)
{
	static char *const command[] = { "modprobe", "pmupipe", NULL };
	pid_t child;
	int status;

	REQUIRE(!posix_spawnp(&child, command[0], NULL, NULL, command, environ));
	REQUIRE(waitpid(child, &status, 0) == child);
	return status;
}

static int unload(void)
{
	return syscall(SYS_delete_module, "pmupipe", O_NONBLOCK) ? errno : 0;
}

FIXTURE(module) {
	struct capture capture;
};

FIXTURE_SETUP(module)
{
	capture_open(&self->capture, ALL_CPUS, LARGE_RING, 0);
	capture_cycles(&self->capture, ALL_CPUS, 10 * MS, nr_counters(self->capture.fd));
}

/* In the parent, so that it also follows a case that has aborted. */
FIXTURE_TEARDOWN_PARENT(module)
{
	if (access(DEVICE, F_OK))
		EXPECT_EQ(0, load());
}

static unsigned int lines_with(const char *path, const char *one, const char *other)
{
	FILE *file = fopen(path, "r");
	unsigned int count = 0;
	char line[512];

	REQUIRE(file);
	while (fgets(line, sizeof(line), file))
		count += strstr(line, one) && strstr(line, other);
	fclose(file);
	return count;
}

static unsigned int nr_timers(void)
{
	return lines_with("/proc/timer_list", "pmupipe_tick", "");
}

static unsigned int nr_ring_mappings(void)
{
	return lines_with("/proc/vmallocinfo", "[pmupipe]", " vmap");
}

static __u64 free_bytes(void)
{
	return (__u64)sysconf(_SC_AVPHYS_PAGES) * getpagesize();
}

TEST_F(module, cannot_be_unloaded_while_a_file_is_open)
{
	capture_unmap(&self->capture);
	EXPECT_EQ(EWOULDBLOCK, unload());
	close(self->capture.fd);
	EXPECT_EQ(0, unload());
}

TEST_F(module, cannot_be_unloaded_while_only_a_mapping_is_left)
{
	close(self->capture.fd);
	EXPECT_EQ(EWOULDBLOCK, unload());
	capture_unmap(&self->capture);
	EXPECT_EQ(0, unload());
}

TEST_F(module, a_counts_descriptor_outlives_a_killed_recorder_and_holds_only_the_module)
{
	int fd = open_counts(self->capture.fd), device = open_device();
	struct reading reading = read_counts(fd);
	pid_t recorder = fork();

	ASSERT_LE(0, recorder);
	if (!recorder)
		_exit(pause());
	capture_close(&self->capture);
	EXPECT_EQ(reading.epoch, read_counts(fd).epoch);

	kill(recorder, SIGKILL);
	waitpid(recorder, NULL, 0);
	EXPECT_EQ(ESHUTDOWN, try_counts(fd, &reading));
	EXPECT_EQ(0, nr_timers());
	EXPECT_EQ(0, nr_ring_mappings());
	EXPECT_EQ(0, select_cycles(device, ALL_CPUS, MS, nr_counters(device)));
	close(device);

	EXPECT_EQ(EWOULDBLOCK, unload());
	close(fd);
	EXPECT_EQ(0, unload());
}

TEST_F(module, can_be_unloaded_straight_after_recording_switches)
{
	capture_stop(&self->capture);
	ASSERT_EQ(0, record_switches(self->capture.fd, PMUPIPE_SWITCHES_ON));
	capture_start(&self->capture);
	await_samples(&self->capture, 0, 2);
	capture_close(&self->capture);
	ASSERT_EQ(0, unload());
	/* A probe that was left behind would now be called, on a switch, a fork or an exec. */
	EXPECT_EQ(0, load());
}

TEST_F(module, closing_leaves_no_timer_and_no_ring)
{
	AWAIT(nr_timers());
	EXPECT_EQ(MAX_CPUS, nr_ring_mappings());
	capture_close(&self->capture);
	EXPECT_EQ(0, nr_timers());
	EXPECT_EQ(0, nr_ring_mappings());
}

TEST_F(module, closing_returns_the_memory)
{
	const __u32 ring_bytes = 32 << 20;
	__u64 before;

	capture_close(&self->capture);
	before = free_bytes();
	for (int i = 0; i < 8; i++) {
		capture_open(&self->capture, CPU(0), ring_bytes, 0);
		capture_close(&self->capture);
	}
	/* Pages on the allocator's per-CPU lists do not count as free. */
	EXPECT_LE(before - 4 * ring_bytes, free_bytes());
}

TEST_F(module, unloading_leaves_nothing_behind)
{
	int fd;

	EXPECT_LE(1, lines_with(HOTPLUG_STATES, "pmupipe", ""));
	capture_close(&self->capture);
	ASSERT_EQ(0, unload());
	EXPECT_NE(0, access(DEVICE, F_OK));
	EXPECT_EQ(0, lines_with(HOTPLUG_STATES, "pmupipe", ""));
	/* A callback that was left behind would crash here. */
	set_online(1, false);
	set_online(1, true);

	ASSERT_EQ(0, load());
	fd = open_device();
	EXPECT_EQ(0, select_cycles(fd, ALL_CPUS, MS, nr_counters(fd)));
}

TEST(device_is_for_root_alone)
{
	struct stat node;

	ASSERT_EQ(0, stat(DEVICE, &node));
	EXPECT_EQ(S_IFCHR | 0600, node.st_mode);
	EXPECT_EQ(0, node.st_uid);

	ASSERT_EQ(0, setuid(NOBODY));
	EXPECT_EQ(EACCES, open(DEVICE, O_RDONLY) < 0 ? errno : 0);
}

/* An administrator grants access through the node's permissions alone. */
TEST(open_file_needs_no_privilege)
{
	struct capture capture;

	capture_open(&capture, CPU(0), SMALL_RING, 0);
	ASSERT_EQ(0, setuid(NOBODY));
	ASSERT_EQ(0, select_cycles(capture.fd, CPU(0), MS, 1));
	capture_start(&capture);
	await_samples(&capture, 0, 5);
}

TEST_HARNESS_MAIN
