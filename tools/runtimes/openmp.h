/* SPDX-License-Identifier: MIT */
/* Lets the team of an OpenMP region count for the span that is open where it begins. */
#ifndef RUNTIMES_OPENMP_H
#define RUNTIMES_OPENMP_H

#include <pmupipe.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* That of GOMP_parallel(). */
typedef void openmp_parallel_fn(void (*body)(void *), void *data, unsigned int nr_threads,
				unsigned int flags);

struct openmp_region {
	void (*body)(void *data);
	void *data;
	unsigned int nr_threads;
	unsigned int flags;
	bool ends_with_barrier;		/* of its own, so that no worker waits after it */
};

const struct pmupipe_name *barrier_name(void);
void openmp_run(openmp_parallel_fn *real, const struct openmp_region *region);

#ifdef __cplusplus
}
#endif

#endif
