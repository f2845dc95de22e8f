// SPDX-License-Identifier: GPL-2.0-only
/* Tells the reader of an incident, and keeps its history from being overwritten meanwhile. */
#include <linux/minmax.h>
#include <linux/sched.h>

#include "trigger_state.h"

static void wake_readers(struct irq_work *work)
{
	wake_up_interruptible(container_of(work, struct pmupipe_alarm, wake_work)->readers);
}

void pmupipe_alarm_init(struct pmupipe_alarm *alarm, wait_queue_head_t *readers)
{
	raw_spin_lock_init(&alarm->lock);
	alarm->keep_from_ns = U64_MAX;
	alarm->readers = readers;
	init_irq_work(&alarm->wake_work, wake_readers);
}

void pmupipe_alarm_destroy(struct pmupipe_alarm *alarm)
{
	irq_work_sync(&alarm->wake_work);
}

/* Does nothing unless it is armed. Any context. */
void pmupipe_alarm_raise(struct pmupipe_alarm *alarm, const struct pmupipe_incident *incident)
{
	u64 at_ns = incident->timestamp_ns;
	unsigned long flags;

	/* In a storm, all CPUs come here at every tick. */
	if (READ_ONCE(alarm->state) != PMUPIPE_ALARM_ARMED)
		return;

	raw_spin_lock_irqsave(&alarm->lock, flags);
	if (alarm->state == PMUPIPE_ALARM_ARMED) {
		alarm->incident = *incident;
		WRITE_ONCE(alarm->keep_from_ns, at_ns - min(at_ns, alarm->history_ns));
		WRITE_ONCE(alarm->state, PMUPIPE_ALARM_RAISED);
		irq_work_queue(&alarm->wake_work);
	}
	raw_spin_unlock_irqrestore(&alarm->lock, flags);
}

static void reset(struct pmupipe_alarm *alarm, enum pmupipe_alarm_state state, u64 history_ns)
{
	raw_spin_lock_irq(&alarm->lock);
	alarm->incident = (struct pmupipe_incident) {};
	alarm->history_ns = history_ns;
	WRITE_ONCE(alarm->keep_from_ns, U64_MAX);
	WRITE_ONCE(alarm->state, state);
	raw_spin_unlock_irq(&alarm->lock);
}

int pmupipe_alarm_control(struct pmupipe_alarm *alarm, struct pmupipe_ioc_alarm *request)
{
	const struct pmupipe_incident by_request = {
		.timestamp_ns = request->timestamp_ns,
		.trigger = PMUPIPE_BY_REQUEST,
	};

	if (request->reserved)
		return -EINVAL;
	switch (request->action) {
	case PMUPIPE_ALARM_QUERY:
		break;
	case PMUPIPE_ALARM_ARM:
		reset(alarm, PMUPIPE_ALARM_ARMED, request->history_ns);
		break;
	case PMUPIPE_ALARM_RAISE:
		pmupipe_alarm_raise(alarm, &by_request);
		break;
	case PMUPIPE_ALARM_DISARM:
		reset(alarm, PMUPIPE_ALARM_OFF, 0);
		break;
	default:
		return -EOPNOTSUPP;
	}

	raw_spin_lock_irq(&alarm->lock);
	request->timestamp_ns = alarm->incident.timestamp_ns;
	request->out_numerator = alarm->incident.numerator;
	request->out_denominator = alarm->incident.denominator;
	request->out_cpu = alarm->incident.cpu;
	request->out_trigger = alarm->incident.trigger;
	request->out_state = alarm->state;
	raw_spin_unlock_irq(&alarm->lock);
	return 0;
}
