// SPDX-License-Identifier: GPL-2.0-only
/* More events than counters: plans, turns and their times. */
#include "raw_counts.h"
#include "rival_event.h"
#include "multiplex_fixture.h"

#include <pthread.h>

#define ALL_EVENTS	((1ULL << NR_EVENTS) - 1)

static void await_turns(struct capture *capture, unsigned int cpu, struct stream *stream,
			__u64 more)
{
	__u64 wanted;

	drain(capture, cpu, stream);
	/* A state ends each turn, and another begins the next. */
	wanted = stream->turn_states + 2 * more;
	AWAIT((drain(capture, cpu, stream), stream->turn_states >= wanted));
}

TEST_F(turns, feature_is_announced_and_groups_are_read_back)
{
	struct pmupipe_ioc_info info = { .size = sizeof(info) };
	struct selection found;

	ASSERT_EQ(0, call(self->capture.fd, PMUPIPE_IOC_INFO, &info));
	EXPECT_TRUE(info.out_features & PMUPIPE_FEATURE_MULTIPLEX);
	self->selection.events[3].group = PMUPIPE_MAX_EVENTS;
	ASSERT_EQ(0, try_selection(&self->capture, &self->selection));
	selection_init(&found, 0, 0, NR_EVENTS);
	ASSERT_EQ(0, call(self->capture.fd, PMUPIPE_IOC_SELECTION, &found.request));
	EXPECT_EQ(0, memcmp(found.events, self->selection.events,
			    NR_EVENTS * sizeof(*found.events)));
}

TEST_F(turns, events_without_the_field_must_all_fit)
{
	__u32 old[NR_EVENTS][4];

	for (unsigned int i = 0; i < NR_EVENTS; i++) {
		memcpy(old[i], &self->selection.events[i], sizeof(old[i]));
		old[i][0] = sizeof(old[i]);
	}
	self->selection.request.events = (uintptr_t)old;
	EXPECT_EQ(ENOSPC, try_selection(&self->capture, &self->selection));
	self->selection.request.nr_events = self->counters;
	EXPECT_EQ(0, try_selection(&self->capture, &self->selection));
}

TEST_F(turns, refusals_leave_the_old_sets_turning)
{
	struct selection bad;

	start_selection(&self->capture, &self->selection);
	select_groups_of(&bad, 1);
	bad.events[0].group = PMUPIPE_MAX_EVENTS + 1;
	EXPECT_EQ(ERANGE, try_selection(&self->capture, &bad));

	select_groups_of(&bad, self->counters + 1);
	EXPECT_EQ(ENOSPC, try_selection(&self->capture, &bad));

	/* Those that always count leave no room for a turn. */
	select_groups_of(&bad, 1);
	for (unsigned int i = 0; i < self->counters; i++)
		bad.events[NR_EVENTS - 1 - i].group = 0;
	EXPECT_EQ(ENOSPC, try_selection(&self->capture, &bad));

	await_turns(&self->capture, 0, self->stream, 4);
	finish(&self->capture, 0, self->stream);
	EXPECT_STREQ("[r[r[]", reasons(self->stream));
	EXPECT_EQ(ALL_EVENTS, self->stream->states[4].counted | self->stream->states[4].waiting);
}

TEST_F(turns, groups_that_fit_take_none)
{
	self->selection.request.nr_events = self->counters;
	start_selection(&self->capture, &self->selection);
	await_samples(&self->capture, 0, 20);
	EXPECT_EQ(1, stats_of(&self->capture, 0).out_nr_sets);
	EXPECT_EQ(0, nr_rotors());
	finish(&self->capture, 0, self->stream);
	EXPECT_EQ(0, self->stream->turn_states);
	EXPECT_EQ(0, self->stream->states[0].waiting);
}

