/* SPDX-License-Identifier: MIT */
/* The totals of a command over its runs, and their spread. */
#ifndef OUTPUT_TEXT_STAT_H
#define OUTPUT_TEXT_STAT_H

#include "model/metrics/metrics.h"
#include "model/spread.h"
#include "model/thread_totals.h"

struct summary {
	const struct description *description;
	struct metrics metrics;
	unsigned int nr_runs;
	struct spread elapsed_ns;
	struct spread cpu_ns;
	struct spread switches;
	struct spread migrations;
	struct spread *events;	/* as in the description; of the runs that counted each */
	struct figure *sums;	/* the same, of all runs */
	uint64_t lost_records;
	uint64_t unattributed_ns;
};

void summary_init(struct summary *summary, const struct description *description,
		  const struct metric_options *options);
void summary_free(struct summary *summary);
void summary_add(struct summary *summary, const struct thread_totals *run, uint64_t elapsed_ns);
void summary_drop_silent(struct summary *summary);
void summary_print(const struct summary *summary);

#endif
