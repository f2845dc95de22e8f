/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_TRIGGER_STATE_H
#define PMUPIPE_TRIGGER_STATE_H

#include <linux/irq_work.h>
#include <linux/spinlock.h>
#include <linux/wait.h>

#include "pmupipe_ioctl.h"

/* What fired a trigger: see &struct pmupipe_ioc_alarm. */
struct pmupipe_trigger_hit {
	u64 timestamp_ns;
	u64 numerator;
	u64 denominator;
	u32 cpu;
	u32 trigger;
};

/* One for each capture. The first CPU to meet a trigger raises it. */
struct pmupipe_trigger_state {
	raw_spinlock_t lock;	/* for all changes; raw, as ticks take it */
	enum pmupipe_alarm_state state;
	u64 history_ns;
	u64 keep_from_ns;	/* the rings overwrite nothing later than this */
	struct pmupipe_trigger_hit hit;
	struct irq_work wake_work;
	wait_queue_head_t *readers;
};

void pmupipe_trigger_state_init(struct pmupipe_trigger_state *shared, wait_queue_head_t *readers);
void pmupipe_trigger_state_destroy(struct pmupipe_trigger_state *shared);
void pmupipe_trigger_fire(struct pmupipe_trigger_state *shared,
			  const struct pmupipe_trigger_hit *hit);
int pmupipe_trigger_state_control(struct pmupipe_trigger_state *shared,
				  struct pmupipe_ioc_alarm *request);

static inline bool pmupipe_trigger_has_fired(const struct pmupipe_trigger_state *shared)
{
	return READ_ONCE(shared->state) == PMUPIPE_ALARM_RAISED;
}

#endif
