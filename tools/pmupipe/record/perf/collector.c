// SPDX-License-Identifier: MIT
#include "base/clock.h"
#include "collector.h"

/* Groups start and stop one after another. Only a longer lack than that is a wait for counters. */
#define READING_SKEW_NS	(500 * NS_PER_US)
#define SWITCH_SKEW_NS	(10 * NS_PER_US)

struct task_record {
	uint64_t time_ns;
	const struct perf_event_header *record;
};

/* Valid until the tail moves past it. At most one in a ring's length goes round the end. */
static inline const struct perf_event_header *record_at(struct perf_cpu *cpu, uint64_t position)
{
	const struct perf_event_mmap_page *ring = cpu->events.ring;
	const uint8_t *data = (const uint8_t *)ring + ring->data_offset;
	size_t at = position & (cpu->events.ring_bytes - 1), room = cpu->events.ring_bytes - at;
	const struct perf_event_header *record = (const void *)(data + at);

	if (record->size <= room)
		return record;
	cpu->wrapped.used = 0;
	buffer_end(&cpu->wrapped, record->size);
	buffer_add(&cpu->wrapped, record, room);
	buffer_add(&cpu->wrapped, data, record->size - room);
	return (const void *)cpu->wrapped.data;
}

static uint64_t head_of(const struct perf_cpu *cpu)
{
	/* Pairs with the kernel's barrier after a record. */
	return __atomic_load_n(&cpu->events.ring->data_head, __ATOMIC_ACQUIRE);
}

/* A thread may be forked on one CPU and run on another, so all of these come first. */
static void follow_tasks(struct collector *collector)
{
	struct task_record *all = NULL;
	size_t nr = 0;

	for (struct perf_cpu *cpu = collector->cpus; cpu < collector->cpus + collector->nr_cpus;
	     cpu++) {
		const uint8_t *data = (uint8_t *)cpu->events.ring + cpu->events.ring->data_offset;
		uint64_t head = head_of(cpu), mask = cpu->events.ring_bytes - 1, at = cpu->head;

		for (cpu->head = head; at < head;) {
			const struct perf_event_header *record = (const void *)(data + (at & mask));

			at += record->size;
			if (record->type == PERF_RECORD_SAMPLE)
				continue;
			record = record_at(cpu, at - record->size);
			if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_COMM ||
			    record->type == PERF_RECORD_EXIT)
				*append(all, nr) = (struct task_record) {
					id_of(record)->time_ns, record,
				};
		}
	}
	sort(all, nr, compare_u64);
	for (size_t i = 0; i < nr; i++)
		tasks_apply(&collector->tasks, all[i].record);
	free(all);
}

static void put_shares(struct perf_cpu *cpu, const struct plan *plan)
{
	const uint64_t *now = cpu->reading.running_ns, *before = cpu->last_reading.running_ns;
	double whole_ns = (double)(int64_t)(now[SIDEBAND] - before[SIDEBAND]);
	double skew_ns = READING_SKEW_NS + SWITCH_SKEW_NS * (double)cpu->batch.nr_switches;
	/* We may have been preempted between the readings of two groups. */
	double delay_ns = (double)(cpu->reading.took_ns + cpu->last_reading.took_ns);
	bool is_needed = cpu->packets.is_multiplexed;
	double shares[PMUPIPE_MAX_EVENTS];

	for (unsigned int i = 0; i < plan->events.nr; i++) {
		double own_ns = (double)(int64_t)(now[plan->groups[i]] - before[plan->groups[i]]);
		bool has_waited = whole_ns - own_ns - delay_ns >
				  MIN(skew_ns, MAX(READING_SKEW_NS, whole_ns / 4));

		has_waited |= whole_ns > 0 && own_ns <= 0 && cpu->packets.is_multiplexed;
		shares[i] = has_waited ? MAX(own_ns, 0) / whole_ns : 1;
		is_needed |= has_waited && cpu->events.present >> i & 1;
	}
	if (is_needed && whole_ns > 0)
		packets_put_shares(&cpu->packets, &cpu->batch, shares);
}

