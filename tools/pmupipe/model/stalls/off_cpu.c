// SPDX-License-Identifier: MIT
#include <sys/param.h>

#include "off_cpu.h"
#include "util/memory.h"

/* The first is twice the switches that a chunk can hold. */
#define WAITING_PER_CPU	(64 << 10)
#define MAX_WAITING	(512 << 10)
#define HISTORY		8

struct change {
	uint64_t time_ns;
	struct thread *thread;
	uint32_t migrations;
	uint16_t cpu;
	uint8_t departure;
	bool after_blindness;	/* or into it: the capture does not say who ran */
};

struct cpu_history {
	/* As runs arrive. */
	uint64_t end_ns;
	bool is_blind;
	struct change *waiting;
	size_t nr_waiting;
	size_t nr_taken;
	/* As changes are settled: the latest first. */
	uint64_t blind_until_ns;
	struct change recent[HISTORY];
};

void absences_init(struct absences *absences, struct stalls *stalls)
{
	*absences = (struct absences) {
		stalls, zeroed(PMUPIPE_MAX_CPUS, sizeof(struct cpu_history *)),
	};
}

static const struct thread *longest_since(const struct cpu_history *cpu, uint64_t since_ns,
					  uint64_t until_ns)
{
	const struct thread *longest = NULL;
	uint64_t longest_ns = 0;

	for (size_t i = 0; i < HISTORY && cpu->recent[i].time_ns >= since_ns; i++) {
		if (until_ns - cpu->recent[i].time_ns > longest_ns) {
			longest_ns = until_ns - cpu->recent[i].time_ns;
			longest = cpu->recent[i].thread;
		}
		until_ns = cpu->recent[i].time_ns;
	}
	return longest;
}

static void end_absence(struct absences *absences, const struct change *back)
{
	const struct absence *away = &back->thread->absence;
	const struct cpu_history *left = absences->by_cpu[away->cpu];
	uint32_t moves = back->cpu != away->cpu;
	struct stall stall = {
		back->thread, NULL, STALL_PREEMPTED, away->cpu, away->since_ns,
		back->time_ns - away->since_ns,
	};

	if (away->departure == PMUPIPE_DEPARTURE_FUTEX)
		stall.cause = STALL_LOCK;
	else if (away->departure == PMUPIPE_DEPARTURE_BLOCKED)
		stall.cause = STALL_BLOCKED;
	else if (away->departure != PMUPIPE_DEPARTURE_PREEMPTED)
		return;
	/* It may have run unseen: on a CPU that was not sampled, or while switches were lost. */
	if (back->migrations - away->migrations != moves ||
	    left->blind_until_ns >= away->since_ns ||
	    absences->by_cpu[back->cpu]->blind_until_ns >= away->since_ns)
		return;
	stall.other = longest_since(left, away->since_ns, back->time_ns);
	stalls_add(absences->stalls, stall);
}

static void settle(struct absences *absences, const struct change *change)
{
	struct cpu_history *cpu = absences->by_cpu[change->cpu];
	struct thread *leaving = cpu->recent->thread;
	bool in_order = change->time_ns >= absences->settled_ns;

	if (change->after_blindness || !in_order)
		cpu->blind_until_ns = MAX(change->time_ns, absences->settled_ns);
	else if (leaving)
		leaving->absence = (struct absence) {
			change->time_ns, cpu->recent->migrations, change->cpu, change->departure,
		};
	if (change->thread && change->thread->absence.departure) {
		if (in_order)
			end_absence(absences, change);
		change->thread->absence.departure = PMUPIPE_DEPARTURE_NONE;
	}
	memmove(cpu->recent + 1, cpu->recent, sizeof(cpu->recent) - sizeof(*cpu->recent));
	*cpu->recent = *change;
	absences->settled_ns = MAX(absences->settled_ns, change->time_ns);
}

static bool is_earlier(const struct cpu_history *one, const struct cpu_history *other)
{
	return one->waiting[one->nr_taken].time_ns < other->waiting[other->nr_taken].time_ns;
}

static void sift_down(struct cpu_history **heap, size_t nr, size_t at)
{
	for (size_t child; (child = 2 * at + 1) < nr; at = child) {
		struct cpu_history *parent = heap[at];

		child += child + 1 < nr && is_earlier(heap[child + 1], heap[child]);
		if (!is_earlier(heap[child], parent))
			break;
		heap[at] = heap[child];
		heap[child] = parent;
	}
}

static void drop_taken(struct cpu_history *cpu)
{
	struct change *all = cpu->waiting;
	size_t nr = cpu->nr_waiting;

	cpu->waiting = NULL;
	cpu->nr_waiting = 0;
	for (; cpu->nr_taken < nr; cpu->nr_taken++)
		*append(cpu->waiting, cpu->nr_waiting) = all[cpu->nr_taken];
	cpu->nr_taken = 0;
	free(all);
}

/* Each CPU's changes are in order, so a heap of the CPUs yields the earliest. */
static void settle_oldest(struct absences *absences, size_t nr)
{
	struct cpu_history *heap[PMUPIPE_MAX_CPUS];
	size_t nr_cpus = 0;

	for (unsigned int cpu = 0; cpu < PMUPIPE_MAX_CPUS; cpu++)
		if (absences->by_cpu[cpu] && absences->by_cpu[cpu]->nr_waiting)
			heap[nr_cpus++] = absences->by_cpu[cpu];
	for (size_t at = nr_cpus / 2; at--;)
		sift_down(heap, nr_cpus, at);
	for (absences->nr_waiting -= nr; nr && nr_cpus; nr--) {
		struct cpu_history *cpu = *heap;

		settle(absences, &cpu->waiting[cpu->nr_taken++]);
		if (cpu->nr_taken == cpu->nr_waiting) {
			drop_taken(cpu);
			*heap = heap[--nr_cpus];
		}
		sift_down(heap, nr_cpus, 0);
	}
	while (nr_cpus)
		drop_taken(heap[--nr_cpus]);
}

void absences_add(struct absences *absences, const struct run *run, struct thread *thread)
{
	struct cpu_history *cpu = absences->by_cpu[run->cpu] ?: zeroed(1, sizeof(*cpu));
	bool is_blind = run->owner == RUN_UNATTRIBUTED, has_hole = run->start_ns != cpu->end_ns;

	if (!absences->by_cpu[run->cpu]) {
		absences->by_cpu[run->cpu] = cpu;
		absences->max_waiting = MIN(absences->max_waiting + WAITING_PER_CPU, MAX_WAITING);
	}
	if (run->switched_in || has_hole) {
		*append(cpu->waiting, cpu->nr_waiting) = (struct change) {
			run->start_ns, thread, run->migrations, run->cpu, run->departure,
			is_blind || cpu->is_blind || has_hole,
		};
		if (++absences->nr_waiting == absences->max_waiting)
			settle_oldest(absences, absences->nr_waiting / 2);
	}
	cpu->end_ns = run->end_ns;
	cpu->is_blind = is_blind;
}

void absences_finish(struct absences *absences)
{
	settle_oldest(absences, absences->nr_waiting);
	for (unsigned int cpu = 0; cpu < PMUPIPE_MAX_CPUS; cpu++)
		free(absences->by_cpu[cpu]);
	free(absences->by_cpu);
}
