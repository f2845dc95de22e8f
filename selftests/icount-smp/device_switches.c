// SPDX-License-Identifier: GPL-2.0-only
/* Turning task switches on and off, and the rules that their packets keep. */
#include "raw_counts.h"

#include <linux/futex.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "pmupipe_packet.h"

#define CPU_USED	1

/* What a ring has said about this thread. Starts as zeros. */
struct story {
	__u64 samples;
	__u64 switches;
	__u64 lost_records;
	__u64 timestamp_ns;
	__u64 so_far;		/* of the sample to come */
	__u32 running;
	__u32 departures;	/* a bit for each way in which it has left */
	char comm[PMUPIPE_COMM_BYTES];
};

static void read_pairs(struct story *story, const struct pmupipe_pkt_pair *pair, const void *end)
{
	if (pair == end)
		return;
	REQUIRE(pair + 1 == end && pair->uid == EVENT_UID(0) + CPU_USED);
	REQUIRE(pair->delta >= story->so_far);
	story->so_far = pair->delta;
}

static void read_packet(struct story *story, const void *packet, const void *end)
{
	const struct pmupipe_pkt_switch_gap *gap = packet;
	const struct pmupipe_pkt_sample *sample = packet;
	const struct pmupipe_pkt_switch *change = packet;
	const struct pmupipe_pkt_task *task = packet;

	REQUIRE(sample->timestamp_ns >= story->timestamp_ns);
	story->timestamp_ns = sample->timestamp_ns;
	/* Only those who ask get the later kinds. */
	REQUIRE(sample->header.type < PMUPIPE_PKT_IP);
	switch (sample->header.type) {
	case PMUPIPE_PKT_SAMPLE:
		read_pairs(story, (const void *)(sample + 1), end);
		story->so_far = 0;
		story->samples++;
		break;
	case PMUPIPE_PKT_SWITCH:
		read_pairs(story, (const void *)(change + 1), end);
		REQUIRE(change->tid != gettid() || (change->pid == getpid() && *story->comm));
		if (story->running == gettid())
			story->departures |= 1 << change->departure;
		story->running = change->tid;
		story->switches++;
		break;
	case PMUPIPE_PKT_SWITCH_GAP:
		story->lost_records += gap->records;
		story->running = PMUPIPE_ID_UNKNOWN;
		break;
	case PMUPIPE_PKT_TASK:
		REQUIRE(task + 1 == end && !task->comm[PMUPIPE_COMM_BYTES - 1]);
		if (task->tid != gettid())
			break;
		REQUIRE(task->parent_pid == getppid() && task->thread_birth_ns < now_ns());
		memcpy(story->comm, task->comm, sizeof(story->comm));
	}
}

static void read_ring(struct capture *capture, struct story *story)
{
	struct ring *ring = &capture->ring[CPU_USED];

	for (__u64 head = ring_head(ring); ring->tail != head;) {
		const void *packet = ring->data + ring->tail % capture->layout.ring_bytes;
		const struct pmupipe_pkt_header *header = packet;

		read_packet(story, packet, packet + sizeof(*header) + header->length);
		ring->tail += sizeof(*header) + header->length;
	}
	ring_set_tail(ring, ring->tail);
}

FIXTURE(switches) {
	struct capture capture;
	struct story story;
};

FIXTURE_SETUP(switches)
{
	run_on(CPU_USED);
	capture_open(&self->capture, CPU(CPU_USED), SMALL_RING, 0);
	ASSERT_EQ(0, record_switches(self->capture.fd, PMUPIPE_SWITCHES_ON));
	capture_cycles(&self->capture, CPU(CPU_USED), 50 * MS, 1);
}

FIXTURE_TEARDOWN(switches)
{
	capture_close(&self->capture);
}

TEST_F(switches, change_only_while_stopped)
{
	EXPECT_EQ(EOPNOTSUPP, record_switches(self->capture.fd, PMUPIPE_SWITCHES_STACKS << 1));
	EXPECT_EQ(EINVAL, record_switches(self->capture.fd, PMUPIPE_SWITCHES_STATES));
	EXPECT_EQ(EBUSY, record_switches(self->capture.fd, 0));
	capture_stop(&self->capture);
	read_ring(&self->capture, &self->story);
	EXPECT_LT(0, self->story.switches);

	EXPECT_EQ(0, record_switches(self->capture.fd, 0));
	self->story.switches = 0;
	capture_start(&self->capture);
	await_samples(&self->capture, CPU_USED, 2);
	read_ring(&self->capture, &self->story);
	EXPECT_EQ(0, self->story.switches);
}

TEST_F(switches, go_on_through_a_new_selection)
{
	ASSERT_EQ(0, select_cycles(self->capture.fd, CPU(CPU_USED), 60 * MS, 1));
	read_ring(&self->capture, &self->story);
	self->story.switches = 0;
	sleep_ns(20 * MS);
	capture_stop(&self->capture);
	read_ring(&self->capture, &self->story);
	EXPECT_LE(2, self->story.switches);
	EXPECT_EQ(gettid(), self->story.running);
}

