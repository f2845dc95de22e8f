// SPDX-License-Identifier: GPL-2.0-only
/*
 * The timer of one CPU, and the account of its ticks. Ticks are the multiples
 * of the period on CLOCK_MONOTONIC; each becomes a sample or part of a gap.
 */
#include <linux/ktime.h>
#include <linux/percpu.h>
#include <linux/smp.h>
#include <asm/irq_regs.h>

#include "compat.h"
#include "sampler.h"

/* No event counts 2^32 in this time, which would be 20 a cycle at 4 GHz. */
#define WRAP_INTERVAL_NS	(50 * NSEC_PER_MSEC)

/* A frame takes at least a byte. The walk of so few is not worth a reading of the clock. */
#define SHORT_STACK_BYTES	48

static DEFINE_PER_CPU(struct pmupipe_throttle, throttles);

static u64 tick_after(const struct pmupipe_sampler *sampler, u64 time_ns)
{
	return (time_ns / sampler->writer.period_ns + 1) * sampler->writer.period_ns;
}

static u64 next_expiry(const struct pmupipe_sampler *sampler)
{
	s64 rest_until_ns = sampler->throttle->rest_until_ns;

	return rest_until_ns > (s64)sampler->next_tick_ns ? tick_after(sampler, rest_until_ns) :
							    sampler->next_tick_ns;
}

/* Puts the ticks up to and including @time_ns into a gap. */
static void skip_ticks(struct pmupipe_sampler *sampler, u64 time_ns, enum pmupipe_gap_cause cause)
{
	u64 next_ns;

	if (likely(time_ns < sampler->next_tick_ns))
		return;

	next_ns = tick_after(sampler, time_ns);
	pmupipe_writer_gap(&sampler->writer, cause,
			   (next_ns - sampler->next_tick_ns) / sampler->writer.period_ns);
	sampler->next_tick_ns = next_ns;
}

/* Kept apart from next_tick_ns, so that the two accounts check each other. */
static void update_due(struct pmupipe_sampler *sampler, u64 now_ns)
{
	u64 period_ns = sampler->writer.period_ns;

	sampler->due += now_ns / period_ns - sampler->due_at_ns / period_ns;
	sampler->due_at_ns = now_ns;
}

noinline void pmupipe_sampler_refresh_slowly(struct pmupipe_sampler *sampler)
{
	struct pmupipe_counters *counters = sampler->writer.counters;
	u64 counted = counters->counted;

	pmupipe_counters_read_slowly(counters);
	/* The previous reading with a time is the last moment that the event surely ran. */
	if (counters->counted != counted)
		pmupipe_writer_state(&sampler->writer, sampler->read_at_ns,
				     PMUPIPE_STATE_COUNTERS);
}

/* Only ticks and switches are worth a copy of their own. */
static noinline void read_counters(struct pmupipe_sampler *sampler)
{
	pmupipe_sampler_read(sampler);
}

static void write_switch(struct pmupipe_sampler *sampler, struct task_struct *next,
			 enum pmupipe_departure prev_state)
{
	u32 run_delay = pmupipe_sampler_run_delay(sampler, next, sampler->read_at_ns);
	struct pmupipe_comm_cache *cache = sampler->comm_cache;
	struct pmupipe_switch change;

	if (!pmupipe_comm_cache_find(cache, next, run_delay, &change)) {
		if (!pmupipe_comm_cache_add(cache, &sampler->writer, sampler->read_at_ns, next))
			return;
		/* Its ids hold, even if another CPU has just renamed it. */
		pmupipe_comm_cache_find(cache, next, run_delay, &change);
	}
	pmupipe_writer_switch(&sampler->writer, sampler->read_at_ns, change, prev_state);
}

/* Says who runs from the last reading on. */
static noinline void name_task(struct pmupipe_sampler *sampler, struct task_struct *task)
{
	if (sampler->records_switches)
		write_switch(sampler, task, PMUPIPE_DEPARTURE_NONE);
}

