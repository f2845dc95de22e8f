/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_TASK_COUNTS_H
#define PMUPIPE_TASK_COUNTS_H

#include <linux/hashtable.h>
#include <linux/kref.h>
#include <linux/spinlock.h>

#include "sampler.h"

/*
 * The counts of one thread. Only the CPU that runs the thread touches them, with
 * interrupts off; the scheduler orders one such CPU after the other.
 */
struct pmupipe_task_ctx {
	struct hlist_node node;
	const struct task_struct *task;	/* a key, removed before the task is freed */
	u64 epoch;
	u64 session;			/* of the samplers, throughout the epoch */
	u64 counted;			/* 0 once the epoch is over */
	struct rcu_head rcu;
	/* While the thread runs, less the counts of its CPU when it came. */
	u64 totals[PMUPIPE_MAX_EVENTS];
};

/*
 * The threads that read their own counts. Counts descriptors share it with the
 * capture, and it is all that they keep alive. Readers run with interrupts off,
 * which is a read-side section of RCU.
 */
struct pmupipe_task_counts {
	struct pmupipe_sampler __percpu *samplers;	/* NULL once the capture is closed */
	struct kref kref;
	struct page *closes;	/* PMUPIPE_NR_CLOSE_COUNTS of atomic_t, which users map */
	raw_spinlock_t lock;	/* for changes to all else; raw, as tracepoints take it */
	unsigned int nr_tasks;
	DECLARE_HASHTABLE(contexts, 10);
};

struct pmupipe_reading {
	u64 counted;
	u64 epoch;
	u64 *values;
};

struct pmupipe_task_counts *pmupipe_task_counts_create(struct pmupipe_sampler __percpu *samplers);
void pmupipe_task_counts_close(struct pmupipe_task_counts *counts);
void pmupipe_task_counts_put(struct pmupipe_task_counts *counts);
int pmupipe_task_counts_open_context(struct pmupipe_task_counts *counts);

/* The rest needs interrupts off. */
void pmupipe_task_counts_forget(struct pmupipe_task_counts *counts, const struct task_struct *task);
void pmupipe_task_counts_switch(const struct pmupipe_sampler *sampler,
				struct pmupipe_task_ctx *prev, struct pmupipe_task_ctx *next);
void pmupipe_begin_epoch(struct pmupipe_task_ctx *ctx, const struct pmupipe_sampler *sampler);

static inline struct pmupipe_task_ctx *pmupipe_task_counts_find(struct pmupipe_task_counts *counts,
								const struct task_struct *task)
{
	struct pmupipe_task_ctx *ctx;

	hash_for_each_possible_rcu(counts->contexts, ctx, node, (unsigned long)task,
				   irqs_disabled())
		if (ctx->task == task)
			return ctx;
	return NULL;
}

/* Ends the epoch unless this CPU counts just what the epoch has counted so far. */
static inline bool pmupipe_epoch_goes_on(struct pmupipe_task_ctx *ctx,
					 const struct pmupipe_sampler *sampler)
{
	if (unlikely(ctx->counted != pmupipe_sampler_served(sampler) ||
		     ctx->session != sampler->session))
		ctx->counted = 0;
	return ctx->counted;
}

/* The counts of the calling thread. -ENOENT if it has no context yet. */
static __always_inline int pmupipe_task_counts_read(struct pmupipe_task_counts *counts,
						    struct pmupipe_reading *reading,
						    unsigned int nr_values)
{
	struct pmupipe_sampler __percpu *samplers = READ_ONCE(counts->samplers);
	const struct pmupipe_counter *counter;
	struct pmupipe_sampler *sampler;
	struct pmupipe_task_ctx *ctx;
	unsigned int i;

	if (unlikely(!samplers))
		return -ESHUTDOWN;
	ctx = pmupipe_task_counts_find(counts, current);
	if (unlikely(!ctx))
		return -ENOENT;

	sampler = this_cpu_ptr(samplers);
	pmupipe_sampler_refresh(sampler);
	if (unlikely(!pmupipe_epoch_goes_on(ctx, sampler)))
		pmupipe_begin_epoch(ctx, sampler);

	reading->epoch = ctx->epoch;
	reading->counted = ctx->counted;
	if (unlikely(!reading->counted)) {
		memset(reading->values, 0, nr_values * sizeof(*reading->values));
		return 0;
	}
	counter = sampler->writer.counters->counter;
	for (i = 0; i < nr_values; i++)
		reading->values[i] = likely(reading->counted & BIT_ULL(i)) ?
				     ctx->totals[i] + counter[i].seen : 0;
	return 0;
}

#endif
