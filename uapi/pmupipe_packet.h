/* SPDX-License-Identifier: (GPL-2.0-only WITH Linux-syscall-note) OR MIT */
/*
 * The packets in a ring: periodic captures of Arm NN's pipe protocol, and a
 * private family for what that cannot say. The protocol neither pads nor
 * aligns, hence the packed structs. Skip a packet whose type you do not know.
 *
 * Timestamps are nanoseconds of CLOCK_MONOTONIC_RAW and never go back in a ring.
 */
#ifndef _UAPI_PMUPIPE_PACKET_H
#define _UAPI_PMUPIPE_PACKET_H

#include <linux/types.h>

#ifndef __packed
#define __packed __attribute__((__packed__))
#endif

#define PMUPIPE_PKT_TYPE(family, id)	((__u32)(family) << 26 | (__u32)(id) << 16)
#define PMUPIPE_PKT_FAMILY(type)	((type) >> 26)

/* A pipe server such as gatord hangs up on this family: filter it out. */
#define PMUPIPE_FAMILY_PRIVATE		48

#define PMUPIPE_PKT_SAMPLE	PMUPIPE_PKT_TYPE(3, 0)
#define PMUPIPE_PKT_WIDE_SAMPLE	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 0)
#define PMUPIPE_PKT_GAP		PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 1)
#define PMUPIPE_PKT_STATE	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 2)
#define PMUPIPE_PKT_SWITCH	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 3)
#define PMUPIPE_PKT_WIDE_SWITCH	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 4)
#define PMUPIPE_PKT_SWITCH_GAP	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 5)
#define PMUPIPE_PKT_TASK	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 6)
#define PMUPIPE_PKT_WAITING	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 7)
/* These come only if PMUPIPE_IOC_SWITCHES has asked for them. */
#define PMUPIPE_PKT_IP		PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 8)
#define PMUPIPE_PKT_WIDE_IP	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 9)
#define PMUPIPE_PKT_STACK	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 10)
#define PMUPIPE_PKT_WIDE_STACK	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 11)
#define PMUPIPE_PKT_SCHED	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 12)
#define PMUPIPE_PKT_WIDE_SCHED	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 13)
#define PMUPIPE_PKT_FAULTS	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 14)

/**
 * struct pmupipe_pkt_header - the start of every packet
 * @type: PMUPIPE_PKT_*
 * @length: bytes that follow this header
 */
struct pmupipe_pkt_header {
	__u32 type;
	__u32 length;
} __packed;

/**
 * struct pmupipe_pkt_sample - PMUPIPE_PKT_SAMPLE, PMUPIPE_PKT_WIDE_SAMPLE
 * @header: type and length
 * @timestamp_ns: when the counters were read
 *
 * Pairs follow to the end of the packet, each with what an event has counted
 * since the last sample that named it. An event that is not counted has no
 * pair. A sample is wide only if one of its deltas needs more than 32 bits.
 */
struct pmupipe_pkt_sample {
	struct pmupipe_pkt_header header;
	__u64 timestamp_ns;
} __packed;

struct pmupipe_pkt_pair {
	__u16 uid;
	__u32 delta;
} __packed;

struct pmupipe_pkt_wide_pair {
	__u16 uid;
	__u64 delta;
} __packed;

/* In place of an address that the caller may not see. */
#define PMUPIPE_IP_HIDDEN_USER		0ULL
#define PMUPIPE_IP_HIDDEN_KERNEL	(~0ULL)

static inline int pmupipe_ip_is_kernel(__u64 ip)
{
	return (int)(ip >> 63);
}

/**
 * struct pmupipe_pkt_ip - PMUPIPE_PKT_IP, PMUPIPE_PKT_WIDE_IP: a tick's sample
 * @header: type and length
 * @timestamp_ns: when the counters were read
 * @ip: the program counter that the tick interrupted, or a PMUPIPE_IP_*
 *
 * Pairs follow as in any sample.
 */
struct pmupipe_pkt_ip {
	struct pmupipe_pkt_header header;
	__u64 timestamp_ns;
	__u64 ip;
} __packed;

/* The program counter, the link register, and the return addresses of frame records. */
#define PMUPIPE_MAX_STACK_DEPTH	128

/**
 * struct pmupipe_pkt_stack - PMUPIPE_PKT_STACK, PMUPIPE_PKT_WIDE_STACK
 * @header: type and length
 * @timestamp_ns: when the counters were read
 * @ip: as in &struct pmupipe_pkt_ip
 * @stack_bytes: of the addresses, which come before the pairs
 *
 * The addresses are those of user space, the innermost first. Each is stored as
 * its distance, in instructions, from the one before: zigzag-coded, in LEB128.
 * Before the first stands @ip, or 0 if that is the kernel's. The link register
 * names a caller only if the function has not saved it or made a call yet.
 */
struct pmupipe_pkt_stack {
	struct pmupipe_pkt_header header;
	__u64 timestamp_ns;
	__u64 ip;
	__u16 stack_bytes;
} __packed;