/* Those of the current task, as of the last reading. */
static void send_faults(struct pmupipe_sampler *sampler)
{
	unsigned long all = current->min_flt + current->maj_flt - sampler->faults;
	unsigned long major = current->maj_flt - sampler->major_faults;

	/* Not those of another PID namespace. A task that is exiting has left its own. */
	if (all && sampler->writer.has_states &&
	    (task_pid_nr_ns(current, sampler->comm_cache->ns) || !pid_alive(current)))
		pmupipe_writer_faults(&sampler->writer, sampler->read_at_ns, all - major, major);
	pmupipe_sampler_note_faults(sampler, current);
}

/* Sends the last reading, which is no tick's. */
static void sample_off_grid(struct pmupipe_sampler *sampler)
{
	if (!pmupipe_writer_has_room(&sampler->writer))
		return;
	pmupipe_triggers_extra_sample(&sampler->triggers, sampler->writer.counters);
	pmupipe_writer_sample(&sampler->writer, sampler->read_at_ns);
	sampler->due++;
}

/* Says anew all that a reader needs, since what came before will be overwritten. */
noinline void pmupipe_sampler_mark(struct pmupipe_sampler *sampler, struct task_struct *running)
{
	if (sampler->writer.counters->unsent || sampler->writer.backlog)
		sample_off_grid(sampler);
	if (!pmupipe_writer_mark(&sampler->writer, sampler->read_at_ns))
		return;
	if (sampler->comm_cache)
		pmupipe_comm_cache_clear(sampler->comm_cache);
	name_task(sampler, running);
}

void pmupipe_sampler_switch(struct pmupipe_sampler *sampler, struct task_struct *prev,
			    struct task_struct *next, enum pmupipe_departure prev_state)
{
	read_counters(sampler);
	if (pmupipe_sampler_has_faults(sampler, prev))
		send_faults(sampler);
	pmupipe_sampler_note_faults(sampler, next);
	write_switch(sampler, next, prev_state);
	pmupipe_sampler_mark_if_due(sampler, next);
}

void pmupipe_sampler_describe(struct pmupipe_sampler *sampler, struct task_struct *task,
			      const char *comm, enum pmupipe_task_reason reason)
{
	/* No packet may be later than read_at_ns, to which a lost counter is dated. */
	read_counters(sampler);
	/* First, or it would repeat the name that a rename is about to replace. */
	pmupipe_sampler_mark_if_due(sampler, current);
	pmupipe_comm_cache_describe(sampler->comm_cache, &sampler->writer, sampler->read_at_ns,
				    task, comm, reason);
	/* A thread that calls exec takes over the id of its main thread. */
	if (reason == PMUPIPE_TASK_EXEC)
		name_task(sampler, current);
}

static void sample_for_viewer(struct pmupipe_sampler *sampler, const struct pt_regs *regs)
{
	bool sees_task = pmupipe_viewer_sees_current(&sampler->viewer);
	u64 ip;

	if (regs && user_mode(regs))
		ip = sees_task ? regs->pc : PMUPIPE_IP_HIDDEN_USER;
	else
		ip = regs && sampler->viewer.sees_kernel ? regs->pc : PMUPIPE_IP_HIDDEN_KERNEL;

	if (sees_task && sampler->details & PMUPIPE_SWITCHES_STACKS)
		pmupipe_writer_stack(&sampler->writer, sampler->read_at_ns, ip);
	else
		pmupipe_writer_ip(&sampler->writer, sampler->read_at_ns, ip);
}

static __always_inline void judge_tick(struct pmupipe_sampler *sampler, u64 late_ns)
{
	if (unlikely(sampler->triggers.nr))
		pmupipe_triggers_tick(&sampler->triggers, &sampler->writer, sampler->read_at_ns,
				      late_ns);
}

/* Returns whether it has walked a long stack. */
static __always_inline bool sample_tick(struct pmupipe_sampler *sampler)
{
	sampler->writer.stack_bytes = 0;
	if (sampler->details & PMUPIPE_SWITCHES_IPS)
		sample_for_viewer(sampler, get_irq_regs());
	else
		pmupipe_writer_sample(&sampler->writer, sampler->read_at_ns);
	sampler->next_tick_ns += sampler->writer.period_ns;
	if (unlikely(sampler->writer.backlog))
		sampler->triggers.tick_ns = 0;
	/* The next real switch may be far off. */
	if (unlikely(sampler->writer.owes_switch) && pmupipe_writer_has_room(&sampler->writer))
		name_task(sampler, current);
	pmupipe_sampler_mark_if_due(sampler, current);
	return sampler->writer.stack_bytes > SHORT_STACK_BYTES;
}

