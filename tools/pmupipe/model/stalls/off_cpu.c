// SPDX-License-Identifier: MIT
/* Stalls off the CPU: from the switch that takes a thread away to the one that brings it back. */
#include "stalls.h"

#define HISTORY	8

struct cpu_history {
	uint64_t end_ns;
	bool is_blind;		/* the capture does not say who runs */
	uint64_t blind_until_ns;
	uint32_t migrations;	/* of the thread that runs */
	unsigned int latest;
	struct arrival {
		uint64_t time_ns;
		struct thread *thread;
	} recent[HISTORY];
};

static const struct thread *longest_since(const struct cpu_history *cpu, uint64_t since_ns,
					  uint64_t until_ns)
{
	const struct thread *longest = NULL;
	uint64_t longest_ns = 0;

	for (unsigned int age = 0; age < HISTORY; age++) {
		const struct arrival *arrival = &cpu->recent[(cpu->latest - age) % HISTORY];

		if (arrival->time_ns < since_ns)
			break;
		if (until_ns - arrival->time_ns > longest_ns) {
			longest_ns = until_ns - arrival->time_ns;
			longest = arrival->thread;
		}
		until_ns = arrival->time_ns;
	}
	return longest;
}

static void add_return(struct stalls *stalls, const struct slice *back, struct thread *thread)
{
	const struct switch_out *away = &thread->switch_out;
	const struct cpu_history *left = stalls->histories[away->cpu];
	uint32_t moves = back->cpu != away->cpu;
	struct stall stall = {
		thread, NULL, STALL_PREEMPTED, away->cpu, away->time_ns,
		back->start_ns - away->time_ns,
	};

	if (away->prev_state == PREV_STATE_THROTTLED ||
	    thread->states.last_throttled_ns > stall.length_ns / 2)
		stall.cause = STALL_THROTTLED;
	else if (away->prev_state == PREV_STATE_FUTEX)
		stall.cause = STALL_LOCK;
	else if (away->prev_state == PREV_STATE_BLOCKED)
		stall.cause = STALL_BLOCKED;
	else if (away->prev_state != PREV_STATE_PREEMPTED)
		return;
	if (stall.cause == STALL_PREEMPTED)
		thread->preempted_ns += stall.length_ns;
	/* It may have run unseen: on a CPU that was not sampled, or while switches were lost. */
	if (back->owner.migrations - away->migrations != moves ||
	    back->start_ns < away->time_ns + MIN_STALL_NS ||
	    left->blind_until_ns >= away->time_ns ||
	    stalls->histories[back->cpu]->blind_until_ns >= away->time_ns)
		return;
	stall.other = longest_since(left, away->time_ns, back->start_ns);
	stalls_add(stalls, &stall);
}

void off_cpu_add_slice(struct stalls *stalls, const struct slice *slice, struct thread *thread)
{
	struct cpu_history *cpu = get_or_zeroed(stalls->histories[slice->cpu], sizeof(*cpu));
	struct thread *leaving = cpu->recent[cpu->latest % HISTORY].thread;
	bool has_hole = slice->start_ns != cpu->end_ns, was_blind = cpu->is_blind;

	cpu->end_ns = slice->end_ns;
	cpu->is_blind = slice->owner.kind == OWNER_UNKNOWN;
	if (!slice->switched_in && !has_hole)
		return;

	if (cpu->is_blind || was_blind || has_hole)
		cpu->blind_until_ns = slice->start_ns;
	else if (leaving)
		leaving->switch_out = (struct switch_out) {
			slice->start_ns, cpu->migrations, slice->cpu, slice->prev_state,
		};
	if (thread && thread->switch_out.prev_state) {
		add_return(stalls, slice, thread);
		thread->switch_out.prev_state = PREV_STATE_NONE;
	}
	cpu->migrations = slice->owner.migrations;
	cpu->recent[++cpu->latest % HISTORY] = (struct arrival) { slice->start_ns, thread };
}
