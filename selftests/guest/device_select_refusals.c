// SPDX-License-Identifier: GPL-2.0-only
/* SELECT and SELECTION: each case spoils one input of a good request. */
#include "raw_device.h"

#include <stddef.h>

/* A started capture with rings on two CPUs, and two events on the first. */
FIXTURE(running) {
	struct capture capture;
	struct selection selection;
};

FIXTURE_SETUP(running)
{
	capture_open(&self->capture, CPU(0) | CPU(1), SMALL_RING, 0);
	capture_cycles(&self->capture, CPU(0), SECOND, 2);
	selection_init(&self->selection, CPU(0), MS, 2);
}

FIXTURE_TEARDOWN(running)
{
	capture_close(&self->capture);
}

/* A refusal must leave the selection in force. */
static int refusal(const struct capture *capture, unsigned long command,
		   struct selection *selection)
{
	struct pmupipe_ioc_selection in_force = { .size = sizeof(in_force) };
	int err = call(capture->fd, command, &selection->request);

	REQUIRE(!call(capture->fd, PMUPIPE_IOC_SELECTION, &in_force));
	REQUIRE(!err || (in_force.out_generation == 1 && in_force.period_ns == SECOND));
	return err;
}

TEST_F(running, select_refuses_flags)
{
	self->selection.request.flags = 1U << 31;
	EXPECT_EQ(EOPNOTSUPP, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, select_refuses_a_short_period)
{
	self->selection.request.period_ns = PMUPIPE_PERIOD_MIN_NS - 1;
	EXPECT_EQ(ERANGE, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, select_refuses_a_long_period)
{
	self->selection.request.period_ns = PMUPIPE_PERIOD_MAX_NS + 1;
	EXPECT_EQ(ERANGE, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, select_refuses_too_many_events)
{
	self->selection.request.nr_events = PMUPIPE_MAX_EVENTS + 1;
	EXPECT_EQ(ERANGE, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, select_refuses_more_events_than_counters)
{
	self->selection.request.nr_events = PMUPIPE_MAX_EVENTS;
	EXPECT_EQ(ENOSPC, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, select_refuses_unreadable_events)
{
	self->selection.request.events = 0;
	EXPECT_EQ(EFAULT, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, select_refuses_a_reserved_field)
{
	self->selection.request.cpus.reserved = 1;
	EXPECT_EQ(EINVAL, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, select_refuses_an_empty_cpu_set)
{
	self->selection.cpus = 0;
	EXPECT_EQ(EINVAL, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, select_refuses_an_impossible_cpu)
{
	self->selection.cpus |= CPU(NO_SUCH_CPU);
	EXPECT_EQ(ENXIO, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, select_refuses_a_cpu_without_a_ring)
{
	self->selection.cpus |= CPU(2);
	EXPECT_EQ(ENXIO, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, select_refuses_a_huge_bitmap)
{
	self->selection.request.cpus.bytes = UINT32_MAX;
	EXPECT_EQ(ERANGE, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, select_refuses_an_unreadable_bitmap)
{
	self->selection.request.cpus.bits = 0;
	EXPECT_EQ(EFAULT, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, select_refuses_a_short_event)
{
	self->selection.events[1].size = offsetof(struct pmupipe_ioc_event, group) - 1;
	EXPECT_EQ(EINVAL, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, select_refuses_a_longer_event_that_uses_the_rest)
{
	self->selection.events[1].size += 4;
	EXPECT_EQ(E2BIG, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, select_refuses_an_unknown_event_flag)
{
	self->selection.events[1].flags = 1U << 31;
	EXPECT_EQ(EOPNOTSUPP, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, select_refuses_excluding_everything)
{
	self->selection.events[1].flags = PMUPIPE_EVENT_EXCLUDE_USER | PMUPIPE_EVENT_EXCLUDE_KERNEL;
	EXPECT_EQ(EINVAL, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, select_refuses_a_wide_code)
{
	self->selection.events[1].code = 0x10000 | CYCLES;
	EXPECT_EQ(ERANGE, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, select_refuses_a_uid_past_16_bits)
{
	self->selection.events[1].uid = 0x10000 - nr_cpus() + 1;
	EXPECT_EQ(ERANGE, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, select_refuses_a_uid_that_would_wrap)
{
	self->selection.events[1].uid = UINT32_MAX;
	EXPECT_EQ(ERANGE, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, select_refuses_overlapping_uids)
{
	self->selection.events[1].uid = EVENT_UID(0) + nr_cpus() - 1;
	EXPECT_EQ(EEXIST, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, select_refuses_uids_overlapping_from_below)
{
	self->selection.events[1].uid = EVENT_UID(0) - nr_cpus() + 1;
	EXPECT_EQ(EEXIST, refusal(&self->capture, PMUPIPE_IOC_SELECT, &self->selection));
}

TEST_F(running, selection_refuses_flags)
{
	self->selection.request.flags = 1U << 31;
	EXPECT_EQ(EOPNOTSUPP, refusal(&self->capture, PMUPIPE_IOC_SELECTION, &self->selection));
}

TEST_F(running, selection_refuses_too_little_room)
{
	self->selection.request.nr_events = 1;
	EXPECT_EQ(ERANGE, refusal(&self->capture, PMUPIPE_IOC_SELECTION, &self->selection));
}

TEST_F(running, selection_refuses_a_short_event)
{
	self->selection.events[1].size = offsetof(struct pmupipe_ioc_event, group) - 1;
	EXPECT_EQ(EINVAL, refusal(&self->capture, PMUPIPE_IOC_SELECTION, &self->selection));
}

TEST_F(running, selection_refuses_unwritable_events)
{
	self->selection.request.events = 0;
	EXPECT_EQ(EFAULT, refusal(&self->capture, PMUPIPE_IOC_SELECTION, &self->selection));
}

TEST_F(running, selection_refuses_a_reserved_field)
{
	self->selection.request.cpus.reserved = 1;
	EXPECT_EQ(EINVAL, refusal(&self->capture, PMUPIPE_IOC_SELECTION, &self->selection));
}

TEST_F(running, selection_refuses_an_unwritable_bitmap)
{
	self->selection.request.cpus.bits = 0;
	EXPECT_EQ(EFAULT, refusal(&self->capture, PMUPIPE_IOC_SELECTION, &self->selection));
}

TEST_F(running, the_unspoiled_request_is_accepted)
{
	EXPECT_EQ(0, call(self->capture.fd, PMUPIPE_IOC_SELECT, &self->selection.request));
	EXPECT_EQ(0, call(self->capture.fd, PMUPIPE_IOC_SELECTION, &self->selection.request));
}

TEST_F(running, select_accepts_values_at_their_limits)
{
	struct selection *s = &self->selection;

	s->request.period_ns = PMUPIPE_PERIOD_MAX_NS;
	s->events[0].uid = 0x10000 - 2 * nr_cpus();
	s->events[1].uid = 0x10000 - nr_cpus();
	s->events[1].code = 0xffff;
	EXPECT_EQ(0, call(self->capture.fd, PMUPIPE_IOC_SELECT, &s->request));
}

TEST_F(running, events_may_be_longer_if_the_rest_is_zero)
{
	struct {
		struct pmupipe_ioc_event known;
		__u64 rest;
	} events[2] = {};

	for (int i = 0; i < 2; i++) {
		events[i].known = self->selection.events[i];
		events[i].known.size = sizeof(events[i]);
	}
	self->selection.request.events = (uintptr_t)events;
	ASSERT_EQ(0, call(self->capture.fd, PMUPIPE_IOC_SELECT, &self->selection.request));

	events[1].known.uid = 0;
	ASSERT_EQ(0, call(self->capture.fd, PMUPIPE_IOC_SELECTION, &self->selection.request));
	EXPECT_EQ(sizeof(events[1]), events[1].known.size);
	EXPECT_EQ(EVENT_UID(1), events[1].known.uid);
}

TEST_HARNESS_MAIN
