/* SPDX-License-Identifier: MIT */
/* The counters that one client publishes. */
#ifndef READ_COUNTERS_H
#define READ_COUNTERS_H

#include "codec/directory.h"

/* Values are as sent, before the multiplier. */
struct counter_core {
	uint64_t uid;
	struct counter *counter;
	uint64_t samples;
	uint64_t sum;
	uint32_t last;
	uint32_t min;
	uint32_t max;
	uint64_t packet;	/* the last one that had it */
};

/* Its text is valid UTF-8. */
struct counter {
	char *category;
	char *name;
	char *device;		/* these two may be NULL */
	char *units;
	double multiplier;
	bool absolute;
	uint16_t uid;
	unsigned int nr_cores;
	struct counter_core cores[];
};

/* Starts as all zero. */
struct client_counters {
	struct counter **all;
	size_t nr;
	void *by_uid;
	uint64_t nr_packets;
};

/* A uid keeps its first meaning. False if the directory is malformed. */
bool counters_declare(struct client_counters *counters, struct pmupipe_reader *directory);
/* Takes a capture packet up to its pairs, and returns its timestamp. */
uint64_t counters_begin(struct client_counters *counters, struct pmupipe_packet *packet);
/* Adds its next value, and returns where. NULL at the end. */
const struct counter_core *counters_next(struct client_counters *counters,
					 struct pmupipe_packet *packet);
void counters_free(struct client_counters *counters);

/* Over all cores. Its last value means nothing unless there is just one. */
struct counter_core counter_summary(const struct counter *counter);

#endif
