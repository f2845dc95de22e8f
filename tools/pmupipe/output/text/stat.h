/* SPDX-License-Identifier: MIT */
/* The totals of a command over its repeats, and their spread. */
#ifndef OUTPUT_TEXT_STAT_H
#define OUTPUT_TEXT_STAT_H

#include "model/model.h"
#include "model/spread.h"

struct summary {
	const struct description *description;
	const struct metrics *metrics;
	unsigned int nr_repeats;
	struct spread elapsed_ns;
	struct spread cpu_ns;
	struct spread switches;
	struct spread migrations;
	struct spread *events;	/* as in the description; of the repeats that counted each */
	struct scaled_count *sums;	/* the same, of all repeats */
	uint64_t lost_records;
	uint64_t unattributed_ns;
};

void summary_init(struct summary *summary, const struct model *model);
void summary_free(struct summary *summary);
/* Takes the interval that @model has finished. */
void summary_add(struct summary *summary, const struct model *model, uint64_t elapsed_ns);
void summary_print(struct summary *summary);

#endif
