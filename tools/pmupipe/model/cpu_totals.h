/* SPDX-License-Identifier: MIT */
/* What each CPU counted, and for how much of the time. */
#ifndef MODEL_CPU_TOTALS_H
#define MODEL_CPU_TOTALS_H

#include "usage.h"

struct cpu_total {
	unsigned int cpu;
	size_t core_type;
	uint64_t samples;
	uint64_t lost;
	uint64_t missed;
	uint64_t throttled;
	uint64_t slept;
	uint64_t owned_ns[OWNER_THREAD + 1];	/* by its slices, for each kind of owner */
	struct usage *usage;			/* by its samples */
};

/* Starts as all zero but for the first. */
struct cpu_totals {
	const struct description *description;
	struct cpu_total *by_cpu[PMUPIPE_MAX_CPUS];	/* NULL where there is nothing */
	unsigned int nr;
	unsigned int end_cpu;
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t min_period_ns;
	uint64_t max_period_ns;
	uint64_t lost_switches;
};

#define for_each_cpu_total(total, totals)					\
	for (struct cpu_total *(total) = cpu_totals_from(totals, 0); total;	\
	     total = cpu_totals_from(totals, (total)->cpu + 1))

void cpu_totals_add_cpu(struct cpu_totals *totals, unsigned int cpu, uint64_t period_ns);
void cpu_totals_add_slice(struct cpu_totals *totals, const struct slice *slice);
void cpu_totals_add_sample(struct cpu_totals *totals, const struct sample *sample);
void cpu_totals_add_gap(struct cpu_totals *totals, const struct gap *gap);
/* With @keeps_uncounted, an event that has only waited is made up for once it gets a counter. */
void cpu_totals_clear(struct cpu_totals *totals, bool keeps_uncounted);
void cpu_totals_free(struct cpu_totals *totals);

struct cpu_total *cpu_totals_from(const struct cpu_totals *totals, unsigned int cpu);
/* The ticks of all CPUs. */
struct cpu_total cpu_totals_sum(const struct cpu_totals *totals);
/* Of one CPU, or with @total NULL of all. Each CPU is scaled by itself. */
struct scaled_count cpu_totals_count(const struct cpu_totals *totals, const struct cpu_total *total,
				     size_t event);
/* The time that the CPUs of that type, or of any, were sampled for, added up. */
uint64_t cpu_totals_time_ns(const struct cpu_totals *totals, size_t core_type);
uint64_t cpu_totals_owned_ns(const struct cpu_totals *totals, enum owner_kind kind);

static inline bool cpu_is_of_type(const struct cpu_total *total, size_t core_type)
{
	return core_type == ANY_CORE_TYPE || total->core_type == core_type;
}

#endif
