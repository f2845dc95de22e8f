/* SPDX-License-Identifier: MIT */
/* Writes one CPU's batches as the packets that the module would have put in its ring. */
#ifndef RECORD_PERF_PACKETS_H
#define RECORD_PERF_PACKETS_H

#include "batch.h"

/* Starts as all zero. */
struct packets {
	struct buffer bytes;
	uint64_t position;		/* of those, in the CPU's ring */
	uint64_t since_sample[PMUPIPE_MAX_EVENTS];
	bool has_task;			/* a thread has the CPU, by the last switch */
	bool is_multiplexed;
	struct pmupipe_stats stats;
};

/* At the batch's start. To start, it also says who has the CPU. */
void packets_put_state(struct packets *packets, const struct batch *batch,
		       enum pmupipe_state_reason reason);
void packets_put_task(struct packets *packets, const struct batch *batch, struct perf_task *task);
/* @shares are by event: of the batch's time, in which it had a counter. */
void packets_put_shares(struct packets *packets, const struct batch *batch, const double *shares);
void packets_put_batch(struct packets *packets, const struct batch *batch);

#endif
