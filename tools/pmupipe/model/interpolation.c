// SPDX-License-Identifier: MIT
/*
 * A running total is a whole number, for the slices that have ended, plus a part of those
 * that go on. That part grows by the sum of their rates, so that differences stay exact and
 * no moment needs a look at each CPU. Slices are taken apart only when a moment falls in them.
 */
#include <math.h>

#include "interpolation.h"

/*
 * The totals come as an array with all events of each. Time is unknown if an event neither
 * counted nor waited. Mostly only the counts are in use.
 */
enum { COUNT, UNKNOWN_NS, COUNTED_NS, WAITING_NS, NR_TOTALS };

struct total {
	uint64_t whole;
	double part;
};

/* Of an account in one pool. */
struct sums {
	uint64_t at_ns;
	unsigned int nr_running;
	size_t nr_used;
	double *rates;
	struct total totals[];
};

struct account {
	uint64_t id;
	bool has_run;
	struct sums *by_pool[];	/* NULL where it has not */
};

enum { OF_PROCESS, OF_THREAD, NR_OWNERS };

/* A CPU's latest slice, and the sample of it whose rates some sums have now. */
struct cpu_slice {
	const struct slice *slice;
	uint64_t end_ns;
	uint64_t owner;
	size_t pool;
	struct sums *sums[NR_OWNERS];
	bool is_in_heap;
	size_t nr_used;

	uint64_t from_ns;
	struct sums *holders[NR_OWNERS];
	size_t nr_held;
	double *rates;
	uint64_t left[];	/* of the slice, from that sample on */
};

struct mark {
	const struct account *account;	/* NULL if nothing can be known */
	uint64_t time_ns;
	size_t nr_pools;
	struct total totals[];		/* by pool */
};

static uint64_t id_of(uint32_t pid, uint32_t tid)
{
	return (uint64_t)tid << 32 | pid;
}

static struct account *get_account(struct interpolation *all, uint64_t id)
{
	return map_get(&all->accounts, id,
		       sizeof(struct account) + pools_per_event(all->description) * sizeof(void *));
}

void interpolation_init(struct interpolation *all, const struct reader *reader)
{
	*all = (struct interpolation) {
		&reader->description, NR_TOTALS * reader->description.nr_events,
	};
	all->scratch = zeroed(all->nr_totals, sizeof(*all->scratch));
	for (size_t i = 0; i < reader->nr_clients; i++)
		if (reader->clients[i]->has_spans)
			get_account(all, id_of(reader->clients[i]->pid, 0));
}

void interpolation_free(struct interpolation *all)
{
	map_for_each(struct account, account, &all->accounts)
		for (size_t pool = 0; pool < pools_per_event(all->description); pool++)
			free(account->by_pool[pool]);
	free_each(all->by_cpu);
	map_free(&all->accounts);
	free(all->heap.all);
	free(all->scratch);
}

static struct sums *sums_of(const struct interpolation *all, struct account *account, size_t pool)
{
	struct sums *sums = account->by_pool[pool];

	if (!sums) {
		sums = zeroed(1, sizeof(*sums) +
					 all->nr_totals * (sizeof(struct total) + sizeof(double)));
		sums->rates = (double *)(sums->totals + all->nr_totals);
	}
	account->has_run = true;
	account->by_pool[pool] = sums;
	return sums;
}

static void find_sums(struct interpolation *all, struct cpu_slice *cpu, const struct slice *slice)
{
	const struct description *description = all->description;
	uint64_t owner = id_of(slice->owner.pid, slice->owner.tid);
	struct account *process;

	if (owner == cpu->owner && slice->is_multiplexed == !!cpu->pool &&
	    (!description->is_multiplexed || cpu->sums[OF_THREAD] || !cpu->sums[OF_PROCESS]))
		return;
	process = map_find(&all->accounts, id_of(slice->owner.pid, 0));
	cpu->owner = owner;
	cpu->pool = slice->is_multiplexed ? 1 + description_core_type(description, slice->cpu) : 0;
	cpu->sums[OF_PROCESS] = process ? sums_of(all, process, cpu->pool) : NULL;
	cpu->sums[OF_THREAD] = process && description->is_multiplexed ?
			       sums_of(all, get_account(all, owner), cpu->pool) : NULL;
}

