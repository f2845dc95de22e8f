// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the counts of single threads, from the counters of the CPUs that they run on. */
#include <linux/percpu.h>
#include <linux/slab.h>

#include "compat.h"
#include "task_counts.h"

/* Shared by all, so that readings from before a fork or of another capture never match. */
static atomic64_t last_epoch;

struct pmupipe_tally *pmupipe_tally_create(struct pmupipe_sampler __percpu *samplers)
{
	struct pmupipe_tally *tally = kzalloc(sizeof(*tally), GFP_KERNEL_ACCOUNT);

	if (!tally)
		return NULL;
	tally->closes = alloc_page(GFP_MAPPABLE_ACCOUNT | __GFP_ZERO);
	if (!tally->closes) {
		kfree(tally);
		return NULL;
	}
	tally->samplers = samplers;
	kref_init(&tally->kref);
	raw_spin_lock_init(&tally->lock);
	return tally;
}

/* The caller has stopped calling in from tracepoints. Nothing uses the samplers afterwards. */
void pmupipe_tally_close(struct pmupipe_tally *tally)
{
	struct pmupipe_account *account;
	struct hlist_node *next;
	unsigned int bucket;

	raw_spin_lock_irq(&tally->lock);
	WRITE_ONCE(tally->samplers, NULL);
	raw_spin_unlock_irq(&tally->lock);
	synchronize_rcu();

	hash_for_each_safe(tally->accounts, bucket, next, account, node) {
		hash_del(&account->node);
		kfree(account);
	}
}

static void free_tally(struct kref *kref)
{
	struct pmupipe_tally *tally = container_of(kref, struct pmupipe_tally, kref);

	put_page(tally->closes);
	kfree(tally);
}

void pmupipe_tally_put(struct pmupipe_tally *tally)
{
	kref_put(&tally->kref, free_tally);
}

static noinline int open_account(struct pmupipe_tally *tally)
{
	struct pmupipe_account *account = kzalloc(sizeof(*account), GFP_KERNEL_ACCOUNT);
	int err = 0;

	if (!account)
		return -ENOMEM;
	account->task = current;

	raw_spin_lock_irq(&tally->lock);
	if (!tally->samplers) {
		err = -ESHUTDOWN;
	} else if (tally->nr_accounts == PMUPIPE_COUNTS_MAX_THREADS) {
		err = -EUSERS;
	} else {
		hash_add_rcu(tally->accounts, &account->node, (unsigned long)current);
		WRITE_ONCE(tally->nr_accounts, tally->nr_accounts + 1);
	}
	raw_spin_unlock_irq(&tally->lock);

	if (err)
		kfree(account);
	return err;
}

void pmupipe_tally_forget(struct pmupipe_tally *tally, const struct task_struct *task)
{
	struct pmupipe_account *account = pmupipe_tally_find(tally, task);

	if (!account)
		return;
	raw_spin_lock(&tally->lock);
	hash_del_rcu(&account->node);
	WRITE_ONCE(tally->nr_accounts, tally->nr_accounts - 1);
	raw_spin_unlock(&tally->lock);
	kfree_rcu(account, rcu);
}

/* Ends the epoch unless this CPU counts just what the epoch has counted so far. */
static bool epoch_goes_on(struct pmupipe_account *account, const struct pmupipe_sampler *sampler)
{
	if (unlikely(account->counted != pmupipe_sampler_served(sampler) ||
		     account->session != sampler->session))
		account->counted = 0;
	return account->counted;
}

/* Either may be NULL. The counters have just been read. */
void pmupipe_tally_switch(const struct pmupipe_sampler *sampler, struct pmupipe_account *prev,
			  struct pmupipe_account *next)
{
	const struct pmupipe_counters *counters = sampler->journal.counters;
	unsigned int i;

	if (prev && epoch_goes_on(prev, sampler))
		for (i = 0; i < counters->nr; i++)
			prev->totals[i] += counters->counter[i].seen;
	if (next && epoch_goes_on(next, sampler))
		for (i = 0; i < counters->nr; i++)
			next->totals[i] -= counters->counter[i].seen;
}

static noinline void begin_epoch(struct pmupipe_account *account,
				 const struct pmupipe_sampler *sampler)
{
	const struct pmupipe_counters *counters = sampler->journal.counters;
	unsigned int i;

	account->epoch = atomic64_inc_return(&last_epoch) |
			 (sampler->session & PMUPIPE_EPOCH_MULTIPLEXED);
	account->session = sampler->session;
	account->counted = pmupipe_sampler_served(sampler);
	for (i = 0; account->counted && i < counters->nr; i++)
		account->totals[i] = -counters->counter[i].seen;
}

/* -ENOENT if the thread has no account yet. */
static __always_inline int read_account(struct pmupipe_tally *tally,
					struct pmupipe_reading *reading, u64 *values,
					unsigned int nr_values)
{
	struct pmupipe_sampler __percpu *samplers = READ_ONCE(tally->samplers);
	struct pmupipe_account *account;
	struct pmupipe_sampler *sampler;
	unsigned int i;

	if (unlikely(!samplers))
		return -ESHUTDOWN;
	account = pmupipe_tally_find(tally, current);
	if (unlikely(!account))
		return -ENOENT;

	sampler = this_cpu_ptr(samplers);
	pmupipe_sampler_refresh(sampler);
	if (unlikely(!epoch_goes_on(account, sampler)))
		begin_epoch(account, sampler);

	reading->epoch = account->epoch;
	reading->counted = account->counted;
	for (i = 0; i < nr_values; i++)
		values[i] = account->counted & BIT_ULL(i) ?
			    account->totals[i] + sampler->journal.counters->counter[i].seen : 0;
	return 0;
}

/* The counts of the calling thread. The first call opens its account, and may sleep. */
int pmupipe_tally_read(struct pmupipe_tally *tally, struct pmupipe_reading *reading, u64 *values,
		       unsigned int nr_values)
{
	int err;

	for (;;) {
		local_irq_disable();
		err = read_account(tally, reading, values, nr_values);
		local_irq_enable();
		if (likely(err != -ENOENT))
			return err;
		err = open_account(tally);
		if (err)
			return err;
	}
}
