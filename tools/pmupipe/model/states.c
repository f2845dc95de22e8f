// SPDX-License-Identifier: MIT
#include "states.h"

/* From when a cgroup ran out of quota on a CPU, to when one of its threads ran there again. */
struct throttling {
	uint64_t since_ns;
	uint64_t until_ns;	/* 0 while it lasts */
	uint64_t earlier_ns;	/* of all the times before */
	uint64_t left_ns;	/* when one of its threads last left the CPU */
};

static void spend(const struct states *states, struct thread_states *own, enum thread_state state,
		  uint64_t until_ns)
{
	const struct filter *filter = states->filter;
	uint64_t from_ns = own->until_ns, to_ns = until_ns;

	if (filter->time) {
		from_ns = MAX(from_ns, filter->from_ns);
		to_ns = MIN(to_ns, filter->to_ns);
	}
	own->ns[state] += to_ns - MIN(from_ns, to_ns);
	own->until_ns = MAX(own->until_ns, until_ns);
}

static enum thread_state state_after(enum prev_state prev_state)
{
	static const enum thread_state states[] = {
		[PREV_STATE_NONE] = STATE_SLEEPING, [PREV_STATE_PREEMPTED] = STATE_RUNNABLE,
		[PREV_STATE_FUTEX] = STATE_FUTEX, [PREV_STATE_BLOCKED] = STATE_BLOCKED,
		[PREV_STATE_OTHER] = STATE_SLEEPING, [PREV_STATE_THROTTLED] = STATE_THROTTLED,
		[PREV_STATE_EXITED] = STATE_SLEEPING,
	};

	return states[prev_state];
}

static struct throttling *throttling_of(struct states *states, const struct thread *thread,
					unsigned int cpu, bool adds)
{
	const uint64_t key[] = { (uintptr_t)thread->cgroup, cpu };

	return adds ? map_get_key(&states->throttlings, key, sizeof(key),
				  sizeof(struct throttling)) :
		      map_find_key(&states->throttlings, key, sizeof(key));
}

/* Up to the last time that the cgroup was let go. */
static uint64_t throttled_in_all(const struct throttling *throttling)
{
	if (!throttling)
		return 0;
	return throttling->earlier_ns + MAX(throttling->until_ns, throttling->since_ns) -
	       throttling->since_ns;
}

static void begin_throttling(struct throttling *throttling, uint64_t time_ns)
{
	*throttling = (struct throttling) { time_ns, 0, throttled_in_all(throttling), time_ns };
}

static void leave(struct states *states, struct thread *thread, const struct slice *next)
{
	bool is_throttled = next->prev_state == PREV_STATE_THROTTLED;
	struct throttling *throttling = throttling_of(states, thread, next->cpu, is_throttled);

	thread->states.prev_state = next->prev_state;
	if (is_throttled)
		begin_throttling(throttling, next->start_ns);
	else if (throttling)
		throttling->left_ns = next->start_ns;
}

static bool has_waited_here(const struct thread_states *own, const struct slice *slice)
{
	return (own->prev_state == PREV_STATE_PREEMPTED ||
		own->prev_state == PREV_STATE_THROTTLED) && own->cpu == slice->cpu;
}

/* When it could have run again. The kernel's own account also knows the waits on other CPUs. */
static uint64_t woken_ns(const struct thread_states *own, const struct slice *slice)
{
	int32_t waited = (int32_t)(slice->owner.run_delay - own->run_delay);
	uint64_t waited_ns = (uint64_t)MAX(waited, 0) << RUN_DELAY_SHIFT;

	if (own->prev_state == PREV_STATE_PREEMPTED || own->prev_state == PREV_STATE_THROTTLED)
		return own->until_ns;
	if (!own->has_run_delay || !slice->owner.has_run_delay)
		return slice->start_ns;
	return slice->start_ns - MIN(waited_ns, slice->start_ns);
}

/* From when it was woken, up to the end of its cgroup's last throttling. */
static void spend_throttled(struct states *states, struct thread_states *own,
			    const struct throttling *held, const struct slice *slice)
{
	uint64_t since_ns = MIN(held->since_ns, slice->start_ns), earlier_ns = 0;

	/* Others of its cgroup may have used up whole quotas while it waited. */
	if (own->prev_state == PREV_STATE_THROTTLED || has_waited_here(own, slice))
		earlier_ns = held->earlier_ns - MIN(own->throttled_before_ns, held->earlier_ns);
	spend(states, own, STATE_THROTTLED, MIN(own->until_ns + earlier_ns, since_ns));
	spend(states, own, STATE_RUNNABLE, since_ns);
	spend(states, own, STATE_THROTTLED, held->until_ns ?: slice->start_ns);
}