/* Returns how many of @totals matter. */
static size_t get_totals(const struct interpolation *all, const struct slice *slice,
			 uint64_t *totals)
{
	uint64_t time_ns = slice->end_ns - slice->start_ns, any_unknown_ns = 0;
	size_t nr = all->description->nr_events;

	for (size_t i = 0; i < nr; i++) {
		const struct event_count *event = &slice->events[i];

		totals[COUNT * nr + i] = event->count;
		totals[UNKNOWN_NS * nr + i] = time_ns - event->counted_ns - event->waiting_ns;
		totals[COUNTED_NS * nr + i] = event->counted_ns;
		totals[WAITING_NS * nr + i] = event->waiting_ns;
		any_unknown_ns |= totals[UNKNOWN_NS * nr + i];
	}
	return all->description->is_multiplexed ? all->nr_totals : any_unknown_ns ? 2 * nr : nr;
}

void interpolation_add(struct interpolation *all, const struct slice *slice)
{
	struct cpu_slice *cpu = all->by_cpu[slice->cpu];

	all->until_ns = MAX(all->until_ns, slice->end_ns);
	if (slice->owner.kind == OWNER_UNKNOWN && slice->start_ns < slice->end_ns) {
		if (slice->start_ns > all->unknown_since_ns)
			all->unknown_until_ns[0] = all->unknown_until_ns[1];
		all->unknown_since_ns = slice->start_ns;
		all->unknown_until_ns[1] = MAX(all->unknown_until_ns[1], slice->end_ns);
	}
	if (slice->owner.kind != OWNER_THREAD)
		return;
	if (!cpu) {
		cpu = zeroed(1,
			     sizeof(*cpu) + all->nr_totals * (sizeof(uint64_t) + sizeof(double)));
		cpu->rates = (double *)(cpu->left + all->nr_totals);
		all->by_cpu[slice->cpu] = cpu;
	}
	find_sums(all, cpu, slice);
	if (!cpu->sums[OF_PROCESS])
		return;

	cpu->nr_used = get_totals(all, slice, all->scratch);
	for (int owner = 0; owner < NR_OWNERS && cpu->sums[owner]; owner++)
		for (size_t i = 0; i < cpu->nr_used; i++)
			cpu->sums[owner]->totals[i].whole += all->scratch[i];
	cpu->slice = slice;
	cpu->end_ns = slice->end_ns;
	if (!cpu->is_in_heap)
		heap_push(&all->heap, (struct heap_key) { slice->start_ns }, cpu);
	cpu->is_in_heap = true;
}

static void advance(struct sums *sums, uint64_t now_ns)
{
	double time_ns = (double)(int64_t)(now_ns - sums->at_ns);

	for (size_t i = 0; time_ns && i < sums->nr_used; i++)
		sums->totals[i].part += sums->rates[i] * time_ns;
	sums->at_ns = now_ns;
}

/* With a @sign of 1, @sums get the CPU's sample as a part, and none of its slice after that. */
static inline void transfer(const struct cpu_slice *cpu, struct sums *sums, uint64_t now_ns,
			    int sign)
{
	double time_ns = sign * (double)(int64_t)(now_ns - cpu->from_ns);

	advance(sums, now_ns);
	sums->nr_running += sign;
	sums->nr_used = MAX(sums->nr_used, cpu->nr_held);
	for (size_t i = 0; i < cpu->nr_held; i++) {
		sums->totals[i].whole -= sign > 0 ? cpu->left[i] : -cpu->left[i];
		sums->totals[i].part += cpu->rates[i] * time_ns;
		sums->rates[i] += cpu->rates[i] * sign;
	}
	/* So that no error of rounding stays behind. */
	for (; !sums->nr_running && sums->nr_used; sums->nr_used--) {
		sums->totals[sums->nr_used - 1].part = 0;
		sums->rates[sums->nr_used - 1] = 0;
	}
}