/**
 * enum pmupipe_gap_cause - why ticks left no sample
 * @PMUPIPE_GAP_LOST: the ring was full
 * @PMUPIPE_GAP_LATE: the timer fired after the next tick was due
 * @PMUPIPE_GAP_THROTTLED: sampling would have starved the CPU
 * @PMUPIPE_GAP_PAUSED: the CPU was offline, or a refused selection was tried
 * @PMUPIPE_GAP_IDLE: the CPU slept, with PMUPIPE_SELECTION_SKIP_IDLE
 *
 * All but the first and the last count as missed.
 */
enum pmupipe_gap_cause {
	PMUPIPE_GAP_LOST = 0,
	PMUPIPE_GAP_LATE = 1,
	PMUPIPE_GAP_THROTTLED = 2,
	PMUPIPE_GAP_PAUSED = 3,
	PMUPIPE_GAP_IDLE = 4,
};

/**
 * struct pmupipe_pkt_gap - PMUPIPE_PKT_GAP: ticks since the previous sample
 * @header: type and length
 * @timestamp_ns: when the gap ended
 * @ticks: how many left no sample; their counts are in the next one
 * @cause: &enum pmupipe_gap_cause
 */
struct pmupipe_pkt_gap {
	struct pmupipe_pkt_header header;
	__u64 timestamp_ns;
	__u64 ticks;
	__u32 cause;
} __packed;

/**
 * enum pmupipe_state_reason - what changed on a CPU
 * @PMUPIPE_STATE_START: sampling begins, or resumes after a refused selection
 * @PMUPIPE_STATE_STOP: sampling ends; every count has been delivered
 * @PMUPIPE_STATE_RESELECT: the same, but to make way for another selection
 * @PMUPIPE_STATE_OFFLINE: the CPU is offline
 * @PMUPIPE_STATE_ONLINE: it is back
 * @PMUPIPE_STATE_COUNTERS: perf has given a counter to someone else
 * @PMUPIPE_STATE_TURN: the turn of a set ends, or that of the next begins
 * @PMUPIPE_STATE_MARK: nothing: a reader of an overwriting ring can begin here
 */
enum pmupipe_state_reason {
	PMUPIPE_STATE_START = 0,
	PMUPIPE_STATE_STOP = 1,
	PMUPIPE_STATE_RESELECT = 2,
	PMUPIPE_STATE_OFFLINE = 3,
	PMUPIPE_STATE_ONLINE = 4,
	PMUPIPE_STATE_COUNTERS = 5,
	PMUPIPE_STATE_TURN = 6,
	PMUPIPE_STATE_MARK = 7,
};

/**
 * struct pmupipe_pkt_state - PMUPIPE_PKT_STATE: what is counted from now on
 * @header: type and length
 * @timestamp_ns: when it changed
 * @period_ns: the period of the selection
 * @generation: which selection
 * @reason: &enum pmupipe_state_reason
 *
 * The 16-bit uids of the counted events follow, to the end of the packet.
 */
struct pmupipe_pkt_state {
	struct pmupipe_pkt_header header;
	__u64 timestamp_ns;
	__u64 period_ns;
	__u32 generation;
	__u32 reason;
} __packed;

/**
 * struct pmupipe_pkt_waiting - PMUPIPE_PKT_WAITING: completes the state before it
 * @header: type and length
 * @timestamp_ns: that of the state
 *
 * The 16-bit uids of the events that wait for their turn until the next state
 * follow. Only that time may be made up for by scaling their counts.
 */
struct pmupipe_pkt_waiting {
	struct pmupipe_pkt_header header;
	__u64 timestamp_ns;
} __packed;

/* In place of both ids of a task. */
#define PMUPIPE_ID_IDLE		0U
#define PMUPIPE_ID_FOREIGN	0xfffffffeU	/* outside the capture's PID namespace */
#define PMUPIPE_ID_UNKNOWN	0xffffffffU	/* exiting, and its ids are gone */

static inline int pmupipe_id_is_task(__u32 id)
{
	return id != PMUPIPE_ID_IDLE && id < PMUPIPE_ID_FOREIGN;
}

/**
 * enum pmupipe_departure - why the task that ran until a switch left the CPU
 * @PMUPIPE_DEPARTURE_NONE: none left: the packet only says who runs
 * @PMUPIPE_DEPARTURE_PREEMPTED: it could have gone on, or it yielded
 * @PMUPIPE_DEPARTURE_FUTEX: it waits in futex(2), as for a lock
 * @PMUPIPE_DEPARTURE_BLOCKED: it waits uninterruptibly, as for I/O or a lock of the kernel's
 * @PMUPIPE_DEPARTURE_OTHER: it sleeps otherwise, is stopped, or has exited
 * @PMUPIPE_DEPARTURE_THROTTLED: its cgroup has used up its CPU quota
 * @PMUPIPE_DEPARTURE_EXITED: it has exited
 *
 * Only PMUPIPE_PKT_SCHED tells the last two from the others.
 */
