/* SPDX-License-Identifier: MIT */
/* The selection in force, and sampling by it. */
#ifndef PMUPIPE_PRODUCER_SAMPLER_H
#define PMUPIPE_PRODUCER_SAMPLER_H

#include "base/clock.h"
#include "registry.h"

#define PMUPIPE_MIN_PERIOD_NS	(100 * NS_PER_US)
#define PMUPIPE_MAX_PERIOD_NS	(3600 * NS_PER_S)
#define PMUPIPE_NEVER		UINT64_MAX

/* The service's thread's. */
struct pmupipe_sampler {
	uint64_t period_ns;	/* 0 while nothing is selected */
	uint64_t due_ns;	/* of the program's own counters, on CLOCK_MONOTONIC */
	size_t nr_own;
	uint16_t own[PMUPIPE_MAX_UIDS];		/* their uids */
	uint16_t ids[PMUPIPE_MAX_UIDS];		/* of the backend being activated */
	bool wanted[PMUPIPE_MAX_UIDS];		/* by uid */
	bool warned_of_width;
};

/* Moves @due_ns past @now_ns in whole periods, so that ticks never drift. Returns how many. */
static inline uint64_t pmupipe_advance(uint64_t *due_ns, uint64_t period_ns, uint64_t now_ns)
{
	uint64_t periods = now_ns < *due_ns ? 0 : (now_ns - *due_ns) / period_ns + 1;

	*due_ns += periods * period_ns;
	return periods;
}

/*
 * These run on the service's thread, without the lock. Obeys and echoes a
 * selection. One that @means_all is empty only because its directory was.
 */
void pmupipe_sampler_select(struct pmupipe_service *service, struct pmupipe_reader *body,
			    bool means_all);
/* Takes the samples that are due, and returns when the next one is. */
uint64_t pmupipe_sampler_tick(struct pmupipe_service *service, uint64_t now_ns);
/* Samples everything that is selected, out of turn. */
void pmupipe_sampler_flush(struct pmupipe_service *service);
/* Takes a last sample, and selects nothing. */
void pmupipe_sampler_stop(struct pmupipe_service *service);

/* These need the lock. Writes the first @count of the service's sample_uids. */
int pmupipe_write_sample(struct pmupipe_service *service, uint64_t timestamp_ns, size_t count);
/* For a new listener: nothing is selected, and counts so far are @dismissed or still owed. */
void pmupipe_reset_slots(struct pmupipe_registry *registry, bool dismissed);

#endif