/* The usual sample, without a call. If it returns false, sample_tick() must follow. */
static __always_inline bool try_sample_tick(struct pmupipe_sampler *sampler)
{
	const struct pt_regs *regs;

	if (unlikely(!pmupipe_writer_is_clear(&sampler->writer)))
		return false;
	if (sampler->details & PMUPIPE_SWITCHES_IPS) {
		regs = get_irq_regs();
		/* Whoever sees the kernel sees all. */
		if (!regs || !sampler->viewer.sees_kernel ||
		    sampler->details & PMUPIPE_SWITCHES_STACKS)
			return false;
		pmupipe_writer_ready_sample(&sampler->writer, sampler->read_at_ns, true, regs->pc);
	} else {
		pmupipe_writer_ready_sample(&sampler->writer, sampler->read_at_ns, false, 0);
	}
	sampler->next_tick_ns += sampler->writer.period_ns;
	return true;
}

static __always_inline enum hrtimer_restart restart(struct pmupipe_sampler *sampler, u64 expiry_ns)
{
	if (unlikely(sampler->skips_idle) && !current->pid) {
		sampler->asleep = true;
		return HRTIMER_NORESTART;
	}
	hrtimer_set_expires(&sampler->timer, expiry_ns);
	return HRTIMER_RESTART;
}

static noinline enum hrtimer_restart charge_and_restart(struct pmupipe_sampler *sampler, u64 now_ns)
{
	pmupipe_throttle_charge(sampler->throttle, hrtimer_get_expires(&sampler->timer), now_ns);
	return restart(sampler, next_expiry(sampler));
}

static noinline enum hrtimer_restart tick_slowly(struct pmupipe_sampler *sampler)
{
	u64 expiry_ns = hrtimer_get_expires(&sampler->timer), now_ns = ktime_get_ns();

	sampler->to_monotonic_ns = now_ns - sampler->read_at_ns;
	skip_ticks(sampler, expiry_ns - 1, PMUPIPE_GAP_THROTTLED);
	skip_ticks(sampler, now_ns - sampler->writer.period_ns, PMUPIPE_GAP_LATE);
	judge_tick(sampler, now_ns - expiry_ns);
	if (!try_sample_tick(sampler) && sample_tick(sampler))
		now_ns = ktime_get_ns();
	return charge_and_restart(sampler, now_ns);
}

/*
 * A prompt tick of a CPU's only sampler has left no gap, and earns more credit with the
 * throttle than it uses. So it needs neither account, nor the monotonic clock. As that clock
 * drifts from the raw one, ticks come to seem late or early, and the slow way corrects it.
 */
static enum hrtimer_restart pmupipe_tick(struct hrtimer *timer)
{
	struct pmupipe_sampler *sampler = container_of(timer, struct pmupipe_sampler, timer);
	u64 late_ns;

	pmupipe_sampler_read(sampler);
	/* From the grid, so that a tick after a throttled one is late by a period. */
	late_ns = sampler->read_at_ns + sampler->to_monotonic_ns - sampler->next_tick_ns;
	if (unlikely(late_ns >= sampler->prompt_ns || sampler->throttle->nr_samplers > 1))
		return tick_slowly(sampler);
	judge_tick(sampler, late_ns);
	if (!try_sample_tick(sampler) && unlikely(sample_tick(sampler)))
		return charge_and_restart(sampler, ktime_get_ns());
	return restart(sampler, sampler->next_tick_ns);
}

/* The driver's own read brings prev_count up to the register. */
static enum hrtimer_restart pmupipe_wrap_tick(struct hrtimer *timer)
{
	pmupipe_sampler_refresh_slowly(container_of(timer, struct pmupipe_sampler, wrap_timer));
	hrtimer_forward_now(timer, WRAP_INTERVAL_NS);
	return HRTIMER_RESTART;
}

