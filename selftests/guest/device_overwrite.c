// SPDX-License-Identifier: GPL-2.0-only
/* Rings that overwrite: what a copy holds, and what the alarm keeps. */
#include "raw_device.h"

#include <signal.h>
#include <sys/prctl.h>

#include "device/flight.h"

#define RING_BYTES	PMUPIPE_OVERWRITE_MIN_BYTES

FIXTURE(overwriting) {
	struct pmupipe_device *device;
	uint8_t *room;
};

FIXTURE_SETUP(overwriting)
{
	const struct pmupipe_map_options rings = { sizeof(rings), .ring_bytes = RING_BYTES };
	const struct pmupipe_selection selection = {
		sizeof(selection), "cycles,r11,r23,r24", .period_ns = 10 * MS,
	};

	self->room = mmap(NULL, RING_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);
	ASSERT_EQ(0, pmupipe_device_open(&self->device));
	ASSERT_EQ(0, pmupipe_device_map_overwriting(self->device, &rings));
	ASSERT_EQ(0, pmupipe_device_select(self->device, &selection));
	ASSERT_EQ(0, pmupipe_device_record_switches(self->device, true));
	ASSERT_EQ(0, pmupipe_device_start(self->device));
	run_on(0);
}

FIXTURE_TEARDOWN(overwriting)
{
	pmupipe_device_close(self->device);
}

static __u64 head_of(const struct pmupipe_device *device)
{
	return __atomic_load_n(&device->rings[0].producer->head, __ATOMIC_ACQUIRE);
}

/* Renames are the quickest way to fill CPU 0's ring, and need no tick. */
static void write_at_least(const struct pmupipe_device *device, __u64 bytes)
{
	for (__u64 end = head_of(device) + bytes; head_of(device) < end;)
		prctl(PR_SET_NAME, "writer");
}

/* It needs nothing from before, and nothing in it is torn. Returns its first timestamp. */
static __u64 check_copy(struct pmupipe_reader packets)
{
	struct pmupipe_ring_decoder decoder = {};
	__u64 first_ns = 0, last_ns = 0;
	struct pmupipe_ring_item item;
	bool knows_us = false;

	while (pmupipe_get_packet(&packets, &item.packet)) {
		pmupipe_ring_decode(&decoder, &item);
		REQUIRE(item.kind > PMUPIPE_RING_MALFORMED && item.sample.timestamp_ns >= last_ns);
		REQUIRE(first_ns ||
			(item.kind == PMUPIPE_RING_STATE && item.why == PMUPIPE_STATE_MARK));
		last_ns = item.sample.timestamp_ns;
		first_ns = first_ns ?: last_ns;
		knows_us |= item.kind == PMUPIPE_RING_TASK && item.task.tid == (__u32)gettid();
		if (item.kind == PMUPIPE_RING_SWITCH && item.tid == (__u32)gettid())
			REQUIRE(knows_us);
	}
	REQUIRE(first_ns && !pmupipe_left(&packets));
	return first_ns;
}

TEST_F(overwriting, keeps_the_latest_and_loses_nothing_new)
{
	struct pmupipe_stats stats = { sizeof(stats) };

	write_at_least(self->device, RING_BYTES);
	for (unsigned int i = 0; i < 20; i++) {
		struct pmupipe_reader copy;

		write_at_least(self->device, RING_BYTES / 7);
		copy = pmupipe_ring_copy(self->device, self->device->rings, self->room);
		EXPECT_LT(RING_BYTES * 13 / 16, copy.size);
		check_copy(copy);
	}
	EXPECT_EQ(0, pmupipe_device_wait(self->device, 0));
	ASSERT_EQ(0, pmupipe_device_stop(self->device));
	ASSERT_EQ(0, pmupipe_device_stats(self->device, 0, &stats));
	EXPECT_EQ(0, stats.lost);
	EXPECT_EQ(stats.due, stats.samples + stats.missed);
}

static const struct pmupipe_device *overtaken;
static void *faulting_room;
static __u64 overtaking_bytes;

static void overtake(int signal)
{
	write_at_least(overtaken, overtaking_bytes);
	mprotect(faulting_room, RING_BYTES, PROT_READ | PROT_WRITE);
}

/* The copy's first store faults, and the ring moves on before the rest is read. */
TEST_F(overwriting, a_reader_that_is_overtaken_gets_nothing_torn)
{
	overtaken = self->device;
	faulting_room = self->room;
	sigaction(SIGSEGV, &(struct sigaction) { .sa_handler = overtake }, NULL);
	write_at_least(self->device, 2 * RING_BYTES);
	for (unsigned int fifths = 1; fifths < 8; fifths++) {
		overtaking_bytes = RING_BYTES / 5 * fifths;
		mprotect(self->room, RING_BYTES, PROT_NONE);
		check_copy(pmupipe_ring_copy(self->device, self->device->rings, self->room));
	}
}

TEST_F(overwriting, a_raised_alarm_keeps_the_history_until_it_is_disarmed)
{
	struct pmupipe_ioc_alarm alarm = { .action = PMUPIPE_ALARM_ARM };
	struct pmupipe_device *device = self->device;
	struct pmupipe_stats stats = { sizeof(stats) };
	__u64 from_ns;

	write_at_least(device, 2 * RING_BYTES);
	from_ns = raw_ns();
	write_at_least(device, RING_BYTES / 4);
	alarm.history_ns = raw_ns() - from_ns;
	ASSERT_EQ(0, pmupipe_device_alarm(device, &alarm));
	alarm.action = PMUPIPE_ALARM_RAISE;
	alarm.timestamp_ns = from_ns + alarm.history_ns;
	ASSERT_EQ(0, pmupipe_device_alarm(device, &alarm));
	EXPECT_EQ(PMUPIPE_BY_REQUEST, alarm.out_trigger);

	while (!pmupipe_device_stats(device, 0, &stats) && !stats.lost)
		prctl(PR_SET_NAME, "writer");
	EXPECT_GE(from_ns, check_copy(pmupipe_ring_copy(device, device->rings, self->room)));

	alarm.action = PMUPIPE_ALARM_DISARM;
	ASSERT_EQ(0, pmupipe_device_alarm(device, &alarm));
	write_at_least(device, RING_BYTES);
	EXPECT_LT(from_ns, check_copy(pmupipe_ring_copy(device, device->rings, self->room)));
}

TEST(a_small_ring_cannot_overwrite)
{
	struct pmupipe_ioc_rings rings = {
		sizeof(rings), PMUPIPE_RINGS_OVERWRITE, .ring_bytes = RING_BYTES / 2,
	};

	EXPECT_EQ(ERANGE, call(open_device(), PMUPIPE_IOC_RINGS, &rings));
}

TEST_HARNESS_MAIN