TEST_F(turns, groups_stay_together_and_group_0_never_waits)
{
	const struct stream *stream = self->stream;

	/* Three groups, whose members are not neighbours. */
	for (unsigned int i = 0; i < NR_EVENTS; i++)
		self->selection.events[i].group = i < NR_EVENTS - 1 ? 1 + i % 3 : 0;
	self->selection.events[0].code = lacking_event(self->capture.fd);
	start_selection(&self->capture, &self->selection);
	await_turns(&self->capture, 0, self->stream, 30);
	finish(&self->capture, 0, self->stream);

	EXPECT_STREQ("[]", reasons(stream));
	EXPECT_EQ(ALL_EVENTS - 1, stream->named);
	EXPECT_EQ(0, stream->waiting_ns[0]);
	for (unsigned int i = 1; i < NR_EVENTS - 4; i++) {
		EXPECT_LT(0, stream->waiting_ns[i]);
		EXPECT_EQ(stream->counting_ns[i], stream->counting_ns[i + 3]);
	}
	EXPECT_EQ(stream->states[1].timestamp_ns - stream->states[0].timestamp_ns,
		  stream->counting_ns[NR_EVENTS - 1]);
}

TEST_F(turns, each_cpu_is_planned_from_its_own_free_counters)
{
	int second = open_device();

	ASSERT_EQ(0, select_cycles(self->rival, CPU(1), SECOND, self->counters - 2));
	ASSERT_EQ(0, select_cycles(second, CPU(2), SECOND, self->counters - 1));
	self->selection.request.nr_events = 6;
	start_selection(&self->capture, &self->selection);
	EXPECT_EQ(1, stats_of(&self->capture, 0).out_nr_sets);
	EXPECT_EQ(3, stats_of(&self->capture, 1).out_nr_sets);
	EXPECT_EQ(6, stats_of(&self->capture, 2).out_nr_sets);
	EXPECT_EQ(2, nr_rotors());

	await_turns(&self->capture, 2, self->stream, 12);
	finish(&self->capture, 2, self->stream);
	EXPECT_STREQ("[]", reasons(self->stream));
	EXPECT_EQ(0x3f, self->stream->named);
}

TEST_F(turns, full_ring_prolongs_one_and_loses_no_time)
{
	struct stream *stream = self->stream;
	__u64 time_ns;

	capture_close(&self->capture);
	capture_open(&self->capture, ALL_CPUS, SMALL_RING, 0);
	start_selection(&self->capture, &self->selection);
	await_loss(&self->capture, 0, 200);
	await_turns(&self->capture, 0, stream, 4);
	finish(&self->capture, 0, stream);

	time_ns = last_state(stream)->timestamp_ns - stream->states[0].timestamp_ns;
	for (unsigned int i = 0; i < NR_EVENTS; i++) {
		/* The changes of sets are in neither, and the debug kernel is slow at them. */
		EXPECT_BETWEEN(time_ns * (kernel_is_debug() ? 80 : 99) / 100,
			       stream->counting_ns[i] + stream->waiting_ns[i], time_ns);
		EXPECT_BETWEEN(stream->counting_ns[i] * 98 / 100, stream->totals[i],
			       stream->counting_ns[i] * 102 / 100);
	}
}

TEST_F(turns, lost_event_does_not_wait_and_comes_back)
{
	int perf = open_rival_event(0);
	struct stream *stream = self->stream;
	__u64 before_ns;

	ASSERT_EQ(0, select_cycles(self->rival, CPU(0), SECOND, self->counters - 2));
	self->selection.request.nr_events = 4;
	start_selection(&self->capture, &self->selection);
	await_turns(&self->capture, 0, stream, 4);

	ASSERT_EQ(0, ioctl(perf, PERF_EVENT_IOC_ENABLE, 0));
	await_turns(&self->capture, 0, stream, 4);
	before_ns = stream->counting_ns[1] + stream->waiting_ns[1];
	stream->named = 0;
	await_turns(&self->capture, 0, stream, 8);
	EXPECT_EQ(before_ns, stream->counting_ns[1] + stream->waiting_ns[1]);
	EXPECT_EQ(0x5, stream->named);

	close(perf);
	await_turns(&self->capture, 0, stream, 4);
	finish(&self->capture, 0, stream);
	EXPECT_EQ(0xf, stream->named);
}

