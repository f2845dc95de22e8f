/* SPDX-License-Identifier: MIT */
/* The perf events of one CPU, and the ring that they all write to. */
#ifndef RECORD_PERF_EVENTS_H
#define RECORD_PERF_EVENTS_H

#include "plan.h"

struct group {
	int fd;
	int read_fd;			/* of a member that takes no samples, or -1 */
	unsigned int number;		/* as in the plan, or SIDEBAND */
	unsigned int nr_members;
	uint8_t columns[MAX_COLUMNS + 2];	/* by member, or NO_COLUMN */
};

#define NO_COLUMN	UINT8_MAX
/* The event that tells of switches and tasks. It runs whenever the others should. */
#define SIDEBAND	(PMUPIPE_MAX_EVENTS + 1)

static inline bool is_event_column(unsigned int column)
{
	return column >= FIRST_EVENT_COLUMN && column != NO_COLUMN;
}

struct cpu_events {
	unsigned int cpu;
	int ring_fd;
	struct perf_event_mmap_page *ring;
	size_t ring_bytes;
	uint64_t present;		/* a bit for each event that this core has */
	struct group *groups;		/* of all threads that were attached to */
	size_t nr_groups;
	int *fds;			/* all that are to be closed */
	size_t nr_fds;
};

/* Since the events were opened. */
struct cpu_reading {
	uint64_t counts[MAX_COLUMNS];
	uint64_t running_ns[SIDEBAND + 1];	/* by group */
	uint64_t took_ns;
};

/* False if the CPU is offline. These two end the program for any other failure. */
bool cpu_events_open(struct cpu_events *events, const struct plan *plan, unsigned int cpu,
		     size_t ring_bytes);
/* For a thread and all that it starts; with -1 for the whole CPU; with 0 for what we execute. */
void cpu_events_attach(struct cpu_events *events, const struct plan *plan, pid_t tid);
/* PERF_EVENT_IOC_ENABLE or PERF_EVENT_IOC_DISABLE. */
void cpu_events_control(const struct cpu_events *events, unsigned long request);
void cpu_events_read(const struct cpu_events *events, struct cpu_reading *reading);
void cpu_events_close(struct cpu_events *events);

#endif
