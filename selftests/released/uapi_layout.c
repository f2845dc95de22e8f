// SPDX-License-Identifier: GPL-2.0-only
/* Compiles only while uapi/ is as it was released. Add lines, and change none. */
#include <assert.h>
#include <stddef.h>

#include "pmupipe_ioctl.h"
#include "pmupipe_packet.h"

#define FIELD(type, field, offset, bytes) \
	static_assert(offsetof(struct pmupipe_##type, field) == (offset) && \
		      sizeof(((struct pmupipe_##type *)0)->field) == (bytes), #type "." #field)
/* For what does not state its own size, and so cannot grow. */
#define SIZE(type, bytes)	static_assert(sizeof(struct pmupipe_##type) == (bytes), #type)
#define VALUE(name, value)	static_assert(PMUPIPE_##name == (value), #name)

SIZE(cpu_set, 16);
FIELD(cpu_set, bits, 0, 8);
FIELD(cpu_set, bytes, 8, 4);

FIELD(ioc_info, size, 0, 4);
FIELD(ioc_info, out_abi_version, 4, 4);
FIELD(ioc_info, out_features, 8, 8);
FIELD(ioc_info, out_nr_cpus, 16, 4);
FIELD(ioc_info, out_nr_pmus, 20, 4);

FIELD(ioc_pmu, size, 0, 4);
FIELD(ioc_pmu, index, 4, 4);
FIELD(ioc_pmu, cpus, 8, 16);
FIELD(ioc_pmu, out_name, 24, 32);
FIELD(ioc_pmu, out_common_events, 56, 8);
FIELD(ioc_pmu, out_extended_events, 64, 8);
FIELD(ioc_pmu, out_nr_counters, 72, 4);
FIELD(ioc_pmu, out_midr, 76, 4);

FIELD(ioc_rings, size, 0, 4);
FIELD(ioc_rings, flags, 4, 4);
FIELD(ioc_rings, cpus, 8, 16);
FIELD(ioc_rings, ring_bytes, 24, 4);
FIELD(ioc_rings, watermark_bytes, 28, 4);
FIELD(ioc_rings, out_map_stride, 32, 8);
FIELD(ioc_rings, out_consumer_offset, 40, 8);
FIELD(ioc_rings, out_producer_offset, 48, 8);
FIELD(ioc_rings, out_data_offset, 56, 8);

FIELD(ring_producer, head, 0, 8);
FIELD(ring_producer, tail, 8, 8);

FIELD(ring_consumer, tail, 0, 8);

FIELD(ioc_event, size, 0, 4);
FIELD(ioc_event, flags, 4, 4);
FIELD(ioc_event, code, 8, 4);
FIELD(ioc_event, uid, 12, 4);
FIELD(ioc_event, group, 16, 4);

FIELD(ioc_selection, size, 0, 4);
FIELD(ioc_selection, flags, 4, 4);
FIELD(ioc_selection, cpus, 8, 16);
FIELD(ioc_selection, period_ns, 24, 8);
FIELD(ioc_selection, events, 32, 8);
FIELD(ioc_selection, nr_events, 40, 4);
FIELD(ioc_selection, out_generation, 44, 4);

FIELD(ioc_control, size, 0, 4);
FIELD(ioc_control, flags, 4, 4);

FIELD(ioc_stats, size, 0, 4);
FIELD(ioc_stats, cpu, 4, 4);
FIELD(ioc_stats, out_due, 8, 8);
FIELD(ioc_stats, out_samples, 16, 8);
FIELD(ioc_stats, out_lost, 24, 8);
FIELD(ioc_stats, out_missed, 32, 8);
FIELD(ioc_stats, out_throttled, 40, 8);
FIELD(ioc_stats, out_bad_tails, 48, 8);
FIELD(ioc_stats, out_nr_sets, 56, 8);
FIELD(ioc_stats, out_idle, 64, 8);
FIELD(ioc_stats, out_triggers, 72, 8);

FIELD(ioc_switches, size, 0, 4);
FIELD(ioc_switches, flags, 4, 4);

FIELD(ioc_trigger, size, 0, 4);
FIELD(ioc_trigger, kind, 4, 4);
FIELD(ioc_trigger, threshold, 8, 8);
FIELD(ioc_trigger, numerator, 16, 4);
FIELD(ioc_trigger, denominator, 20, 4);
FIELD(ioc_trigger, ticks, 24, 4);

FIELD(ioc_triggers, size, 0, 4);
FIELD(ioc_triggers, nr_triggers, 4, 4);
FIELD(ioc_triggers, triggers, 8, 8);

FIELD(ioc_alarm, size, 0, 4);
FIELD(ioc_alarm, action, 4, 4);
FIELD(ioc_alarm, history_ns, 8, 8);
FIELD(ioc_alarm, timestamp_ns, 16, 8);
FIELD(ioc_alarm, out_numerator, 24, 8);
FIELD(ioc_alarm, out_denominator, 32, 8);
FIELD(ioc_alarm, out_cpu, 40, 4);
FIELD(ioc_alarm, out_trigger, 44, 4);
FIELD(ioc_alarm, out_state, 48, 4);

FIELD(ioc_counts, size, 0, 4);
FIELD(ioc_counts, nr_values, 4, 4);
FIELD(ioc_counts, values, 8, 8);
FIELD(ioc_counts, out_counted, 16, 8);
FIELD(ioc_counts, out_epoch, 24, 8);

SIZE(pkt_header, 8);
FIELD(pkt_header, type, 0, 4);
FIELD(pkt_header, length, 4, 4);

SIZE(pkt_sample, 16);
FIELD(pkt_sample, header, 0, 8);
FIELD(pkt_sample, timestamp_ns, 8, 8);

SIZE(pkt_pair, 6);
FIELD(pkt_pair, uid, 0, 2);
FIELD(pkt_pair, delta, 2, 4);

SIZE(pkt_wide_pair, 10);
FIELD(pkt_wide_pair, uid, 0, 2);
FIELD(pkt_wide_pair, delta, 2, 8);

SIZE(pkt_gap, 28);
FIELD(pkt_gap, header, 0, 8);
FIELD(pkt_gap, timestamp_ns, 8, 8);
FIELD(pkt_gap, ticks, 16, 8);
FIELD(pkt_gap, cause, 24, 4);

SIZE(pkt_state, 32);
FIELD(pkt_state, header, 0, 8);
FIELD(pkt_state, timestamp_ns, 8, 8);
FIELD(pkt_state, period_ns, 16, 8);
FIELD(pkt_state, generation, 24, 4);
FIELD(pkt_state, reason, 28, 4);

SIZE(pkt_waiting, 16);
FIELD(pkt_waiting, header, 0, 8);
FIELD(pkt_waiting, timestamp_ns, 8, 8);

SIZE(pkt_switch, 30);
FIELD(pkt_switch, header, 0, 8);
FIELD(pkt_switch, timestamp_ns, 8, 8);
FIELD(pkt_switch, pid, 16, 4);
FIELD(pkt_switch, tid, 20, 4);
FIELD(pkt_switch, migrations, 24, 4);
FIELD(pkt_switch, departure, 28, 2);

SIZE(pkt_switch_gap, 24);
FIELD(pkt_switch_gap, header, 0, 8);
FIELD(pkt_switch_gap, timestamp_ns, 8, 8);
FIELD(pkt_switch_gap, records, 16, 8);

SIZE(pkt_task, 72);
FIELD(pkt_task, header, 0, 8);
FIELD(pkt_task, timestamp_ns, 8, 8);
FIELD(pkt_task, pid, 16, 4);
FIELD(pkt_task, tid, 20, 4);
FIELD(pkt_task, parent_pid, 24, 4);
FIELD(pkt_task, reason, 28, 4);
FIELD(pkt_task, process_birth_ns, 32, 8);
FIELD(pkt_task, thread_birth_ns, 40, 8);
FIELD(pkt_task, parent_birth_ns, 48, 8);
FIELD(pkt_task, comm, 56, 16);

VALUE(ABI_VERSION, 1);
VALUE(FEATURE_SAMPLING, 1);
VALUE(FEATURE_SWITCHES, 2);
VALUE(FEATURE_COUNTS, 4);
VALUE(FEATURE_MULTIPLEX, 8);
VALUE(FEATURE_FLUSH, 16);
VALUE(FEATURE_SKIP_IDLE, 32);
VALUE(FEATURE_FLIGHT, 64);
VALUE(PMU_NAME_BYTES, 32);
VALUE(EXTENDED_EVENT_BASE, 0x4000);
VALUE(RINGS_OVERWRITE, 1);
VALUE(EVENT_EXCLUDE_USER, 1);
VALUE(EVENT_EXCLUDE_KERNEL, 2);
VALUE(SELECTION_SKIP_IDLE, 1);
VALUE(SWITCHES_ON, 1);
VALUE(THRESHOLD_SHIFT, 32);
VALUE(PER_TICK, 0xffffffff);
VALUE(TRIGGER_BELOW, 0);
VALUE(TRIGGER_ABOVE, 1);
VALUE(TRIGGER_LATE, 2);
VALUE(ALARM_QUERY, 0);
VALUE(ALARM_ARM, 1);
VALUE(ALARM_RAISE, 2);
VALUE(ALARM_DISARM, 3);
VALUE(ALARM_OFF, 0);
VALUE(ALARM_ARMED, 1);
VALUE(ALARM_RAISED, 2);
VALUE(BY_REQUEST, 0xffffffff);
VALUE(EPOCH_MULTIPLEXED, 0x8000000000000000);
VALUE(IOC_TYPE, 0xb9);
VALUE(IOC_INFO, 0xb940);
VALUE(IOC_PMU, 0xb941);
VALUE(IOC_RINGS, 0xb942);
VALUE(IOC_SELECT, 0xb943);
VALUE(IOC_SELECTION, 0xb944);
VALUE(IOC_START, 0xb945);
VALUE(IOC_STOP, 0xb946);
VALUE(IOC_STATS, 0xb947);
VALUE(IOC_SWITCHES, 0xb948);
VALUE(IOC_OPEN_COUNTS, 0xb949);
VALUE(IOC_FLUSH, 0xb94a);
VALUE(IOC_TRIGGERS, 0xb94b);
VALUE(IOC_ALARM, 0xb94c);
VALUE(IOC_READ_COUNTS, 0xb960);
VALUE(FAMILY_PRIVATE, 48);
VALUE(PKT_SAMPLE, 0xc000000);
VALUE(PKT_WIDE_SAMPLE, 0xc0000000);
VALUE(PKT_GAP, 0xc0010000);
VALUE(PKT_STATE, 0xc0020000);
VALUE(PKT_SWITCH, 0xc0030000);
VALUE(PKT_WIDE_SWITCH, 0xc0040000);
VALUE(PKT_SWITCH_GAP, 0xc0050000);
VALUE(PKT_TASK, 0xc0060000);
VALUE(PKT_WAITING, 0xc0070000);
VALUE(GAP_LOST, 0);
VALUE(GAP_LATE, 1);
VALUE(GAP_THROTTLED, 2);
VALUE(GAP_PAUSED, 3);
VALUE(GAP_IDLE, 4);
VALUE(STATE_START, 0);
VALUE(STATE_STOP, 1);
VALUE(STATE_RESELECT, 2);
VALUE(STATE_OFFLINE, 3);
VALUE(STATE_ONLINE, 4);
VALUE(STATE_COUNTERS, 5);
VALUE(STATE_TURN, 6);
VALUE(STATE_MARK, 7);
VALUE(ID_IDLE, 0);
VALUE(ID_FOREIGN, 0xfffffffe);
VALUE(ID_UNKNOWN, 0xffffffff);
VALUE(DEPARTURE_NONE, 0);
VALUE(DEPARTURE_PREEMPTED, 1);
VALUE(DEPARTURE_FUTEX, 2);
VALUE(DEPARTURE_BLOCKED, 3);
VALUE(DEPARTURE_OTHER, 4);
VALUE(TASK_SEEN, 0);
VALUE(TASK_FORK, 1);
VALUE(TASK_EXEC, 2);
VALUE(TASK_RENAME, 3);
VALUE(COMM_BYTES, 16);

FIELD(ioc_pmu, out_max_code, 80, 4);
FIELD(ioc_pmu, out_flags, 84, 4);

FIELD(ioc_event, skipped_pmus, 20, 4);

FIELD(ioc_symbol, size, 0, 4);
FIELD(ioc_symbol, reserved, 4, 4);
FIELD(ioc_symbol, address, 8, 8);
FIELD(ioc_symbol, text, 16, 8);

SIZE(pkt_ip, 24);
FIELD(pkt_ip, header, 0, 8);
FIELD(pkt_ip, timestamp_ns, 8, 8);
FIELD(pkt_ip, ip, 16, 8);

SIZE(pkt_stack, 26);
FIELD(pkt_stack, header, 0, 8);
FIELD(pkt_stack, timestamp_ns, 8, 8);
FIELD(pkt_stack, ip, 16, 8);
FIELD(pkt_stack, stack_bytes, 24, 2);

SIZE(pkt_sched, 34);
FIELD(pkt_sched, change, 0, 30);
FIELD(pkt_sched, run_delay, 30, 4);

SIZE(pkt_faults, 32);
FIELD(pkt_faults, header, 0, 8);
FIELD(pkt_faults, timestamp_ns, 8, 8);
FIELD(pkt_faults, minor, 16, 8);
FIELD(pkt_faults, major, 24, 8);

VALUE(PERIOD_MIN_NS, 10000);
VALUE(PERIOD_MAX_NS, 10000000000);
VALUE(MAX_EVENTS, 64);
VALUE(RING_MIN_BYTES, 8192);
VALUE(RING_MAX_BYTES, 0x10000000);
VALUE(FEATURE_CORE_TYPES, 128);
VALUE(FEATURE_IPS, 256);
VALUE(PMU_NO_INTERRUPT, 1);
VALUE(OVERWRITE_MIN_BYTES, 0x10000);
VALUE(OVERWRITE_PARTS, 16);
VALUE(SWITCHES_STATES, 2);
VALUE(SWITCHES_IPS, 4);
VALUE(SWITCHES_STACKS, 8);
VALUE(SYMBOL_BYTES, 1024);
VALUE(MAX_TRIGGERS, 8);
VALUE(COUNTS_MAX_THREADS, 4096);
VALUE(NR_CLOSE_COUNTS, 1024);
VALUE(IOC_SYMBOL, 0xb94d);
VALUE(PKT_IP, 0xc0080000);
VALUE(PKT_WIDE_IP, 0xc0090000);
VALUE(PKT_STACK, 0xc00a0000);
VALUE(PKT_WIDE_STACK, 0xc00b0000);
VALUE(PKT_SCHED, 0xc00c0000);
VALUE(PKT_WIDE_SCHED, 0xc00d0000);
VALUE(PKT_FAULTS, 0xc00e0000);
VALUE(IP_HIDDEN_USER, 0);
VALUE(IP_HIDDEN_KERNEL, 0xffffffffffffffff);
VALUE(MAX_STACK_DEPTH, 128);
VALUE(DEPARTURE_THROTTLED, 5);
VALUE(DEPARTURE_EXITED, 6);
VALUE(RUN_DELAY_SHIFT, 8);