enum pmupipe_departure {
	PMUPIPE_DEPARTURE_NONE = 0,
	PMUPIPE_DEPARTURE_PREEMPTED = 1,
	PMUPIPE_DEPARTURE_FUTEX = 2,
	PMUPIPE_DEPARTURE_BLOCKED = 3,
	PMUPIPE_DEPARTURE_OTHER = 4,
	PMUPIPE_DEPARTURE_THROTTLED = 5,
	PMUPIPE_DEPARTURE_EXITED = 6,
};

/**
 * struct pmupipe_pkt_switch - PMUPIPE_PKT_SWITCH, PMUPIPE_PKT_WIDE_SWITCH
 * @header: type and length
 * @timestamp_ns: when the counters were read
 * @pid: the process that runs from now on, or a PMUPIPE_ID_*
 * @tid: its thread
 * @migrations: how often the scheduler has moved that thread, in all its life
 * @departure: &enum pmupipe_departure
 *
 * Pairs follow as in a sample, each with what an event has counted since the
 * last sample. They only divide the next sample, which includes them.
 */
struct pmupipe_pkt_switch {
	struct pmupipe_pkt_header header;
	__u64 timestamp_ns;
	__u32 pid;
	__u32 tid;
	__u32 migrations;
	__u16 departure;
} __packed;

#define PMUPIPE_RUN_DELAY_SHIFT	8

/**
 * struct pmupipe_pkt_sched - PMUPIPE_PKT_SCHED, PMUPIPE_PKT_WIDE_SCHED: a switch
 * @change: all that any switch says
 * @run_delay: how long that thread has waited on run queues in all its life, in
 *	nanoseconds shifted right by PMUPIPE_RUN_DELAY_SHIFT. It wraps, and is
 *	always 0 in a kernel without CONFIG_SCHED_INFO
 *
 * Pairs follow as in any switch.
 */
struct pmupipe_pkt_sched {
	struct pmupipe_pkt_switch change;
	__u32 run_delay;
} __packed;

/**
 * struct pmupipe_pkt_faults - PMUPIPE_PKT_FAULTS: page faults of the task that runs
 * @header: type and length
 * @timestamp_ns: when they were read
 * @minor: since it got the CPU, or since the last such packet
 * @major: the same for those that needed I/O
 */
struct pmupipe_pkt_faults {
	struct pmupipe_pkt_header header;
	__u64 timestamp_ns;
	__u64 minor;
	__u64 major;
} __packed;

/**
 * struct pmupipe_pkt_switch_gap - PMUPIPE_PKT_SWITCH_GAP: the ring was full
 * @header: type and length
 * @timestamp_ns: when the gap ended
 * @records: how many switches, forks, execs and renames left no packet
 *
 * Who ran is unknown from the previous sample or switch to the next switch.
 */
struct pmupipe_pkt_switch_gap {
	struct pmupipe_pkt_header header;
	__u64 timestamp_ns;
	__u64 records;
} __packed;

/**
 * enum pmupipe_task_reason - why a thread is described
 * @PMUPIPE_TASK_SEEN: it, or a thread that descends from it, is about to run
 * @PMUPIPE_TASK_FORK: it has been created
 * @PMUPIPE_TASK_EXEC: it has begun another program
 * @PMUPIPE_TASK_RENAME: it has a new name
 */
enum pmupipe_task_reason {
	PMUPIPE_TASK_SEEN = 0,
	PMUPIPE_TASK_FORK = 1,
	PMUPIPE_TASK_EXEC = 2,
	PMUPIPE_TASK_RENAME = 3,
};

#define PMUPIPE_COMM_BYTES	16

/**
 * struct pmupipe_pkt_task - PMUPIPE_PKT_TASK: who a thread is
 * @header: type and length
 * @timestamp_ns: when this was so
 * @pid: its process
 * @tid: the thread
 * @parent_pid: the process's parent, or a PMUPIPE_ID_*
 * @reason: &enum pmupipe_task_reason
 * @process_birth_ns: CLOCK_MONOTONIC at the creation of @pid. Ids are reused; an
 *	id and a birth together are not
 * @thread_birth_ns: the same for @tid
 * @parent_birth_ns: the same for @parent_pid, or 0
 * @comm: its name: any bytes, padded with at least one zero
 *
 * A ring describes a thread before its first switch to it. With
 * PMUPIPE_SWITCHES_STATES, a __u64 follows: the id of its cgroup, of version 2.
 */
struct pmupipe_pkt_task {
	struct pmupipe_pkt_header header;
	__u64 timestamp_ns;
	__u32 pid;
	__u32 tid;
	__u32 parent_pid;
	__u32 reason;
	__u64 process_birth_ns;
	__u64 thread_birth_ns;
	__u64 parent_birth_ns;
	char comm[PMUPIPE_COMM_BYTES];
} __packed;

#endif /* _UAPI_PMUPIPE_PACKET_H */
