/* SPDX-License-Identifier: MIT */
/* What perf events offer on this machine, and to this user. */
#ifndef RECORD_PERF_MACHINE_H
#define RECORD_PERF_MACHINE_H

#include <linux/perf_event.h>

#include "device/device.h"

enum perf_access { ACCESS_NONE, ACCESS_USER, ACCESS_KERNEL, ACCESS_CPUS };

struct machine {
	enum perf_access access;
	int refusal;			/* the errno, with ACCESS_NONE */
	unsigned int nr_cpus;		/* that there may be */
	bool has_pmu;
	bool lacks_interrupt;		/* for its overflows */
	struct pmupipe_core_pmu *pmus;	/* one at least, which without a PMU only lists the CPUs */
	size_t nr_pmus;
};

void machine_probe(struct machine *machine);
void machine_free(struct machine *machine);
/* Why @needed is not allowed, and the setting to change. To be freed. */
char *machine_explain(const struct machine *machine, enum perf_access needed);

/* Gives @event the code that these cores count it by. */
void machine_resolve(const struct machine *machine, struct pmupipe_event *event);
/* For an event that has been resolved. */
enum pmupipe_support machine_supports(const struct machine *machine, size_t core_type,
				      const struct pmupipe_event *event);
struct perf_event_attr machine_attr(const struct machine *machine,
				    const struct pmupipe_event *event);
struct perf_event_attr machine_software_attr(const struct machine *machine, uint64_t config);
/* Whether the calling thread can have counters for all of them at once. */
bool machine_fits(const struct machine *machine, const struct pmupipe_event *const *events,
		  size_t nr);

/* Returns a close-on-exec descriptor, or a negative errno. */
int perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd);

#endif
