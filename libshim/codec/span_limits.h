/* SPDX-License-Identifier: MIT */
/* What limits spans and their counts, for those who need not know their packets. */
#ifndef PMUPIPE_CODEC_SPAN_LIMITS_H
#define PMUPIPE_CODEC_SPAN_LIMITS_H

#define PMUPIPE_MAX_SPAN_PATHS		(1U << 18)
#define PMUPIPE_MAX_SPAN_DEPTH		1000
#define PMUPIPE_MAX_SPAN_NAME_BYTES	1000
#define PMUPIPE_MAX_UNIT_BYTES		20
#define PMUPIPE_MAX_SPAN_UNITS		64	/* of one span */
#define PMUPIPE_MAX_SPAN_PACKET_BYTES	8192

/* How a thread reads its counters. */
enum pmupipe_span_way {
	PMUPIPE_WAY_NONE = 0,
	PMUPIPE_WAY_DIRECT = 1,
	PMUPIPE_WAY_MODULE = 2,
	PMUPIPE_WAY_PERF = 4,	/* read() of its own perf events */
};

/* Why not directly. */
enum pmupipe_span_obstacle {
	PMUPIPE_OBSTACLE_NONE = 0,
	PMUPIPE_OBSTACLE_CHOICE = 1,
	PMUPIPE_OBSTACLE_USER_ACCESS = 2,
	PMUPIPE_OBSTACLE_CORE_TYPES = 3,
	PMUPIPE_OBSTACLE_PERMISSION = 4,
	PMUPIPE_OBSTACLE_COUNTERS = 5,
	PMUPIPE_OBSTACLE_NO_PMU = 6,
	PMUPIPE_OBSTACLE_INTERRUPT = 7,
	PMUPIPE_OBSTACLE_COST = 8,
	PMUPIPE_OBSTACLE_DESCRIPTORS = 9,
};

/* Why spans were dropped. */
#define PMUPIPE_DROP_RING_FULL	(1U << 0)
#define PMUPIPE_DROP_NO_RING	(1U << 1)	/* too many threads, or no memory */
#define PMUPIPE_DROP_DEPTH	(1U << 2)
#define PMUPIPE_DROP_NAMES	(1U << 3)	/* or paths */
#define PMUPIPE_DROP_CHILD	(1U << 4)	/* a forked child could not reach the recorder */
/* The client has no shared memory at all. One drop then stands for any number. */
#define PMUPIPE_DROP_NO_ARENA	(1U << 5)

#endif
