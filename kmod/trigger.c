// SPDX-License-Identifier: GPL-2.0-only
/* Judges each tick of one CPU by the triggers. */
#include <linux/math64.h>
#include <linux/sched.h>

#include "trigger.h"

enum verdict { IGNORED, UNMET, MET };

int pmupipe_trigger_validate(const struct pmupipe_ioc_trigger *trigger,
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

void pmupipe_triggers_begin(struct pmupipe_triggers *triggers,
			    const struct pmupipe_selection *selection,
			    struct pmupipe_trigger_state *trigger_state)
{
	unsigned int i;

	triggers->trigger_state = trigger_state;
	triggers->nr = selection->nr_triggers;
	for (i = 0; i < triggers->nr; i++) {
		const struct pmupipe_ioc_trigger *trigger = &selection->triggers[i];

		triggers->conditions[i] = (struct pmupipe_condition) {
			.trigger = *trigger,
			.events = BIT_ULL(trigger->numerator) |
				  (is_ratio(trigger) ? BIT_ULL(trigger->denominator) : 0),
		};
	}
}

u64 pmupipe_triggers_least_late_ns(const struct pmupipe_triggers *triggers)
{
	u64 least_ns = U64_MAX;
	unsigned int i;

	for (i = 0; i < triggers->nr; i++)
		if (triggers->conditions[i].trigger.kind == PMUPIPE_TRIGGER_LATE)
			least_ns = min(least_ns, triggers->conditions[i].trigger.threshold);
	return least_ns;
}

static __always_inline void add_unsent(struct pmupipe_condition *condition,
				       const struct pmupipe_counters *counters)
{
	const struct pmupipe_ioc_trigger *trigger = &condition->trigger;

	condition->sent_numerator += pmupipe_unsent(&counters->counter[trigger->numerator]);
	if (is_ratio(trigger))
		condition->sent_denominator +=
			pmupipe_unsent(&counters->counter[trigger->denominator]);
}

void pmupipe_triggers_extra_sample(struct pmupipe_triggers *triggers,
				   const struct pmupipe_counters *counters)
{
	unsigned int i;

	for (i = 0; i < triggers->nr; i++)
		add_unsent(&triggers->conditions[i], counters);
}

/* After a gap a count is that of several ticks, and after a late tick that of a part. */
static bool is_one_period(const struct pmupipe_writer *writer, u64 interval_ns)
{
	return abs((s64)(interval_ns - writer->period_ns)) <= writer->period_ns / 4;
}

static __always_inline enum verdict judge_counts(struct pmupipe_condition *condition,
						 const struct pmupipe_writer *writer,
						 u64 interval_ns, u64 *numerator, u64 *denominator)
{
	const struct pmupipe_ioc_trigger *trigger = &condition->trigger;
	bool has_fraction;
	u64 limit;

	add_unsent(condition, writer->counters);
	*numerator = condition->sent_numerator;
	*denominator = is_ratio(trigger) ? condition->sent_denominator :
					   is_one_period(writer, interval_ns);
	condition->sent_numerator = 0;
	condition->sent_denominator = 0;
	if (!*denominator || condition->events & ~writer->counters->served)
		return IGNORED;

	limit = mul_u64_u64_shr(*denominator, trigger->threshold, PMUPIPE_THRESHOLD_SHIFT);
	if (trigger->kind == PMUPIPE_TRIGGER_ABOVE)
		return *numerator > limit ? MET : UNMET;
	/* The low bits of the product are what @limit lacks. */
	has_fraction = lower_32_bits(*denominator * trigger->threshold) > 0;
	return *numerator < limit + has_fraction ? MET : UNMET;
}

static noinline void report(struct pmupipe_triggers *triggers, struct pmupipe_condition *condition,
			    u64 timestamp_ns, u64 numerator, u64 denominator)
{
	const struct pmupipe_trigger_hit hit = {
		.timestamp_ns = timestamp_ns,
		.numerator = numerator,
		.denominator = denominator,
		.cpu = smp_processor_id(),
		.trigger = condition - triggers->conditions,
	};

	triggers->total_met++;
	pmupipe_trigger_fire(triggers->trigger_state, &hit);
}

void pmupipe_triggers_tick(struct pmupipe_triggers *triggers, const struct pmupipe_writer *writer,
			   u64 timestamp_ns, u64 late_ns)
{
	struct pmupipe_condition *condition = triggers->conditions, *end = condition + triggers->nr;
	bool has_idled = triggers->has_idled || !current->pid;
	u64 interval_ns = timestamp_ns - triggers->tick_ns;

	triggers->has_idled = false;
	triggers->tick_ns = timestamp_ns;
	for (; condition < end; condition++) {
		u64 numerator = late_ns, denominator = 1;
		enum verdict verdict;

		if (condition->trigger.kind == PMUPIPE_TRIGGER_LATE) {
			verdict = late_ns > condition->trigger.threshold ? MET : UNMET;
			/* Leaving deep idle takes long, and stalls nobody. */
			if (!current->pid)
				verdict = IGNORED;
		} else {
			verdict = judge_counts(condition, writer, interval_ns, &numerator,
					       &denominator);
			if (has_idled)
				verdict = IGNORED;
		}

		/* However long the condition holds, it fires once. */
		if (verdict == UNMET)
			condition->streak = 0;
		else if (verdict == MET && condition->streak < condition->trigger.ticks &&
			 ++condition->streak == condition->trigger.ticks)
			report(triggers, condition, timestamp_ns, numerator, denominator);
	}
}
