/* SPDX-License-Identifier: (GPL-2.0-only WITH Linux-syscall-note) OR MIT */
/*
 * The interface of /dev/pmupipe. One open file is one capture.
 *
 * Every ioctl argument begins with its own size, which is not part of the
 * command number, so that it can grow. Zero in a field that a caller does not
 * know means the old behaviour. The kernel writes the out_ fields, and never
 * more than @size bytes.
 *
 * ENOTTY	unknown command
 * E2BIG	the argument is newer than the module, and uses the new part
 * EOPNOTSUPP	unknown flag, or a feature that this kernel cannot offer
 * EINVAL	a malformed argument: too short, or a reserved field is set
 * ERANGE	a number is outside its limits
 * ENOENT	no such PMU, or no selection for triggers
 * ENODEV	a selected CPU has no core PMU
 * ENXIO	a CPU does not exist or has no ring
 * EEXIST	the rings are already set up, or a uid is used twice
 * ENOSPC	too few free counters
 * ENOBUFS	a ring is too full to record the change: drain it first
 * ENOMEM	no memory, or the rings of all captures would take too much
 * EPERM	the caller may not see the kernel's addresses
 * EBUSY	the capture is started: stop it first
 * EUSERS	PMUPIPE_COUNTS_MAX_THREADS other threads are being counted
 * ESHUTDOWN	the capture behind a counts descriptor is closed
 */
#ifndef _UAPI_PMUPIPE_IOCTL_H
#define _UAPI_PMUPIPE_IOCTL_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define PMUPIPE_DEVICE_NAME	"pmupipe"

/* Changes only if an old program would break. Additions get a feature bit. */
#define PMUPIPE_ABI_VERSION	1

#define PMUPIPE_PERIOD_MIN_NS	10000ULL
#define PMUPIPE_PERIOD_MAX_NS	10000000000ULL
#define PMUPIPE_MAX_EVENTS	64
#define PMUPIPE_RING_MIN_BYTES	(8U << 10)
#define PMUPIPE_RING_MAX_BYTES	(256U << 20)

/**
 * struct pmupipe_cpu_set - a set of CPUs in user memory
 * @bits: address of a bitmap: CPU n is bit n % 8 of byte n / 8
 * @bytes: length of the bitmap. On input, 0 stands for every present CPU; on
 *	output, it asks for nothing, and a bitmap that is too short is ERANGE
 * @reserved: must be 0
 */
struct pmupipe_cpu_set {
	__aligned_u64 bits;
	__u32 bytes;
	__u32 reserved;
};

/* Periodic sampling into rings: the commands up to PMUPIPE_IOC_STATS. */
#define PMUPIPE_FEATURE_SAMPLING	(1ULL << 0)
/* PMUPIPE_IOC_SWITCHES and its packets. */
#define PMUPIPE_FEATURE_SWITCHES	(1ULL << 1)
/* PMUPIPE_IOC_OPEN_COUNTS and PMUPIPE_IOC_READ_COUNTS. */
#define PMUPIPE_FEATURE_COUNTS		(1ULL << 2)
/* &pmupipe_ioc_event.group, &pmupipe_ioc_stats.out_nr_sets and the packets of turns. */
#define PMUPIPE_FEATURE_MULTIPLEX	(1ULL << 3)
/* PMUPIPE_IOC_FLUSH. */
#define PMUPIPE_FEATURE_FLUSH		(1ULL << 4)
/* PMUPIPE_SELECTION_SKIP_IDLE and &pmupipe_ioc_stats.out_idle. */
#define PMUPIPE_FEATURE_SKIP_IDLE	(1ULL << 5)
/* PMUPIPE_RINGS_OVERWRITE, PMUPIPE_IOC_TRIGGERS and PMUPIPE_IOC_ALARM. */
#define PMUPIPE_FEATURE_FLIGHT		(1ULL << 6)
/* &pmupipe_ioc_pmu.out_max_code and out_flags, and &pmupipe_ioc_event.skipped_pmus. */
#define PMUPIPE_FEATURE_CORE_TYPES	(1ULL << 7)
/* PMUPIPE_SWITCHES_STATES, _IPS and _STACKS, and PMUPIPE_IOC_SYMBOL. */
#define PMUPIPE_FEATURE_IPS		(1ULL << 8)

