// SPDX-License-Identifier: GPL-2.0-only
/* More events than counters: what may happen in the middle of a turn. */
#include "multiplex_fixture.h"

#include <pthread.h>

TEST_F(turns, newcomer_finds_no_counter_between_two)
{
	int granted = 0;

	start_selection(&self->capture, &self->selection);
	run_on(0);
	while (self->stream->turn_states < 100) {
		granted += !select_cycles(self->rival, CPU(2), MS, 1);
		sleep_ns(500 * US);
		drain(&self->capture, 2, self->stream);
	}
	EXPECT_EQ(0, granted);
}

static void *flap_cpu(void *done)
{
	for (int i = 0; i < 20; i++) {
		set_online(1, false);
		sleep_ns(i * MS);
		set_online(1, true);
		sleep_ns(i * MS);
	}
	__atomic_store_n((bool *)done, true, __ATOMIC_RELEASE);
	return NULL;
}

/* The pauses are about a turn, so that some calls meet a change of sets. */
TEST_F(turns, race_with_reselection_stop_close_and_hotplug)
{
	__u64 turn_states = 0;
	bool done = false;
	pthread_t thread;

	ASSERT_EQ(0, pthread_create(&thread, NULL, flap_cpu, &done));
	while (turn_states < 100 || !__atomic_load_n(&done, __ATOMIC_ACQUIRE)) {
		memset(self->stream, 0, sizeof(self->stream));
		for (unsigned int size = 1; size <= 4; size++) {
			select_groups_of(&self->selection, size);
			start_selection(&self->capture, &self->selection);
			sleep_ns(rand() % (8 * MS));
			if (size == 2)
				capture_stop(&self->capture);
		}
		for (unsigned int cpu = 0; cpu < MAX_CPUS; cpu++) {
			finish(&self->capture, cpu, &self->stream[cpu]);
			turn_states += self->stream[cpu].turn_states;
			EXPECT_EQ(0, self->stream[cpu].turn_states % 2);
			EXPECT_EQ(NULL, strchr(reasons(&self->stream[cpu]), 'c'));
		}
		capture_start(&self->capture);
		sleep_ns(rand() % (8 * MS));
		capture_close(&self->capture);
		capture_open(&self->capture, ALL_CPUS, 256 << 10, 0);
	}
	pthread_join(thread, NULL);

	AWAIT(!nr_rotors());
	EXPECT_EQ(0, select_cycles(self->rival, ALL_CPUS, MS, self->counters));
}

TEST_HARNESS_MAIN