TEST_F(turns, own_counts_keep_their_epoch_which_is_marked)
{
	int fd = open_counts(self->capture.fd);
	struct reading first, last;
	__u64 time_ns;

	start_selection(&self->capture, &self->selection);
	first = read_counts(fd);
	time_ns = raw_ns();
	/* Turns are of random length, so their shares even out only over many. */
	known_loop(2000 * MS);
	time_ns = raw_ns() - time_ns;
	last = read_counts(fd);
	EXPECT_TRUE(first.epoch & PMUPIPE_EPOCH_MULTIPLEXED);
	EXPECT_EQ(first.epoch, last.epoch);
	EXPECT_EQ(ALL_EVENTS, last.counted);
	/* It counts in one of two sets. */
	EXPECT_BETWEEN(time_ns * (kernel_is_debug() ? 35 : 45) / 100, last.values[NR_EVENTS - 1],
		       time_ns * 55 / 100);

	self->selection.request.nr_events = 2;
	ASSERT_EQ(0, try_selection(&self->capture, &self->selection));
	EXPECT_FALSE(read_counts(fd).epoch & PMUPIPE_EPOCH_MULTIPLEXED);
}

TEST_F(turns, cpu_that_comes_back_leaves_another_capture_its_counters)
{
	struct capture older;

	capture_close(&self->capture);
	capture_open(&older, ALL_CPUS, LARGE_RING, 0);
	capture_cycles(&older, ALL_CPUS, 10 * MS, 3);
	capture_open(&self->capture, ALL_CPUS, LARGE_RING, 0);
	start_selection(&self->capture, &self->selection);
	set_online(1, false);
	set_online(1, true);
	await_turns(&self->capture, 1, &self->stream[0], 10);
	finish(&self->capture, 1, &self->stream[0]);
	finish(&older, 1, &self->stream[1]);

	EXPECT_STREQ("[-+]", reasons(&self->stream[0]));
	EXPECT_EQ(0, self->stream[0].states[1].waiting);
	EXPECT_STREQ("[-+]", reasons(&self->stream[1]));
	EXPECT_EQ(0x7, self->stream[1].last_named);
}

TEST_F(turns, cpu_that_was_offline_is_planned_when_it_comes)
{
	set_online(1, false);
	start_selection(&self->capture, &self->selection);
	EXPECT_EQ(0, stats_of(&self->capture, 1).out_nr_sets);
	set_online(1, true);
	await_turns(&self->capture, 1, self->stream, 6);
	finish(&self->capture, 1, self->stream);
	EXPECT_STREQ("[+]", reasons(self->stream));
	EXPECT_EQ(ALL_EVENTS, self->stream->named);
}

static void *hog_cpu(void *state)
{
	__u64 end_ns = now_ns() + 10 * SECOND;

	run_on(2);
	REQUIRE(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param) { 90 }));
	__atomic_store_n((int *)state, 1, __ATOMIC_RELEASE);
	while (__atomic_load_n((int *)state, __ATOMIC_ACQUIRE) && now_ns() < end_ns)
		known_loop(10000);
	__atomic_store_n((int *)state, 0, __ATOMIC_RELEASE);
	return NULL;
}

TEST_F(turns, real_time_task_holds_them_up_but_not_the_stop)
{
	pthread_t thread;
	int hogging = 0;

	run_on(0);
	ASSERT_EQ(0, try_selection(&self->capture, &self->selection));
	ASSERT_EQ(0, pthread_create(&thread, NULL, hog_cpu, &hogging));
	AWAIT(__atomic_load_n(&hogging, __ATOMIC_ACQUIRE));
	capture_start(&self->capture);
	await_samples(&self->capture, 2, 50);
	/* Before the stop, which moves the rotor to a CPU where it can take a turn. */
	drain(&self->capture, 2, self->stream);
	EXPECT_EQ(0, self->stream->turn_states);
	finish(&self->capture, 2, self->stream);
	EXPECT_EQ(1, __atomic_exchange_n(&hogging, 0, __ATOMIC_ACQ_REL));
	pthread_join(thread, NULL);
}

TEST_HARNESS_MAIN
