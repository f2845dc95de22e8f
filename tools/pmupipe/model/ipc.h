/* SPDX-License-Identifier: MIT */
/* The two events whose ratio is instructions per cycle. */
#ifndef MODEL_IPC_H
#define MODEL_IPC_H

#include "codec/events.h"
#include "read/description.h"

struct ipc_events {
	int instructions;
	int cycles;
};

/* Only counts of the same privilege levels make a ratio. */
static inline struct ipc_events find_ipc_events(const struct capture_event *events, size_t nr)
{
	for (int i = 0; i < (int)nr; i++)
		for (int j = 0; events[i].code == PMUPIPE_INST_RETIRED && j < (int)nr; j++)
			if (events[j].code == PMUPIPE_CPU_CYCLES &&
			    events[j].flags == events[i].flags)
				return (struct ipc_events) { i, j };
	return (struct ipc_events) { NO_EVENT, NO_EVENT };
}

#endif
