// SPDX-License-Identifier: GPL-2.0-only
/* Why a thread left its CPU, while another CPU is already waking it. */
#include "raw_counts.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>

#include "pmupipe_packet.h"

#define NR_WAITS	3000

static int word;
static bool done;

static void *keep_waking(void *unused)
{
	run_on(0);
	while (!__atomic_load_n(&done, __ATOMIC_RELAXED))
		syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
	return NULL;
}

/* Adds up this thread's departures since the last call. */
static void count_departures(struct capture *capture, __u32 *running, __u64 *counts)
{
	struct ring *ring = &capture->ring[1];
	const __u32 tid = gettid();

	for (__u64 head = ring_head(ring); ring->tail != head;) {
		const struct pmupipe_pkt_switch *change =
			(const void *)(ring->data + ring->tail % capture->layout.ring_bytes);

		if (change->header.type == PMUPIPE_PKT_SWITCH) {
			REQUIRE(change->departure <= PMUPIPE_DEPARTURE_OTHER);
			counts[change->departure] += *running == tid;
			*running = change->tid;
		}
		ring->tail += sizeof(change->header) + change->header.length;
	}
	ring_set_tail(ring, ring->tail);
}

TEST(a_futex_wait_is_never_taken_for_another_sleep)
{
	__u64 counts[PMUPIPE_DEPARTURE_OTHER + 1] = {};
	struct capture capture;
	__u32 running = 0;
	pthread_t waker;

	run_on(1);
	capture_open(&capture, CPU(1), LARGE_RING, 0);
	ASSERT_EQ(0, record_switches(capture.fd, PMUPIPE_SWITCHES_ON));
	ASSERT_EQ(0, pthread_create(&waker, NULL, keep_waking, NULL));
	capture_cycles(&capture, CPU(1), SECOND, 1);
	while (counts[PMUPIPE_DEPARTURE_FUTEX] < NR_WAITS) {
		syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL);
		count_departures(&capture, &running, counts);
	}
	__atomic_store_n(&done, true, __ATOMIC_RELAXED);
	pthread_join(waker, NULL);
	EXPECT_EQ(0, counts[PMUPIPE_DEPARTURE_OTHER]);
}

TEST_HARNESS_MAIN
