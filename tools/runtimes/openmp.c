// SPDX-License-Identifier: MIT
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "openmp.h"

#define MAX_WORKERS	512

struct team {
	const struct openmp_region *region;
	const struct pmupipe_span_handle *span;
	pthread_t leader;
	uint64_t leaders_wait;
	unsigned int nr_done;		/* atomic */
	struct {
		uint64_t at_ns;
		uint32_t tid;
	} done[MAX_WORKERS];
};

static const struct pmupipe_name *barrier;

__attribute__((constructor)) static void name_barrier(void)
{
	barrier = pmupipe_intern_node(&(struct pmupipe_node) {
		sizeof(struct pmupipe_node), PMUPIPE_NODE_BARRIER, "barrier",
	});
}

const struct pmupipe_name *barrier_name(void)
{
	return barrier;
}

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static void work(struct team *team)
{
	/* A forked child starts workers of its own. */
	static __thread uint32_t tid;
	uint64_t share = pmupipe_span_adopt(team->span);
	unsigned int place;

	team->region->body(team->region->data);
	pmupipe_span_end(share);
	if (team->region->ends_with_barrier)
		return;
	tid = tid ?: (uint32_t)gettid();
	place = __atomic_fetch_add(&team->nr_done, 1, __ATOMIC_RELAXED);
	if (place < MAX_WORKERS) {
		team->done[place].at_ns = now_ns();
		team->done[place].tid = tid;
	}
}

static void run_member(void *context)
{
	struct team *team = context;

	if (!pthread_equal(pthread_self(), team->leader)) {
		work(team);
		return;
	}
	pmupipe_span_end(team->leaders_wait);
	team->region->body(team->region->data);
	team->leaders_wait = pmupipe_span_begin_interned(barrier);
}

/* A worker that is done waits inside the OpenMP library, and comes back only for more work. */
static void record_waits(const struct team *team)
{
	struct pmupipe_past_span wait = {
		sizeof(wait), pmupipe_span_within(team->span, barrier), .end_ns = now_ns(),
	};

	for (unsigned int i = 0; i < team->nr_done && i < MAX_WORKERS; i++) {
		wait.tid = team->done[i].tid;
		wait.start_ns = team->done[i].at_ns;
		pmupipe_span_record(&wait);
	}
}

void openmp_run(openmp_parallel_fn *real, const struct openmp_region *region)
{
	struct team team;

	team.span = region->nr_threads == 1 ? NULL : pmupipe_span_current();
	if (!team.span) {
		real(region->body, region->data, region->nr_threads, region->flags);
		return;
	}
	team.region = region;
	team.leader = pthread_self();
	team.nr_done = 0;
	team.leaders_wait = pmupipe_span_begin_interned(barrier);
	real(run_member, &team, region->nr_threads, region->flags);
	if (team.nr_done)
		record_waits(&team);
	pmupipe_span_end(team.leaders_wait);
}
