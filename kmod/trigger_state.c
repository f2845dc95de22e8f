// SPDX-License-Identifier: GPL-2.0-only
/* Tells the reader that a trigger has fired, and meanwhile keeps its history in the rings. */
#include <linux/minmax.h>
#include <linux/sched.h>

#include "trigger_state.h"

static void wake_readers(struct irq_work *work)
{
	wake_up_interruptible(container_of(work, struct pmupipe_trigger_state, wake_work)->readers);
}

void pmupipe_trigger_state_init(struct pmupipe_trigger_state *shared, wait_queue_head_t *readers)
{
	raw_spin_lock_init(&shared->lock);
	shared->keep_from_ns = U64_MAX;
	shared->readers = readers;
	init_irq_work(&shared->wake_work, wake_readers);
}

void pmupipe_trigger_state_destroy(struct pmupipe_trigger_state *shared)
{
	irq_work_sync(&shared->wake_work);
}

/* Does nothing unless it is armed. Any context. */
void pmupipe_trigger_fire(struct pmupipe_trigger_state *shared,
			  const struct pmupipe_trigger_hit *hit)
{
	u64 at_ns = hit->timestamp_ns;
	unsigned long flags;

	/* In a storm, all CPUs come here at every tick. */
	if (READ_ONCE(shared->state) != PMUPIPE_ALARM_ARMED)
		return;

	raw_spin_lock_irqsave(&shared->lock, flags);
	if (shared->state == PMUPIPE_ALARM_ARMED) {
		shared->hit = *hit;
		WRITE_ONCE(shared->keep_from_ns, at_ns - min(at_ns, shared->history_ns));
		WRITE_ONCE(shared->state, PMUPIPE_ALARM_RAISED);
		irq_work_queue(&shared->wake_work);
	}
	raw_spin_unlock_irqrestore(&shared->lock, flags);
}

static void reset(struct pmupipe_trigger_state *shared, enum pmupipe_alarm_state state,
		  u64 history_ns)
{
	raw_spin_lock_irq(&shared->lock);
	shared->hit = (struct pmupipe_trigger_hit) {};
	shared->history_ns = history_ns;
	WRITE_ONCE(shared->keep_from_ns, U64_MAX);
	WRITE_ONCE(shared->state, state);
	raw_spin_unlock_irq(&shared->lock);
}

int pmupipe_trigger_state_control(struct pmupipe_trigger_state *shared,
				  struct pmupipe_ioc_alarm *request)
{
	const struct pmupipe_trigger_hit by_request = {
		.timestamp_ns = request->timestamp_ns,
		.trigger = PMUPIPE_BY_REQUEST,
	};

	if (request->reserved)
		return -EINVAL;
	switch (request->action) {
	case PMUPIPE_ALARM_QUERY:
		break;
	case PMUPIPE_ALARM_ARM:
		reset(shared, PMUPIPE_ALARM_ARMED, request->history_ns);
		break;
	case PMUPIPE_ALARM_RAISE:
		pmupipe_trigger_fire(shared, &by_request);
		break;
	case PMUPIPE_ALARM_DISARM:
		reset(shared, PMUPIPE_ALARM_OFF, 0);
		break;
	default:
		return -EOPNOTSUPP;
	}

	raw_spin_lock_irq(&shared->lock);
	request->timestamp_ns = shared->hit.timestamp_ns;
	request->out_numerator = shared->hit.numerator;
	request->out_denominator = shared->hit.denominator;
	request->out_cpu = shared->hit.cpu;
	request->out_trigger = shared->hit.trigger;
	request->out_state = shared->state;
	raw_spin_unlock_irq(&shared->lock);
	return 0;
}
