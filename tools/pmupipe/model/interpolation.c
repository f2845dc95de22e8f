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
	all->scratch = zeroed(2 * all->nr_totals, sizeof(*all->scratch));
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

static uint64_t unknown_ns(const struct slice *slice, const struct event_count *event)
{
	return slice->end_ns - slice->start_ns - event->counted_ns - event->waiting_ns;
}

/* All @totals but the counts. */
static void get_times(const struct interpolation *all, const struct slice *slice, uint64_t *totals)
{
	for (size_t i = 0, nr = all->description->nr_events; i < nr; i++) {
		totals[UNKNOWN_NS * nr + i] = unknown_ns(slice, &slice->events[i]);
		totals[COUNTED_NS * nr + i] = slice->events[i].counted_ns;
		totals[WAITING_NS * nr + i] = slice->events[i].waiting_ns;
	}
}

/* Returns how many of the totals matter. */
static inline size_t add_whole(const struct interpolation *all, struct sums *sums,
			       const struct slice *slice)
{
	size_t nr = all->description->nr_events, nr_used;
	uint64_t any_unknown_ns = 0;

	for (size_t i = 0; i < nr; i++) {
		any_unknown_ns |= unknown_ns(slice, &slice->events[i]);
		sums->totals[COUNT * nr + i].whole += slice->events[i].count;
	}
	nr_used = all->description->is_multiplexed ? all->nr_totals : any_unknown_ns ? 2 * nr : nr;
	if (nr_used > nr)
		get_times(all, slice, all->scratch);
	for (size_t i = nr; i < nr_used; i++)
		sums->totals[i].whole += all->scratch[i];
	return nr_used;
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

	cpu->nr_used = add_whole(all, cpu->sums[OF_PROCESS], slice);
	if (cpu->sums[OF_THREAD])
		add_whole(all, cpu->sums[OF_THREAD], slice);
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

static void add_to_sums(struct sums *sums, size_t index, struct total more, double rate)
{
	sums->totals[index].whole += more.whole;
	sums->totals[index].part += more.part;
	sums->rates[index] += rate;
}

/* Takes the CPU's sample out of the parts of its holders, which get the rest of its slice back. */
static void release(struct cpu_slice *cpu, uint64_t now_ns)
{
	double time_ns = (double)(int64_t)(now_ns - cpu->from_ns);

	for (int owner = 0; owner < NR_OWNERS && cpu->holders[owner]; owner++) {
		struct sums *sums = cpu->holders[owner];

		advance(sums, now_ns);
		for (size_t i = 0; i < cpu->nr_held; i++) {
			struct total rest = { cpu->left[i], -cpu->rates[i] * time_ns };

			add_to_sums(sums, i, rest, -cpu->rates[i]);
		}
		/* So that no error of rounding stays behind. */
		for (sums->nr_running--; !sums->nr_running && sums->nr_used; sums->nr_used--) {
			sums->totals[sums->nr_used - 1].part = 0;
			sums->rates[sums->nr_used - 1] = 0;
		}
		cpu->holders[owner] = NULL;
	}
	for (; cpu->nr_held; cpu->nr_held--) {
		cpu->left[cpu->nr_held - 1] = 0;
		cpu->rates[cpu->nr_held - 1] = 0;
	}
}

/* Makes the sums of its slice its holders, so far of nothing. */
static void join(struct cpu_slice *cpu)
{
	cpu->nr_held = cpu->nr_used;
	for (int owner = 0; owner < NR_OWNERS && cpu->sums[owner]; owner++) {
		struct sums *sums = cpu->sums[owner];

		sums->nr_running++;
		sums->nr_used = MAX(sums->nr_used, cpu->nr_held);
		cpu->holders[owner] = sums;
	}
}

/* As slice_part_at(), for all totals that are in use. */
static struct slice_part find_part(const struct interpolation *all, const struct cpu_slice *cpu,
				   uint64_t now_ns, uint64_t *own, uint64_t *left)
{
	size_t nr_events = all->description->nr_events;
	const struct slice *slice = cpu->slice;
	struct slice_part part;

	if (cpu->nr_used > nr_events)
		get_times(all, slice, own);
	part = slice_part_at(slice, now_ns, own, left);
	/* In a coalesced slice, an event's state does not change. */
	for (size_t i = nr_events; i < cpu->nr_used; i++) {
		bool is_whole_time = own[i] && slice->nr_samples > 1;

		left[i] = is_whole_time ? slice->end_ns - part.start_ns : own[i];
		own[i] = is_whole_time ? part.end_ns - part.start_ns : own[i];
	}
	return part;
}

/*
 * The holders get the sample of that moment as a part, in place of the one that they had, and
 * none of the slice after it. Returns its end.
 */
static uint64_t hold_sample(struct interpolation *all, struct cpu_slice *cpu, uint64_t now_ns)
{
	uint64_t *own = all->scratch, *left = own + all->nr_totals;
	struct slice_part part = find_part(all, cpu, now_ns, own, left);
	double per_ns = 1 / (double)(int64_t)(part.end_ns - part.start_ns);
	double old_ns = (double)(int64_t)(now_ns - cpu->from_ns);
	double new_ns = (double)(int64_t)(now_ns - part.start_ns);
	struct sums *process = cpu->holders[OF_PROCESS], *thread = cpu->holders[OF_THREAD];

	advance(process, now_ns);
	if (thread)
		advance(thread, now_ns);
	for (size_t i = 0, nr = cpu->nr_held; i < nr; i++) {
		double rate = (double)(int64_t)own[i] * per_ns, faster = rate - cpu->rates[i];
		const struct total more = {
			cpu->left[i] - left[i], rate * new_ns - cpu->rates[i] * old_ns,
		};

		cpu->rates[i] = rate;
		cpu->left[i] = left[i];
		add_to_sums(process, i, more, faster);
		if (thread)
			add_to_sums(thread, i, more, faster);
	}
	cpu->from_ns = part.start_ns;
	return part.end_ns;
}

static void catch_up(struct interpolation *all, uint64_t now_ns)
{
	struct cpu_slice *cpu;

	while ((cpu = heap_due(&all->heap, now_ns))) {
		cpu->is_in_heap = cpu->end_ns > now_ns;
		if (!cpu->is_in_heap) {
			release(cpu, now_ns);
			heap_pop(&all->heap);
			continue;
		}
		if (cpu->nr_held != cpu->nr_used ||
		    memcmp(cpu->holders, cpu->sums, sizeof(cpu->sums))) {
			release(cpu, now_ns);
			join(cpu);
		}
		heap_replace(&all->heap, (struct heap_key) { hold_sample(all, cpu, now_ns) }, cpu);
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