/**
 * struct pmupipe_ioc_info - PMUPIPE_IOC_INFO
 * @size: sizeof(struct pmupipe_ioc_info)
 * @out_abi_version: PMUPIPE_ABI_VERSION of the module
 * @out_features: PMUPIPE_FEATURE_*
 * @out_nr_cpus: one more than the highest possible CPU number
 * @out_nr_pmus: core PMUs: one per core type that has been seen online
 */
struct pmupipe_ioc_info {
	__u32 size;
	__u32 out_abi_version;
	__aligned_u64 out_features;
	__u32 out_nr_cpus;
	__u32 out_nr_pmus;
};

#define PMUPIPE_PMU_NAME_BYTES		32
#define PMUPIPE_EXTENDED_EVENT_BASE	0x4000

/* On some of its CPUs no overflow interrupt comes, so a timer keeps the counts right. */
#define PMUPIPE_PMU_NO_INTERRUPT	(1U << 0)

/**
 * struct pmupipe_ioc_pmu - PMUPIPE_IOC_PMU
 * @size: sizeof(struct pmupipe_ioc_pmu)
 * @index: below &pmupipe_ioc_info.out_nr_pmus
 * @cpus: receives the CPUs of this core type that have been online
 * @out_name: as in /sys/bus/event_source/devices, terminated. Types may share it
 * @out_common_events: bit n is set if the cores have event n
 * @out_extended_events: the same for event PMUPIPE_EXTENDED_EVENT_BASE + n
 * @out_nr_counters: per core, free or not, with the one that counts only cycles
 * @out_midr: MIDR_EL1 of these cores
 * @out_max_code: no event with a higher code is counted
 * @out_flags: PMUPIPE_PMU_*
 */
struct pmupipe_ioc_pmu {
	__u32 size;
	__u32 index;
	struct pmupipe_cpu_set cpus;
	char out_name[PMUPIPE_PMU_NAME_BYTES];
	__aligned_u64 out_common_events;
	__aligned_u64 out_extended_events;
	__u32 out_nr_counters;
	__u32 out_midr;
	__u32 out_max_code;
	__u32 out_flags;
};

/* The oldest packets make way for new ones. The consumer page and the watermark are unused. */
#define PMUPIPE_RINGS_OVERWRITE		(1U << 0)
#define PMUPIPE_OVERWRITE_MIN_BYTES	(64U << 10)
/* Such a ring gives up about one part in this many at a time. */
#define PMUPIPE_OVERWRITE_PARTS		16

/**
 * struct pmupipe_ioc_rings - PMUPIPE_IOC_RINGS, once per capture
 * @size: sizeof(struct pmupipe_ioc_rings)
 * @flags: PMUPIPE_RINGS_*
 * @cpus: the CPUs that get a ring
 * @ring_bytes: a power of two within PMUPIPE_RING_{MIN,MAX}_BYTES; returned
 *	rounded up to a page
 * @watermark_bytes: poll() reports a ring that holds this much. At most half
 *	of the ring, which is what 0 stands for; returned as in force
 * @out_map_stride: the mmap() offsets of CPU n count from n * @out_map_stride
 * @out_consumer_offset: one page with a &struct pmupipe_ring_consumer
 * @out_producer_offset: one read-only page with a &struct pmupipe_ring_producer
 * @out_data_offset: twice @ring_bytes, read-only: the data, then the same data
 *	again, so that no packet is ever split
 */
struct pmupipe_ioc_rings {
	__u32 size;
	__u32 flags;
	struct pmupipe_cpu_set cpus;
	__u32 ring_bytes;
	__u32 watermark_bytes;
	__aligned_u64 out_map_stride;
	__aligned_u64 out_consumer_offset;
	__aligned_u64 out_producer_offset;
	__aligned_u64 out_data_offset;
};

