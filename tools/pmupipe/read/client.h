/* SPDX-License-Identifier: MIT */
/* What is known of a program that sent packets. Its text is valid UTF-8. */
#ifndef READ_CLIENT_H
#define READ_CLIENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One that the program publishes. */
struct counter {
	char *category;
	char *name;
	char *device;		/* these two may be NULL */
	char *units;
	double multiplier;
	bool absolute;
	uint16_t uid;
	unsigned int nr_cores;
	void *priv;		/* the handler's. The reader frees it */
};

struct client {
	uint64_t number;
	uint32_t pid;
	char *process;			/* these two are NULL without its metadata */
	char *software;
	const char *clock;		/* the name of its own, or NULL if that is not known */
	struct counter **counters;	/* by uid */
	size_t nr_counters;
	bool has_values;
	bool has_spans;			/* or layers */
	bool has_timeline;
	bool has_left;

	uint64_t recorded;		/* runs of its spans and layers */
	uint64_t overflowed;		/* a part of @recorded */
	uint64_t unfinished;
	uint64_t dropped_packets;	/* as it says itself */
	uint64_t dropped_spans;
	uint32_t drop_causes;		/* of those: PMUPIPE_DROP_* */
	uint64_t orphans;		/* spans whose names are missing from the file */
	uint64_t missing_bytes;		/* of its stream, from the file */
	bool is_malformed;		/* so the recorder has dropped it */
};

static inline uint64_t client_drops(const struct client *client)
{
	return client->dropped_packets + client->dropped_spans + client->orphans;
}

#endif