/* Only the thread that ran is seen to be throttled. Those queued behind it are held back too. */
static void arrive(struct states *states, struct thread *thread, const struct slice *slice)
{
	struct throttling *here = throttling_of(states, thread, slice->cpu, false);
	struct thread_states *own = &thread->states;
	const struct throttling *held = here;
	uint64_t runnable_ns = own->ns[STATE_RUNNABLE];

	/* The quota ran out as another thread slept or exited, or the CPU would not have idled. */
	if (here && here->until_ns && own->has_run && woken_ns(own, slice) <= here->left_ns &&
	    own->migrations == slice->owner.migrations &&
	    states->idle_ns[slice->cpu] >= here->left_ns)
		begin_throttling(here, here->left_ns);
	if (here && !here->until_ns)
		here->until_ns = slice->start_ns;
	if (own->prev_state == PREV_STATE_THROTTLED)
		held = throttling_of(states, thread, own->cpu, false);
	/* It has been on a CPU that is not sampled. */
	if (own->has_run && !states->has_all_cpus)
		own->is_unknown |= slice->owner.migrations - own->migrations !=
				   (slice->cpu != own->cpu);
	own->until_ns = own->until_ns ?: states->start_ns;
	spend(states, own, state_after(own->prev_state), woken_ns(own, slice));
	own->last_throttled_ns = own->ns[STATE_THROTTLED];
	if (held)
		spend_throttled(states, own, held, slice);
	own->last_throttled_ns = own->ns[STATE_THROTTLED] - own->last_throttled_ns;
	spend(states, own, STATE_RUNNABLE, slice->start_ns);
	own->longest_runnable_ns = MAX(own->longest_runnable_ns,
				       own->ns[STATE_RUNNABLE] - runnable_ns);

	own->prev_state = PREV_STATE_NONE;
	own->has_run = true;
	own->cpu = slice->cpu;
	own->throttled_before_ns = throttled_in_all(here);
	own->migrations = slice->owner.migrations;
	own->run_delay = slice->owner.run_delay;
	own->has_run_delay = slice->owner.has_run_delay;
}

void states_add_slice(struct states *states, const struct slice *slice, struct thread *thread)
{
	struct thread **running = &states->running[slice->cpu];

	states->start_ns = states->start_ns ?: slice->start_ns;
	states->end_ns = MAX(states->end_ns, slice->end_ns);
	if (slice->switched_in || thread != *running) {
		if (*running)
			leave(states, *running, slice);
		if (thread)
			arrive(states, thread, slice);
		*running = thread;
	}
	if (slice->owner.kind == OWNER_IDLE)
		states->idle_ns[slice->cpu] = slice->start_ns;
	if (thread)
		spend(states, &thread->states, STATE_RUNNING, slice->end_ns);
}

void states_add_birth(struct thread *thread, uint64_t time_ns)
{
	if (!thread->states.has_run)
		thread->states = (struct thread_states) {
			.until_ns = time_ns, .prev_state = PREV_STATE_PREEMPTED,
		};
}

void states_finish(struct states *states, struct thread_table *table, bool has_lost)
{
	for (size_t i = 0; i < table->nr_threads; i++) {
		struct thread_states *own = &table->threads[i]->states;

		own->is_unknown |= has_lost || !own->has_run;
		if (own->prev_state != PREV_STATE_NONE && own->prev_state != PREV_STATE_EXITED)
			spend(states, own, state_after(own->prev_state), states->end_ns);
	}
	map_free(&states->throttlings);
}

uint64_t state_ns(const struct thread *thread, enum thread_state state)
{
	const uint64_t *ns = thread->states.ns;

	return ns[state] + (state == STATE_SLEEPING ? ns[STATE_FUTEX] : 0);
}

const char *state_name(enum thread_state state)
{
	static const char *const names[] = {
		"running", "runnable", "throttled", "blocked", "sleeping",
	};

	return names[state];
}

uint64_t life_ns(const struct thread *thread)
{
	uint64_t sum_ns = 0;

	for (int state = 0; state < NR_STATES; state++)
		sum_ns += thread->states.ns[state];
	return sum_ns;
}

bool kernel_ns(const struct thread *thread, uint64_t *time_ns)
{
	double share = (double)thread->kernel_samples / (double)(thread->samples ?: 1);

	*time_ns = rounded_count(share * (double)thread->work.total->time_ns);
	return thread->samples;
}