/* Returns its end. */
static uint64_t hold_sample(struct interpolation *all, struct cpu_slice *cpu, uint64_t now_ns)
{
	size_t nr_events = all->description->nr_events, i;
	const struct slice *slice = cpu->slice;
	uint64_t *own = all->scratch;
	struct slice_part part;

	if (cpu->nr_used > nr_events)
		get_totals(all, slice, own);
	part = slice_part_at(slice, now_ns, own, cpu->left);
	/* In a coalesced slice, an event's state does not change. */
	for (i = nr_events; i < cpu->nr_used; i++) {
		bool is_whole_time = own[i] && slice->nr_samples > 1;

		cpu->left[i] = is_whole_time ? slice->end_ns - part.start_ns : own[i];
		own[i] = is_whole_time ? part.end_ns - part.start_ns : own[i];
	}
	for (i = 0; i < cpu->nr_used; i++)
		cpu->rates[i] = (double)(int64_t)own[i] /
				(double)(int64_t)(part.end_ns - part.start_ns);
	cpu->nr_held = cpu->nr_used;
	cpu->from_ns = part.start_ns;
	for (int owner = 0; owner < NR_OWNERS && cpu->sums[owner]; owner++) {
		transfer(cpu, cpu->sums[owner], now_ns, 1);
		cpu->holders[owner] = cpu->sums[owner];
	}
	return part.end_ns;
}

static void catch_up(struct interpolation *all, uint64_t now_ns)
{
	struct cpu_slice *cpu;

	while ((cpu = heap_due(&all->heap, now_ns))) {
		for (int owner = 0; owner < NR_OWNERS && cpu->holders[owner]; owner++) {
			transfer(cpu, cpu->holders[owner], now_ns, -1);
			cpu->holders[owner] = NULL;
		}
		cpu->is_in_heap = cpu->end_ns > now_ns;
		if (!cpu->is_in_heap) {
			heap_pop(&all->heap);
			continue;
		}
		all->heap.all->key.time_ns = hold_sample(all, cpu, now_ns);
		heap_sift(&all->heap);
	}
}

static size_t pools_in_use(const struct description *description)
{
	return description->is_multiplexed ? pools_per_event(description) : 1;
}

size_t interpolation_mark_bytes(const struct interpolation *all)
{
	return sizeof(struct mark) +
	       pools_in_use(all->description) * all->nr_totals * sizeof(struct total);
}

void interpolation_mark(struct interpolation *all, struct mark *mark, uint32_t pid, uint32_t tid,
			uint64_t now_ns)
{
	size_t bytes = all->nr_totals * sizeof(struct total);

	*mark = (struct mark) { NULL, now_ns, pools_in_use(all->description) };
	if (!all->until_ns)
		return;
	catch_up(all, now_ns);
	mark->account = get_account(all, id_of(pid, tid));
	for (size_t pool = 0; pool < mark->nr_pools; pool++) {
		struct sums *sums = mark->account->by_pool[pool];

		if (sums) {
			advance(sums, now_ns);
			memcpy(&mark->totals[pool * all->nr_totals], sums->totals, bytes);
		} else {
			memset(&mark->totals[pool * all->nr_totals], 0, bytes);
		}
	}
}

static double rise(const struct total *now, const struct total *then, size_t index)
{
	return (double)(int64_t)(now[index].whole - then[index].whole) +
	       (now[index].part - then[index].part);
}

bool interpolation_since(struct interpolation *all, const struct mark *mark, uint64_t now_ns,
			 double *counts, struct mux_pool *pools)
{
	const struct description *description = all->description;
	bool is_blind = all->unknown_until_ns[all->unknown_since_ns < now_ns] > mark->time_ns;
	size_t nr = description->nr_events;

	if (!mark->account || !mark->account->has_run ||
	    mark->nr_pools != pools_in_use(description) ||
	    now_ns > MIN(all->until_ns, description->whole_until_ns))
		return false;
	catch_up(all, now_ns);
	for (size_t i = 0; i < nr; i++)
		counts[i] = is_blind ? NAN : 0;
	if (description->is_multiplexed)
		memset(pools, 0, nr * mark->nr_pools * sizeof(*pools));
	for (size_t pool = 0; pool < mark->nr_pools; pool++) {
		const struct total *then = &mark->totals[pool * all->nr_totals];
		struct sums *sums = mark->account->by_pool[pool];

		if (sums)
			advance(sums, now_ns);
		for (size_t i = 0; sums && i < nr; i++, then++) {
			const struct total *now = &sums->totals[i];
			double count = rise(now, then, COUNT * nr);

			counts[i] += rise(now, then, UNKNOWN_NS * nr) >= 0.5 ? NAN : count;
			if (description->is_multiplexed)
				pools[i * mark->nr_pools + pool] = (struct mux_pool) {
					count, rise(now, then, COUNTED_NS * nr),
					rise(now, then, WAITING_NS * nr),
				};
		}
	}
	return true;
}