/* A thread that runs when we attach shows only at its first tick or switch. False to wait. */
static bool identify(struct collector *collector, struct perf_cpu *cpu, bool is_last)
{
	const struct plan *plan = collector->plan;
	struct batch *batch = &cpu->batch;

	if (batch->is_known || !plan->has_switches)
		return true;
	if (plan->is_of_program && !cpu->reading.running_ns[SIDEBAND])
		batch_assume(batch, NULL, PMUPIPE_ID_FOREIGN);
	else if (!plan->is_of_program && cpu->read_ns - batch->start_ns > 2 * plan->period_ns)
		batch_assume(batch, NULL, PMUPIPE_ID_IDLE);
	else if (is_last && collector->first_root)
		batch_assume(batch, collector->first_root, collector->first_root->description.tid);
	return batch->is_known || is_last || !collector->is_writing;
}

static void close_batch(struct collector *collector, struct perf_cpu *cpu, bool is_last)
{
	uint64_t tail = cpu->events.ring->data_tail, mask = cpu->events.ring_bytes - 1;

	while (tail < cpu->head) {
		const struct perf_event_header *record = record_at(cpu, tail);

		if (id_of(record)->time_ns > cpu->read_ns)
			break;
		batch_add(&cpu->batch, record);
		if ((const void *)record != cpu->wrapped.data)
			tail += batch_add_ticks(&cpu->batch, record, (const char *)record +
						MIN(cpu->head - tail, mask + 1 - (tail & mask)),
						cpu->read_ns);
		tail += record->size;
	}
	if (!identify(collector, cpu, is_last))
		return;
	batch_close(&cpu->batch, cpu->read_ns, cpu->reading.counts);
	if (collector->is_writing) {
		put_shares(cpu, collector->plan);
		packets_put_batch(&cpu->packets, &cpu->batch);
	} else {
		memcpy(cpu->batch.given, cpu->reading.counts, sizeof(cpu->batch.given));
	}
	batch_restart(&cpu->batch);
	cpu->last_reading = cpu->reading;
	/* Our reads before the tail. Pairs with the kernel's barrier before it overwrites. */
	__atomic_store_n(&cpu->events.ring->data_tail, tail, __ATOMIC_RELEASE);
}

/* Reading interrupts the CPU, and walks all of the program's threads. */
static bool may_have_counted(const struct perf_cpu *cpu)
{
	return !cpu->batch.plan->is_of_program || !cpu->batch.is_known || cpu->batch.task ||
	       head_of(cpu) != cpu->events.ring->data_tail;
}

void collector_collect(struct collector *collector, bool is_last)
{
	uint64_t start_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);

	for (size_t i = 0; i < collector->nr_cpus; i++) {
		struct perf_cpu *cpu = &collector->cpus[i];

		cpu->read_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
		if (!is_last && !may_have_counted(cpu))
			continue;
		cpu_events_read(&cpu->events, &cpu->reading);
		cpu->reading.took_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW) - cpu->read_ns;
	}
	follow_tasks(collector);
	for (size_t i = 0; i < collector->nr_cpus; i++)
		close_batch(collector, &collector->cpus[i], is_last);
	tasks_forget_exited(&collector->tasks, start_ns);
}

/* Also those that never run, since they may link a process to its ancestor. */
static void describe(struct perf_task *task, void *context)
{
	struct perf_cpu *cpu = context;

	task->version++;
	if (!task->exit_ns)
		packets_put_task(&cpu->packets, &cpu->batch, task);
}

void collector_start_writing(struct collector *collector)
{
	collector_collect(collector, false);
	collector->is_writing = true;
	for (size_t i = 0; i < collector->nr_cpus; i++) {
		struct perf_cpu *cpu = &collector->cpus[i];

		packets_put_state(&cpu->packets, &cpu->batch, PMUPIPE_STATE_START);
		if (!i)
			tasks_for_each(&collector->tasks, describe, cpu);
	}
}

void collector_stop_writing(struct collector *collector)
{
	collector_collect(collector, true);
	collector->is_writing = false;
	for (size_t i = 0; i < collector->nr_cpus; i++) {
		struct perf_cpu *cpu = &collector->cpus[i];

		packets_put_state(&cpu->packets, &cpu->batch, PMUPIPE_STATE_STOP);
		/* Whoever ran as the events stopped has left unseen. */
		if (collector->plan->is_of_program)
			batch_assume(&cpu->batch, NULL, PMUPIPE_ID_FOREIGN);
		else
			cpu->batch.is_known = false;
	}
}