/**
 * struct pmupipe_ring_producer - written by the kernel
 * @head: bytes ever written, always whole packets. Load it with acquire
 * @tail: of an overwriting ring: where the packets that are still whole begin.
 *	Copy them, and after a read barrier load it again
 */
struct pmupipe_ring_producer {
	__aligned_u64 head;
	__aligned_u64 tail;
};

/**
 * struct pmupipe_ring_consumer - written by the reader
 * @tail: bytes ever consumed. Store it with release. A value that goes back,
 *	or past the head, is ignored
 */
struct pmupipe_ring_consumer {
	__aligned_u64 tail;
};

#define PMUPIPE_EVENT_EXCLUDE_USER	(1U << 0)
#define PMUPIPE_EVENT_EXCLUDE_KERNEL	(1U << 1)

/**
 * struct pmupipe_ioc_event - one event of a selection
 * @size: sizeof(struct pmupipe_ioc_event): the distance to the next one
 * @flags: PMUPIPE_EVENT_*; excluding both is EINVAL
 * @code: Arm's event number, at most 0xffff. A core that is known to lack the
 *	event does not count it, which is no error
 * @uid: on CPU n, packets name the event @uid + n. All &out_nr_cpus of these
 *	must fit in 16 bits
 * @group: 0 if the event must count all the time. Otherwise, up to
 *	PMUPIPE_MAX_EVENTS: on a CPU with too few free counters it takes turns,
 *	together with the other events that have this number
 * @skipped_pmus: bit n, below 16, keeps the cores of PMU n from counting it. This
 *	is for an event that the caller knows them to lack
 */
struct pmupipe_ioc_event {
	__u32 size;
	__u32 flags;
	__u32 code;
	__u32 uid;
	__u32 group;
	__u32 skipped_pmus;
};

/* A tick that finds its CPU idle is the last until a task runs there. */
#define PMUPIPE_SELECTION_SKIP_IDLE	(1U << 0)

/**
 * struct pmupipe_ioc_selection - PMUPIPE_IOC_SELECT, PMUPIPE_IOC_SELECTION
 * @size: sizeof(struct pmupipe_ioc_selection)
 * @flags: PMUPIPE_IOC_SELECT_*
 * @cpus: the CPUs to sample; an offline one joins when it comes online
 * @period_ns: within PMUPIPE_PERIOD_{MIN,MAX}_NS, or 0
 * @events: address of an array of &struct pmupipe_ioc_event
 * @nr_events: at most PMUPIPE_MAX_EVENTS
 * @out_generation: the number of selections that have come into force
 *
 * SELECT replaces the selection and takes its counters at once. With no period
 * or no events it selects nothing, and returns both as 0. After an error the
 * old selection is still in force.
 *
 * SELECTION fills in the one in force. The caller sets @nr_events to the room
 * in @events (0 for none; too little is ERANGE), and the @size of each.
 */
struct pmupipe_ioc_selection {
	__u32 size;
	__u32 flags;
	struct pmupipe_cpu_set cpus;
	__aligned_u64 period_ns;
	__aligned_u64 events;
	__u32 nr_events;
	__u32 out_generation;
};

/**
 * struct pmupipe_ioc_control - PMUPIPE_IOC_{START,STOP,FLUSH,OPEN_COUNTS}
 * @size: sizeof(struct pmupipe_ioc_control)
 * @flags: must be 0
 *
 * A capture samples while it is started and has a selection. Starting needs
 * the rings; stopping takes a last sample. Repeating either does nothing.
 *
 * FLUSH takes a sample on each sampled CPU at once, unless its ring is full.
 *
 * OPEN_COUNTS returns a new close-on-exec descriptor, which may be handed to an
 * unprivileged program: PMUPIPE_IOC_READ_COUNTS is all that it can do.
 */
struct pmupipe_ioc_control {
	__u32 size;
	__u32 flags;
};