/* Since the last call. Anything may preempt us meanwhile. */
static __u32 ways_of_waiting(struct capture *capture, struct story *story)
{
	story->departures = 0;
	read_ring(capture, story);
	return story->departures &
	       ~(1 << PMUPIPE_DEPARTURE_NONE | 1 << PMUPIPE_DEPARTURE_PREEMPTED);
}

TEST_F(switches, say_why_a_thread_left)
{
	const struct timespec a_while = { .tv_nsec = 20 * MS };
	int word = 0;
	pid_t child;

	ways_of_waiting(&self->capture, &self->story);
	nanosleep(&a_while, NULL);
	EXPECT_EQ(1 << PMUPIPE_DEPARTURE_OTHER, ways_of_waiting(&self->capture, &self->story));
	syscall(SYS_futex, &word, FUTEX_WAIT, 0, &a_while);
	EXPECT_EQ(1 << PMUPIPE_DEPARTURE_FUTEX, ways_of_waiting(&self->capture, &self->story));

	/* The caller of a vfork waits uninterruptibly. */
	child = (pid_t)syscall(SYS_clone, CLONE_VFORK | SIGCHLD, 0, 0, 0, 0);
	if (!child)
		_exit(nanosleep(&a_while, NULL));
	EXPECT_EQ(1 << PMUPIPE_DEPARTURE_BLOCKED, ways_of_waiting(&self->capture, &self->story));

	child = fork();
	while (!child && sched_getscheduler(0) != SCHED_FIFO)
		;
	if (!child)
		_exit(0);
	ways_of_waiting(&self->capture, &self->story);
	ASSERT_EQ(0, sched_setscheduler(child, SCHED_FIFO, &(struct sched_param) { 1 }));
	EXPECT_EQ(0, ways_of_waiting(&self->capture, &self->story));
	EXPECT_TRUE(self->story.departures & 1 << PMUPIPE_DEPARTURE_PREEMPTED);
}

TEST_F(switches, a_name_is_known_at_once)
{
	read_ring(&self->capture, &self->story);
	prctl(PR_SET_NAME, "a name that is too long");
	read_ring(&self->capture, &self->story);
	EXPECT_STREQ("a name that is ", self->story.comm);
}

TEST_F(switches, a_full_ring_costs_no_tick_and_recovers_without_a_switch)
{
	const struct sched_param realtime = { .sched_priority = 1 };
	struct pmupipe_ioc_stats stats;

	await_loss(&self->capture, CPU_USED, 1);
	/* Nothing preempts us from here on, so only a tick can say who runs. */
	ASSERT_EQ(0, sched_setscheduler(0, SCHED_FIFO, &realtime));
	for (__u64 until = stats_of(&self->capture, CPU_USED).out_samples + 2;
	     self->story.samples < until;)
		read_ring(&self->capture, &self->story);
	EXPECT_LT(0, self->story.lost_records);
	EXPECT_EQ(gettid(), self->story.running);

	capture_stop(&self->capture);
	read_ring(&self->capture, &self->story);
	stats = stats_of(&self->capture, CPU_USED);
	EXPECT_EQ(stats.out_samples, self->story.samples);
	EXPECT_EQ(stats.out_due, stats.out_samples + stats.out_lost + stats.out_missed);
}

TEST_F(switches, a_loss_is_told_even_if_the_reader_never_returns)
{
	await_loss(&self->capture, CPU_USED, 1);
	sleep_ns(20 * MS);
	capture_stop(&self->capture);
	read_ring(&self->capture, &self->story);
	EXPECT_LT(0, self->story.lost_records);
	EXPECT_EQ(PMUPIPE_ID_UNKNOWN, self->story.running);
}

TEST_F(switches, only_root_may_name_the_kernels_addresses)
{
	char text[PMUPIPE_SYMBOL_BYTES], name[256], kind;
	struct pmupipe_ioc_symbol request = { sizeof(request), .text = (uintptr_t)text };
	FILE *symbols = fopen("/proc/kallsyms", "re");

	/* NOLINTNEXTLINE(cert-err34-c): the kernel wrote it */
	while (fscanf(symbols, "%llx %c %255[^\n]", &request.address, &kind, name) == 3 &&
	       strcmp(name, "do_exit") != 0)
		;
	fclose(symbols);
	request.address += 8;
	ASSERT_EQ(0, call(self->capture.fd, PMUPIPE_IOC_SYMBOL, &request));
	EXPECT_EQ(0, strncmp(text, "do_exit+0x8/0x", strlen("do_exit+0x8/0x")));
	request.text = 0;
	EXPECT_EQ(EFAULT, call(self->capture.fd, PMUPIPE_IOC_SYMBOL, &request));
	ASSERT_EQ(0, setuid(65534));
	EXPECT_EQ(EPERM, call(self->capture.fd, PMUPIPE_IOC_SYMBOL, &request));
}

TEST_HARNESS_MAIN
