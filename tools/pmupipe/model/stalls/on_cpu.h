/* SPDX-License-Identifier: MIT */
/* Stalls on the CPU: a tick that comes late, or a brief fall in the rate of instructions. */
#ifndef MODEL_STALLS_ON_CPU_H
#define MODEL_STALLS_ON_CPU_H

#include "stalls.h"

struct hitches {
	struct stalls *stalls;
	int instructions;	/* the event, or NO_EVENT */
	struct cpu_pace *by_cpu;
};

void hitches_init(struct hitches *hitches, struct stalls *stalls,
		  const struct description *description);
void hitches_add_run(struct hitches *hitches, const struct run *run, const struct thread *thread);
/* After the run that it ends. */
void hitches_add_item(struct hitches *hitches, const struct item *item);
void hitches_free(struct hitches *hitches);

#endif