/**
 * struct pmupipe_ioc_stats - PMUPIPE_IOC_STATS: one CPU, since the file opened
 * @size: sizeof(struct pmupipe_ioc_stats)
 * @cpu: a CPU that has a ring
 * @out_due: ticks by the clock: grid points passed while sampling, and one for
 *	each sample off the grid. Once stopped, the sum of the next three and @out_idle
 * @out_samples: ticks that left a sample in the ring
 * @out_lost: ticks that found the ring full
 * @out_missed: ticks that were not taken
 * @out_throttled: those of @out_missed skipped so as not to starve the CPU
 * @out_bad_tails: times that an impossible consumer position was ignored
 * @out_nr_sets: that the selection in force has on this CPU. 1 if all events fit,
 *	more if they take turns, 0 if the CPU is not selected or has not been online
 * @out_idle: ticks that the CPU slept through
 * @out_triggers: times that a trigger was met, with the alarm armed or not
 */
struct pmupipe_ioc_stats {
	__u32 size;
	__u32 cpu;
	__aligned_u64 out_due;
	__aligned_u64 out_samples;
	__aligned_u64 out_lost;
	__aligned_u64 out_missed;
	__aligned_u64 out_throttled;
	__aligned_u64 out_bad_tails;
	__aligned_u64 out_nr_sets;
	__aligned_u64 out_idle;
	__aligned_u64 out_triggers;
};

#define PMUPIPE_SWITCHES_ON	(1U << 0)
/* Each of the rest needs the one before. Switches become PMUPIPE_PKT_SCHED, with page faults. */
#define PMUPIPE_SWITCHES_STATES	(1U << 1)
/* The sample of a tick becomes PMUPIPE_PKT_IP. */
#define PMUPIPE_SWITCHES_IPS	(1U << 2)
/* It becomes PMUPIPE_PKT_STACK, if the task has a user stack that the caller may see. */
#define PMUPIPE_SWITCHES_STACKS	(1U << 3)

/**
 * struct pmupipe_ioc_switches - PMUPIPE_IOC_SWITCHES, while the capture is stopped
 * @size: sizeof(struct pmupipe_ioc_switches)
 * @flags: PMUPIPE_SWITCHES_* to record task switches while sampling, or 0
 *
 * Packets name tasks by their ids in the caller's PID namespace. Without
 * CAP_SYS_ADMIN, the caller sees the addresses only of tasks that it could
 * trace, and none of the kernel's. Security modules are not asked.
 */
struct pmupipe_ioc_switches {
	__u32 size;
	__u32 flags;
};

#define PMUPIPE_SYMBOL_BYTES	1024

/**
 * struct pmupipe_ioc_symbol - PMUPIPE_IOC_SYMBOL: names an address of the kernel
 * @size: sizeof(struct pmupipe_ioc_symbol)
 * @reserved: must be 0
 * @address: of code
 * @text: address of PMUPIPE_SYMBOL_BYTES, which receive "name+0xoffset/0xsize",
 *	with " [module]" for a module's; or only the number if it has no name
 *
 * This spares reading all of /proc/kallsyms. It is EPERM for a caller who would
 * see no address of the kernel.
 */
struct pmupipe_ioc_symbol {
	__u32 size;
	__u32 reserved;
	__aligned_u64 address;
	__aligned_u64 text;
};

#define PMUPIPE_MAX_TRIGGERS	8
#define PMUPIPE_THRESHOLD_SHIFT	32
#define PMUPIPE_PER_TICK	0xffffffffU

/**
 * enum pmupipe_trigger_kind - when a tick meets a trigger
 * @PMUPIPE_TRIGGER_BELOW: the ratio of its counts is under the threshold
 * @PMUPIPE_TRIGGER_ABOVE: it is over
 * @PMUPIPE_TRIGGER_LATE: the timer fired later than the threshold. A tick that
 *	finds the CPU idle is not judged, since waking from deep idle takes long
 */
enum pmupipe_trigger_kind {
	PMUPIPE_TRIGGER_BELOW = 0,
	PMUPIPE_TRIGGER_ABOVE = 1,
	PMUPIPE_TRIGGER_LATE = 2,
};

