/* SPDX-License-Identifier: MIT */
/* Stalls off the CPU: from the switch that takes a thread away to the one that brings it back. */
#ifndef MODEL_STALLS_OFF_CPU_H
#define MODEL_STALLS_OFF_CPU_H

#include "stalls.h"

/* A thread may return on another CPU, so switches wait here until they can be put in order. */
struct absences {
	struct stalls *stalls;
	struct cpu_history **by_cpu;
	size_t nr_waiting;
	size_t max_waiting;
	uint64_t settled_ns;
};

void absences_init(struct absences *absences, struct stalls *stalls);
void absences_add(struct absences *absences, const struct run *run, struct thread *thread);
/* After the last run. It frees the rest. */
void absences_finish(struct absences *absences);

#endif
