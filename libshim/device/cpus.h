/* SPDX-License-Identifier: MIT */
/* Sets of CPUs, and their lists as the kernel writes them: "0,2-3". */
#ifndef PMUPIPE_DEVICE_CPUS_H
#define PMUPIPE_DEVICE_CPUS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* The most that an arm64 kernel can be built for. */
#define PMUPIPE_MAX_CPUS	4096

struct pmupipe_cpus {
	uint8_t bits[PMUPIPE_MAX_CPUS / 8];
};

static inline bool pmupipe_cpus_has(const struct pmupipe_cpus *cpus, unsigned int cpu)
{
	return cpu < PMUPIPE_MAX_CPUS && cpus->bits[cpu / 8] >> cpu % 8 & 1;
}

static inline void pmupipe_cpus_add(struct pmupipe_cpus *cpus, unsigned int cpu)
{
	cpus->bits[cpu / 8] |= 1U << cpu % 8;
}

/* Takes CPUs below @nr_cpus, which is at most PMUPIPE_MAX_CPUS. */
int pmupipe_cpus_parse(struct pmupipe_cpus *cpus, const char *list, unsigned int nr_cpus,
		       struct pmupipe_error *error);
/* The caller frees the result. NULL if out of memory. */
char *pmupipe_cpus_format(const struct pmupipe_cpus *cpus);

#endif
