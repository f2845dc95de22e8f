/* SPDX-License-Identifier: MIT */
/* What "stat" prints: the totals of a program, a thread or CPUs, and their spread over repeats. */
#ifndef MODEL_SUMMARY_H
#define MODEL_SUMMARY_H

#include "rows.h"
#include "spread.h"

struct summary {
	const struct model *model;
	const struct thread *thread;	/* if it is of one */
	const struct cpu_total *cpu;	/* the same */
	bool hides_hardware;		/* events, which the user has not asked for */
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

void summary_init(struct summary *summary, const struct model *model, bool hides_hardware);
void summary_free(struct summary *summary);
/* Takes the interval that the model has finished: its target, or without one its CPUs. */
void summary_add(struct summary *summary, uint64_t elapsed_ns);

static inline bool summary_shows(const struct summary *summary, size_t event)
{
	return !summary->hides_hardware ||
	       is_software(summary->model->description->events[event].code);
}

/* Of the repeats. */
static inline uint64_t summary_mean(const struct summary *summary, size_t event)
{
	return summary->nr_repeats == 1 ? summary->sums[event].total :
					  rounded_count(summary->events[event].mean);
}

#endif
