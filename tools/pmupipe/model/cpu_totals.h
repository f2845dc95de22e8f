/* SPDX-License-Identifier: MIT */
/* What each CPU counted, and for how much of the time. */
#ifndef MODEL_CPU_TOTALS_H
#define MODEL_CPU_TOTALS_H

#include "read/capture.h"
#include "scaled_count.h"

struct event_total {
	uint64_t count;
	uint64_t counted_ns;
	bool counted;		/* false is not the same as a count of zero */
	bool dropped;		/* the CPU's last state did not list it */
	struct turn_pool turns;	/* the part of these from CPUs whose events took turns */
};

struct figure event_total_figure(const struct event_total *event, uint64_t time_ns);

struct cpu_total {
	unsigned int cpu;
	uint64_t samples;
	uint64_t lost;
	uint64_t missed;
	uint64_t throttled;
	uint64_t slept;
	uint64_t sampled_ns;
	struct event_total events[];	/* as in the description */
};

struct cpu_totals {
	const struct description *description;
	struct cpu_total **by_cpu;	/* NULL where there is nothing */
	unsigned int end_cpu;
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t min_period_ns;
	uint64_t max_period_ns;
};

#define for_each_cpu_total(total, totals)					\
	for (const struct cpu_total *(total) = cpu_totals_from(totals, 0); total;	\
	     total = cpu_totals_from(totals, (total)->cpu + 1))

void cpu_totals_init(struct cpu_totals *totals, const struct description *description);
void cpu_totals_free(struct cpu_totals *totals);
void cpu_totals_add(struct cpu_totals *totals, const struct item *item);
const struct cpu_total *cpu_totals_from(const struct cpu_totals *totals, unsigned int cpu);
/* Adds the ticks of all CPUs to @sum, which needs no events. */
void cpu_totals_sum(const struct cpu_totals *totals, struct cpu_total *sum);
/* Of one CPU, or with @total NULL of all. Each CPU is scaled by itself. */
struct figure cpu_totals_figure(const struct cpu_totals *totals, const struct cpu_total *total,
				size_t event);

#endif