/**
 * struct pmupipe_ioc_trigger - a condition that each CPU checks at each tick
 * @size: sizeof(struct pmupipe_ioc_trigger): the distance to the next one
 * @kind: &enum pmupipe_trigger_kind
 * @threshold: a ratio, shifted left by PMUPIPE_THRESHOLD_SHIFT; or nanoseconds
 * @numerator: the index of an event in the selection; 0 for a late tick
 * @denominator: the same, or PMUPIPE_PER_TICK. Where events take turns, only two
 *	of one group give a true ratio
 * @ticks: how many in a row must meet it, from 1. Counts are not judged, and the
 *	row is not broken, by a tick in which the CPU idled or the denominator is 0,
 *	nor is a single count in one that is over a quarter off the period
 * @reserved: must be 0
 */
struct pmupipe_ioc_trigger {
	__u32 size;
	__u32 kind;
	__aligned_u64 threshold;
	__u32 numerator;
	__u32 denominator;
	__u32 ticks;
	__u32 reserved;
};

/**
 * struct pmupipe_ioc_triggers - PMUPIPE_IOC_TRIGGERS, while the capture is stopped
 * @size: sizeof(struct pmupipe_ioc_triggers)
 * @nr_triggers: at most PMUPIPE_MAX_TRIGGERS
 * @triggers: address of an array of &struct pmupipe_ioc_trigger
 *
 * They belong to the selection in force, and replace those that it had.
 */
struct pmupipe_ioc_triggers {
	__u32 size;
	__u32 nr_triggers;
	__aligned_u64 triggers;
};

/**
 * enum pmupipe_alarm_action - what to do before the alarm is read
 * @PMUPIPE_ALARM_QUERY: nothing
 * @PMUPIPE_ALARM_ARM: forget any incident, and wait for the next
 * @PMUPIPE_ALARM_RAISE: if it is armed, as a trigger would
 * @PMUPIPE_ALARM_DISARM: forget any incident, and ignore triggers
 */
enum pmupipe_alarm_action {
	PMUPIPE_ALARM_QUERY = 0,
	PMUPIPE_ALARM_ARM = 1,
	PMUPIPE_ALARM_RAISE = 2,
	PMUPIPE_ALARM_DISARM = 3,
};

enum pmupipe_alarm_state {
	PMUPIPE_ALARM_OFF = 0,
	PMUPIPE_ALARM_ARMED = 1,
	PMUPIPE_ALARM_RAISED = 2,
};

#define PMUPIPE_BY_REQUEST	0xffffffffU

/**
 * struct pmupipe_ioc_alarm - PMUPIPE_IOC_ALARM
 * @size: sizeof(struct pmupipe_ioc_alarm)
 * @action: &enum pmupipe_alarm_action
 * @history_ns: to arm: how much before an incident the rings are to keep
 * @timestamp_ns: to raise: when the incident was. Returned as in force
 * @out_numerator: the count in the tick that raised it, or how late that was
 * @out_denominator: the other count, or 1
 * @out_cpu: of that tick
 * @out_trigger: its index, or PMUPIPE_BY_REQUEST
 * @out_state: &enum pmupipe_alarm_state
 * @reserved: must be 0
 *
 * While it is raised, poll() gives POLLPRI, and an overwriting ring loses new
 * packets rather than the incident's history.
 */
struct pmupipe_ioc_alarm {
	__u32 size;
	__u32 action;
	__aligned_u64 history_ns;
	__aligned_u64 timestamp_ns;
	__aligned_u64 out_numerator;
	__aligned_u64 out_denominator;
	__u32 out_cpu;
	__u32 out_trigger;
	__u32 out_state;
	__u32 reserved;
};

/* In /proc/PID/fd, a counts descriptor is a link to "anon_inode:" and this. */
#define PMUPIPE_COUNTS_NAME		"[pmupipe-counts]"
/* Per capture. A thread takes a place from its first reading until it exits. */
#define PMUPIPE_COUNTS_MAX_THREADS	4096
/* In an epoch: values may lack the time for which their events waited for a turn. */
#define PMUPIPE_EPOCH_MULTIPLEXED	(1ULL << 63)