/* Returns whether a tick has passed in sleep. The latest is left for the waking sample. */
static bool skip_slept_ticks(struct pmupipe_sampler *sampler)
{
	u64 now_ns = ktime_get_ns();

	if (!sampler->asleep || now_ns < sampler->next_tick_ns)
		return false;
	skip_ticks(sampler, now_ns - sampler->writer.period_ns, PMUPIPE_GAP_IDLE);
	return true;
}

/* For a tick that is due, when the timer will not fire for it. */
static void sample_next_tick(struct pmupipe_sampler *sampler)
{
	read_counters(sampler);
	pmupipe_writer_sample(&sampler->writer, sampler->read_at_ns);
	sampler->next_tick_ns += sampler->writer.period_ns;
}

/* The runqueue is locked, which a hard timer allows. */
void pmupipe_sampler_wake(struct pmupipe_sampler *sampler)
{
	/* So that no sample mixes a long sleep with the work after it. */
	if (skip_slept_ticks(sampler)) {
		sample_next_tick(sampler);
		pmupipe_sampler_mark_if_due(sampler, current);
	}
	sampler->asleep = false;
	hrtimer_start(&sampler->timer, next_expiry(sampler), HRTIMER_MODE_ABS_PINNED_HARD);
}

void pmupipe_sampler_init(struct pmupipe_sampler *sampler, unsigned int cpu,
			  struct pmupipe_ring *ring)
{
	sampler->cpu = cpu;
	sampler->writer.ring = ring;
	sampler->clock = per_cpu_ptr(&pmupipe_clocks, cpu);
	sampler->throttle = per_cpu_ptr(&throttles, cpu);
	hrtimer_setup(&sampler->timer, pmupipe_tick, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS_PINNED_HARD);
	hrtimer_setup(&sampler->wrap_timer, pmupipe_wrap_tick, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
}

static void arm(struct pmupipe_sampler *sampler, u64 now_ns)
{
	/* Straight after @now_ns, so that the first tick is the first after the timestamp. */
	sampler->read_at_ns = pmupipe_clock_sync(sampler->clock);
	pmupipe_counters_begin(sampler->writer.counters);
	sampler->throttle->nr_samplers++;
	skip_ticks(sampler, now_ns, PMUPIPE_GAP_PAUSED);
	hrtimer_start(&sampler->timer, sampler->next_tick_ns, HRTIMER_MODE_ABS_PINNED_HARD);
	if (sampler->writer.counters->wraps_unnoticed)
		hrtimer_start(&sampler->wrap_timer, WRAP_INTERVAL_NS, HRTIMER_MODE_REL_PINNED_HARD);
	sampler->records_switches = sampler->comm_cache;
	pmupipe_sampler_note_faults(sampler, current);
	/* The first tick is short of a period, and no more fit to be judged. */
	sampler->triggers.has_idled = true;
	/* A CPU that comes online may be the first to need turns. */
	if (sampler->writer.counters->rotates)
		sampler->session |= PMUPIPE_EPOCH_MULTIPLEXED;
}

/* The timers cannot be running: they share our CPU, and interrupts are off. */
static void disarm(struct pmupipe_sampler *sampler)
{
	u64 now_ns, expiry_ns = hrtimer_get_expires(&sampler->timer);

	hrtimer_cancel(&sampler->timer);
	hrtimer_cancel(&sampler->wrap_timer);
	sampler->throttle->nr_samplers--;
	now_ns = ktime_get_ns();
	if (sampler->asleep)
		skip_ticks(sampler, now_ns, PMUPIPE_GAP_IDLE);
	sampler->asleep = false;
	skip_ticks(sampler, min(now_ns, expiry_ns - 1), PMUPIPE_GAP_THROTTLED);
	skip_ticks(sampler, now_ns - sampler->writer.period_ns, PMUPIPE_GAP_LATE);
	/* It may have come due since interrupts went off, and is not late for that. */
	if (now_ns >= sampler->next_tick_ns)
		sample_next_tick(sampler);
	read_counters(sampler);
	send_faults(sampler);
	update_due(sampler, now_ns);
	sampler->writer.counters->counted = 0;
	sampler->writer.counters->served = 0;
	sampler->writer.counters->waiting = 0;
	sampler->records_switches = false;
}

struct request {
	struct pmupipe_sampler *sampler;
	const struct pmupipe_session *session;
	struct pmupipe_ioc_stats *stats;
	enum pmupipe_state_reason reason;
	unsigned int set;
	bool has_room;
};

static void run_as_writer(smp_call_func_t function, struct request *request)
{
	if (cpu_online(request->sampler->cpu))
		smp_call_function_single(request->sampler->cpu, function, request, true);
	else
		function(request);
}

static void do_can_start(void *data)
{
	struct request *request = data;

	request->has_room = pmupipe_writer_can_open(&request->sampler->writer);
}

bool pmupipe_sampler_can_start(struct pmupipe_sampler *sampler)
{
	struct request request = { .sampler = sampler };

	run_as_writer(do_can_start, &request);
	return request.has_room;
}

static void do_start(void *data)
{
	const struct request *request = data;
	const struct pmupipe_session *session = request->session;
	struct pmupipe_sampler *sampler = request->sampler;
	u64 now_ns;

	sampler->writer.counters = session->selection->counters[sampler->cpu];
	sampler->writer.period_ns = session->selection->period_ns;
	sampler->writer.generation = session->selection->generation;
	sampler->session = session->number;
	if (session->selection->multiplexed)
		sampler->session |= PMUPIPE_EPOCH_MULTIPLEXED;
	sampler->comm_cache = session->comm_cache;
	sampler->details = session->details;
	sampler->viewer = session->viewer;
	pmupipe_writer_set_states(&sampler->writer, session->details & PMUPIPE_SWITCHES_STATES);
	sampler->skips_idle = session->selection->skips_idle;
	pmupipe_triggers_begin(&sampler->triggers, session->selection, session->trigger_state);
	/* Halved, since the drift between the clocks can hide as much again. */
	sampler->prompt_ns = min(sampler->writer.period_ns / THROTTLE_FACTOR,
				 pmupipe_triggers_least_late_ns(&sampler->triggers)) / 2;
	now_ns = ktime_get_ns();
	if (!session->resume) {
		sampler->due_at_ns = now_ns;
		sampler->next_tick_ns = tick_after(sampler, now_ns);
	}

	if (cpu_online(sampler->cpu))
		arm(sampler, now_ns);
	else
		sampler->read_at_ns = ktime_get_raw_ns();
	pmupipe_writer_open(&sampler->writer, sampler->read_at_ns);
	name_task(sampler, current);
}

void pmupipe_sampler_start(struct pmupipe_sampler *sampler, const struct pmupipe_session *session)
{
	struct request request = { .sampler = sampler, .session = session };

	/* The ring may have another reader by now, who has met no thread yet. */
	if (session->comm_cache)
		pmupipe_comm_cache_clear(session->comm_cache);
	run_as_writer(do_start, &request);
}

static void do_stop(void *data)
{
	const struct request *request = data;
	struct pmupipe_sampler *sampler = request->sampler;
	bool last_sample = true;

	if (cpu_online(sampler->cpu)) {
		disarm(sampler);
	} else {
		update_due(sampler, ktime_get_ns());
		skip_ticks(sampler, sampler->due_at_ns, PMUPIPE_GAP_PAUSED);
		sampler->read_at_ns = ktime_get_raw_ns();
		/* Only if the one taken on the way down was lost. */
		last_sample = sampler->writer.counters->unsent;
	}
	sampler->due += last_sample;
	pmupipe_writer_close(&sampler->writer, sampler->read_at_ns, last_sample,
			     request->reason);
}

void pmupipe_sampler_stop(struct pmupipe_sampler *sampler, enum pmupipe_state_reason reason)
{
	struct request request = { .sampler = sampler, .reason = reason };

	run_as_writer(do_stop, &request);
}

static void do_flush(void *data)
{
	const struct request *request = data;
	struct pmupipe_sampler *sampler = request->sampler;

	skip_slept_ticks(sampler);
	read_counters(sampler);
	send_faults(sampler);
	sample_off_grid(sampler);
	pmupipe_sampler_mark_if_due(sampler, current);
}

void pmupipe_sampler_flush(struct pmupipe_sampler *sampler)
{
	struct request request = { .sampler = sampler };

	run_as_writer(do_flush, &request);
}

static void do_stats(void *data)
{
	const struct request *request = data;
	const struct pmupipe_writer *writer = &request->sampler->writer;
	struct pmupipe_ioc_stats *stats = request->stats;

	skip_slept_ticks(request->sampler);
	if (writer->counters)
		update_due(request->sampler, ktime_get_ns());
	stats->out_due = request->sampler->due;
	stats->out_samples = writer->total_samples;
	stats->out_lost = writer->total_gaps[PMUPIPE_GAP_LOST];
	stats->out_throttled = writer->total_gaps[PMUPIPE_GAP_THROTTLED];
	stats->out_missed = stats->out_throttled + writer->total_gaps[PMUPIPE_GAP_LATE] +
			    writer->total_gaps[PMUPIPE_GAP_PAUSED];
	stats->out_bad_tails = writer->ring->bad_tails;
	stats->out_idle = writer->total_gaps[PMUPIPE_GAP_IDLE];
	stats->out_triggers = request->sampler->triggers.total_met;
}

void pmupipe_sampler_stats(struct pmupipe_sampler *sampler, struct pmupipe_ioc_stats *stats)
{
	struct request request = { .sampler = sampler, .stats = stats };

	run_as_writer(do_stats, &request);
}

static void do_rotate_out(void *data)
{
	struct request *request = data;
	struct pmupipe_sampler *sampler = request->sampler;
	struct pmupipe_counters *counters = sampler->writer.counters;

	/* Counts cannot be scaled without their times, so a full ring prolongs the turn. */
	request->has_room = pmupipe_writer_has_room(&sampler->writer);
	if (!request->has_room)
		return;

	read_counters(sampler);
	counters->set = request->set;
	counters->counted &= counters->sets[counters->set];
	/* The change is our own work, and unlike the load: nobody is to scale for it. */
	counters->waiting = 0;
	pmupipe_writer_state(&sampler->writer, sampler->read_at_ns, PMUPIPE_STATE_TURN);
}

/* The caller may be on another CPU: when it is stopped, or its own is about to go offline. */
bool pmupipe_sampler_rotate_out(struct pmupipe_sampler *sampler, unsigned int next_set)
{
	struct request request = { .sampler = sampler, .set = next_set };

	run_as_writer(do_rotate_out, &request);
	return request.has_room;
}

static void do_rotate_in(void *data)
{
	const struct request *request = data;
	struct pmupipe_sampler *sampler = request->sampler;

	read_counters(sampler);
	pmupipe_counters_join(sampler->writer.counters);
	pmupipe_writer_state(&sampler->writer, sampler->read_at_ns, PMUPIPE_STATE_TURN);
	pmupipe_sampler_mark_if_due(sampler, current);
}

void pmupipe_sampler_rotate_in(struct pmupipe_sampler *sampler)
{
	struct request request = { .sampler = sampler };

	run_as_writer(do_rotate_in, &request);
}

void pmupipe_sampler_offline(struct pmupipe_sampler *sampler)
{
	local_irq_disable();
	disarm(sampler);
	sampler->due++;
	pmupipe_writer_sample(&sampler->writer, sampler->read_at_ns);
	pmupipe_writer_state(&sampler->writer, sampler->read_at_ns, PMUPIPE_STATE_OFFLINE);
	local_irq_enable();
}

void pmupipe_sampler_online(struct pmupipe_sampler *sampler)
{
	local_irq_disable();
	arm(sampler, ktime_get_ns());
	pmupipe_writer_state(&sampler->writer, sampler->read_at_ns, PMUPIPE_STATE_ONLINE);
	name_task(sampler, current);
	pmupipe_sampler_mark_if_due(sampler, current);
	local_irq_enable();
}
