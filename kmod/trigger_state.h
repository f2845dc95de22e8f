/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_TRIGGER_STATE_H
#define PMUPIPE_TRIGGER_STATE_H

#include <linux/irq_work.h>
#include <linux/spinlock.h>
#include <linux/wait.h>

#include "pmupipe_ioctl.h"

/* What raised an alarm: see &struct pmupipe_ioc_alarm. */
struct pmupipe_incident {
	u64 timestamp_ns;
	u64 numerator;
	u64 denominator;
	u32 cpu;
	u32 trigger;
};

/* One for each capture. The first CPU to meet a trigger raises it. */
struct pmupipe_alarm {
	raw_spinlock_t lock;	/* for all changes; raw, as ticks take it */
	enum pmupipe_alarm_state state;
	u64 history_ns;
	u64 keep_from_ns;	/* the rings overwrite nothing later than this */
	struct pmupipe_incident incident;
	struct irq_work wake_work;
	wait_queue_head_t *readers;
};

void pmupipe_alarm_init(struct pmupipe_alarm *alarm, wait_queue_head_t *readers);
void pmupipe_alarm_destroy(struct pmupipe_alarm *alarm);
void pmupipe_alarm_raise(struct pmupipe_alarm *alarm, const struct pmupipe_incident *incident);
int pmupipe_alarm_control(struct pmupipe_alarm *alarm, struct pmupipe_ioc_alarm *request);

static inline bool pmupipe_alarm_is_raised(const struct pmupipe_alarm *alarm)
{
	return READ_ONCE(alarm->state) == PMUPIPE_ALARM_RAISED;
}

#endif
