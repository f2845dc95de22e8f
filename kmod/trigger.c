// SPDX-License-Identifier: GPL-2.0-only
/* Judges each tick of one CPU by the triggers. */
#include <linux/math64.h>
#include <linux/sched.h>

#include "trigger.h"

enum verdict { IGNORED, UNMET, MET };

int pmupipe_watch_validate(const struct pmupipe_ioc_trigger *trigger,
			   const struct pmupipe_selection *selection)
{
	if (trigger->kind > PMUPIPE_TRIGGER_LATE)
		return -EOPNOTSUPP;
	if (trigger->reserved)
		return -EINVAL;
	if (!trigger->ticks)
		return -ERANGE;
	if (trigger->kind == PMUPIPE_TRIGGER_LATE)
		return trigger->numerator || trigger->denominator ? -EINVAL : 0;
	if (trigger->numerator >= selection->nr_events ||
	    (trigger->denominator >= selection->nr_events &&
	     trigger->denominator != PMUPIPE_PER_TICK))
		return -ERANGE;
	return 0;
}

static bool is_ratio(const struct pmupipe_ioc_trigger *trigger)
{
	return trigger->denominator != PMUPIPE_PER_TICK;
}

void pmupipe_watch_begin(struct pmupipe_watch *watch, const struct pmupipe_selection *selection,
			 struct pmupipe_alarm *alarm)
{
	unsigned int i;

	watch->alarm = alarm;
	watch->nr = selection->nr_triggers;
	for (i = 0; i < watch->nr; i++) {
		const struct pmupipe_ioc_trigger *trigger = &selection->triggers[i];

		watch->conditions[i] = (struct pmupipe_condition) {
			.trigger = *trigger,
			.events = BIT_ULL(trigger->numerator) |
				  (is_ratio(trigger) ? BIT_ULL(trigger->denominator) : 0),
		};
	}
}

static __always_inline void add_unsent(struct pmupipe_condition *condition,
				       const struct pmupipe_counters *counters)
{
	const struct pmupipe_ioc_trigger *trigger = &condition->trigger;

	condition->sent_numerator += counters->counter[trigger->numerator].unsent;
	if (is_ratio(trigger))
		condition->sent_denominator += counters->counter[trigger->denominator].unsent;
}

void pmupipe_watch_extra_sample(struct pmupipe_watch *watch,
				const struct pmupipe_counters *counters)
{
	unsigned int i;

	for (i = 0; i < watch->nr; i++)
		add_unsent(&watch->conditions[i], counters);
}

/* After a gap a count is that of several ticks, and after a late tick that of a part. */
static bool is_one_period(const struct pmupipe_journal *journal, u64 interval_ns)
{
	return abs((s64)(interval_ns - journal->period_ns)) <= journal->period_ns / 4;
}

static __always_inline enum verdict judge_counts(struct pmupipe_condition *condition,
						 const struct pmupipe_journal *journal,
						 u64 interval_ns, u64 *numerator, u64 *denominator)
{
	const struct pmupipe_ioc_trigger *trigger = &condition->trigger;
	bool has_fraction;
	u64 limit;

	add_unsent(condition, journal->counters);
	*numerator = condition->sent_numerator;
	*denominator = is_ratio(trigger) ? condition->sent_denominator :
					   is_one_period(journal, interval_ns);
	condition->sent_numerator = 0;
	condition->sent_denominator = 0;
	if (!*denominator || condition->events & ~journal->counters->served)
		return IGNORED;

	limit = mul_u64_u64_shr(*denominator, trigger->threshold, PMUPIPE_THRESHOLD_SHIFT);
	if (trigger->kind == PMUPIPE_TRIGGER_ABOVE)
		return *numerator > limit ? MET : UNMET;
	/* The low bits of the product are what @limit lacks. */
	has_fraction = lower_32_bits(*denominator * trigger->threshold) > 0;
	return *numerator < limit + has_fraction ? MET : UNMET;
}

static noinline void report(struct pmupipe_watch *watch, struct pmupipe_condition *condition,
			    u64 timestamp_ns, u64 numerator, u64 denominator)
{
	const struct pmupipe_incident incident = {
		.timestamp_ns = timestamp_ns,
		.numerator = numerator,
		.denominator = denominator,
		.cpu = smp_processor_id(),
		.trigger = condition - watch->conditions,
	};

	watch->total_met++;
	pmupipe_alarm_raise(watch->alarm, &incident);
}

void pmupipe_watch_tick(struct pmupipe_watch *watch, const struct pmupipe_journal *journal,
			u64 timestamp_ns, u64 late_ns)
{
	struct pmupipe_condition *condition = watch->conditions, *end = condition + watch->nr;
	bool has_idled = watch->has_idled || !current->pid;
	u64 interval_ns = timestamp_ns - watch->tick_ns;

	watch->has_idled = false;
	watch->tick_ns = timestamp_ns;
	for (; condition < end; condition++) {
		u64 numerator = late_ns, denominator = 1;
		enum verdict verdict;

		if (condition->trigger.kind == PMUPIPE_TRIGGER_LATE) {
			verdict = late_ns > condition->trigger.threshold ? MET : UNMET;
			/* Leaving deep idle takes long, and stalls nobody. */
			if (!current->pid)
				verdict = IGNORED;
		} else {
			verdict = judge_counts(condition, journal, interval_ns, &numerator,
					       &denominator);
			if (has_idled)
				verdict = IGNORED;
		}

		/* However long an incident lasts, it is one. */
		if (verdict == UNMET)
			condition->streak = 0;
		else if (verdict == MET && condition->streak < condition->trigger.ticks &&
			 ++condition->streak == condition->trigger.ticks)
			report(watch, condition, timestamp_ns, numerator, denominator);
	}
}
