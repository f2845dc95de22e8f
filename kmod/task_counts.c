// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the counts of single threads, from the counters of the CPUs that they run on. */
#include <linux/percpu.h>
#include <linux/slab.h>

#include "compat.h"
#include "task_counts.h"

/* Shared by all, so that readings from before a fork or of another capture never match. */
static atomic64_t last_epoch;

struct pmupipe_task_counts *pmupipe_task_counts_create(struct pmupipe_sampler __percpu *samplers)
{
	struct pmupipe_task_counts *counts = kzalloc(sizeof(*counts), GFP_KERNEL_ACCOUNT);

	if (!counts)
		return NULL;
	counts->closes = alloc_page(GFP_MAPPABLE_ACCOUNT | __GFP_ZERO);
	if (!counts->closes) {
		kfree(counts);
		return NULL;
	}
	counts->samplers = samplers;
	kref_init(&counts->kref);
	raw_spin_lock_init(&counts->lock);
	return counts;
}

/* The caller has stopped calling in from tracepoints. Nothing uses the samplers afterwards. */
void pmupipe_task_counts_close(struct pmupipe_task_counts *counts)
{
	struct pmupipe_task_ctx *ctx;
	struct hlist_node *next;
	unsigned int bucket;

	raw_spin_lock_irq(&counts->lock);
	WRITE_ONCE(counts->samplers, NULL);
	raw_spin_unlock_irq(&counts->lock);
	synchronize_rcu();

	hash_for_each_safe(counts->contexts, bucket, next, ctx, node) {
		hash_del(&ctx->node);
		kfree(ctx);
	}
}

static void free_task_counts(struct kref *kref)
{
	struct pmupipe_task_counts *counts = container_of(kref, struct pmupipe_task_counts, kref);

	put_page(counts->closes);
	kfree(counts);
}

void pmupipe_task_counts_put(struct pmupipe_task_counts *counts)
{
	kref_put(&counts->kref, free_task_counts);
}

/* For the calling thread. It may sleep. */
int pmupipe_task_counts_open_context(struct pmupipe_task_counts *counts)
{
	struct pmupipe_task_ctx *ctx = kzalloc(sizeof(*ctx), GFP_KERNEL_ACCOUNT);
	int err = 0;

	if (!ctx)
		return -ENOMEM;
	ctx->task = current;

	raw_spin_lock_irq(&counts->lock);
	if (!counts->samplers) {
		err = -ESHUTDOWN;
	} else if (counts->nr_tasks == PMUPIPE_COUNTS_MAX_THREADS) {
		err = -EUSERS;
	} else {
		hash_add_rcu(counts->contexts, &ctx->node, (unsigned long)current);
		WRITE_ONCE(counts->nr_tasks, counts->nr_tasks + 1);
	}
	raw_spin_unlock_irq(&counts->lock);

	if (err)
		kfree(ctx);
	return err;
}

void pmupipe_task_counts_forget(struct pmupipe_task_counts *counts, const struct task_struct *task)
{
	struct pmupipe_task_ctx *ctx = pmupipe_task_counts_find(counts, task);

	if (!ctx)
		return;
	raw_spin_lock(&counts->lock);
	hash_del_rcu(&ctx->node);
	WRITE_ONCE(counts->nr_tasks, counts->nr_tasks - 1);
	raw_spin_unlock(&counts->lock);
	kfree_rcu(ctx, rcu);
}

/* Either may be NULL. The counters have just been read. */
void pmupipe_task_counts_switch(const struct pmupipe_sampler *sampler,
				struct pmupipe_task_ctx *prev, struct pmupipe_task_ctx *next)
{
	const struct pmupipe_counters *counters = sampler->writer.counters;
	unsigned int i;

	if (prev && pmupipe_epoch_goes_on(prev, sampler))
		for (i = 0; i < counters->nr; i++)
			prev->totals[i] += counters->counter[i].seen;
	if (next && pmupipe_epoch_goes_on(next, sampler))
		for (i = 0; i < counters->nr; i++)
			next->totals[i] -= counters->counter[i].seen;
}

void pmupipe_begin_epoch(struct pmupipe_task_ctx *ctx, const struct pmupipe_sampler *sampler)
{
	const struct pmupipe_counters *counters = sampler->writer.counters;
	unsigned int i;

	ctx->epoch = atomic64_inc_return(&last_epoch) |
		     (sampler->session & PMUPIPE_EPOCH_MULTIPLEXED);
	ctx->session = sampler->session;
	ctx->counted = pmupipe_sampler_served(sampler);
	for (i = 0; ctx->counted && i < counters->nr; i++)
		ctx->totals[i] = -counters->counter[i].seen;
}