/**
 * struct pmupipe_ioc_counts - PMUPIPE_IOC_READ_COUNTS, on a counts descriptor
 * @size: sizeof(struct pmupipe_ioc_counts)
 * @nr_values: the room in @values, at most PMUPIPE_MAX_EVENTS
 * @values: address of an array of __u64, all of which is written: what each
 *	event of the selection, in its order, has counted for the calling thread
 *	since @out_epoch began
 * @out_counted: bit n is set if value n was counted. The others are 0
 * @out_epoch: two readings can be subtracted only if this is the same in both,
 *	and then so is @out_counted. Never 0, and never shared by two threads
 *
 * An epoch ends with a stop, a new selection or an exec, and when the thread
 * runs on a CPU that counts other events than before: one that has lost a
 * counter, whose core type lacks an event, or that is not sampled. While nothing
 * is counted, each reading has an epoch of its own. Turns end no epoch: see
 * PMUPIPE_EPOCH_MULTIPLEXED.
 */
struct pmupipe_ioc_counts {
	__u32 size;
	__u32 nr_values;
	__aligned_u64 values;
	__aligned_u64 out_counted;
	__aligned_u64 out_epoch;
};

/*
 * A counts descriptor can be mapped: one page, read-only, at offset 0. It begins
 * with this many __u32. Each time that a process closes such a descriptor, the one
 * at its pid modulo this number changes. So a library can tell, without a system
 * call, that a descriptor's number may have come to mean another file. The count
 * changes before close() returns, which is too late for a thread that races with it,
 * and it is that of the caller, even if another process shares its descriptors.
 */
#define PMUPIPE_NR_CLOSE_COUNTS	1024

#define PMUPIPE_IOC_TYPE	0xb9

#define PMUPIPE_IOC_INFO	_IO(PMUPIPE_IOC_TYPE, 0x40)
#define PMUPIPE_IOC_PMU		_IO(PMUPIPE_IOC_TYPE, 0x41)
#define PMUPIPE_IOC_RINGS	_IO(PMUPIPE_IOC_TYPE, 0x42)
#define PMUPIPE_IOC_SELECT	_IO(PMUPIPE_IOC_TYPE, 0x43)
#define PMUPIPE_IOC_SELECTION	_IO(PMUPIPE_IOC_TYPE, 0x44)
#define PMUPIPE_IOC_START	_IO(PMUPIPE_IOC_TYPE, 0x45)
#define PMUPIPE_IOC_STOP	_IO(PMUPIPE_IOC_TYPE, 0x46)
#define PMUPIPE_IOC_STATS	_IO(PMUPIPE_IOC_TYPE, 0x47)
#define PMUPIPE_IOC_SWITCHES	_IO(PMUPIPE_IOC_TYPE, 0x48)
#define PMUPIPE_IOC_OPEN_COUNTS	_IO(PMUPIPE_IOC_TYPE, 0x49)
#define PMUPIPE_IOC_FLUSH	_IO(PMUPIPE_IOC_TYPE, 0x4a)
#define PMUPIPE_IOC_TRIGGERS	_IO(PMUPIPE_IOC_TYPE, 0x4b)
#define PMUPIPE_IOC_ALARM	_IO(PMUPIPE_IOC_TYPE, 0x4c)
#define PMUPIPE_IOC_SYMBOL	_IO(PMUPIPE_IOC_TYPE, 0x4d)

#define PMUPIPE_IOC_READ_COUNTS	_IO(PMUPIPE_IOC_TYPE, 0x60)

/* Only the two ranges of common events can be checked; any other may exist. */
static inline int pmupipe_pmu_lacks(__u64 common, __u64 extended, __u32 code)
{
	if (code < 64)
		return !(common >> code & 1);
	code -= PMUPIPE_EXTENDED_EVENT_BASE;
	return code < 64 && !(extended >> code & 1);
}

#endif /* _UAPI_PMUPIPE_IOCTL_H */
