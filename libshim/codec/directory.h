/* SPDX-License-Identifier: MIT */
/* The counter directory. */
#ifndef PMUPIPE_CODEC_DIRECTORY_H
#define PMUPIPE_CODEC_DIRECTORY_H

#include "packet.h"

/* A device and its cores, or a counter set and how many of it run at once. */
struct pmupipe_dir_group {
	const char *name;
	uint16_t uid;
	uint16_t count;
};

struct pmupipe_dir_counter {
	const char *name;
	const char *description;
	const char *units;	/* or NULL */
	double multiplier;
	uint16_t uid;
	uint16_t max_uid;
	uint16_t device;	/* a uid, or 0 */
	uint16_t set;		/* a uid, or 0 */
	bool absolute;		/* rather than deltas */
	bool step;		/* rather than linear */
};

struct pmupipe_dir_category {
	const char *name;
	struct pmupipe_dir_counter *counters;
	size_t nr_counters;
};

/* No count may exceed 65535. */
struct pmupipe_directory {
	struct pmupipe_dir_group *devices;
	size_t nr_devices;
	struct pmupipe_dir_group *sets;
	size_t nr_sets;
	struct pmupipe_dir_category *categories;
	size_t nr_categories;
};

void pmupipe_put_directory(struct pmupipe_writer *writer,
			   const struct pmupipe_directory *directory);

/*
 * The strings point into @body. -EBADMSG also for what gatord refuses: uids that
 * overlap, or that name no device or set. On failure there is nothing to free.
 */
int pmupipe_get_directory(struct pmupipe_reader *body, struct pmupipe_directory *directory);
void pmupipe_free_decoded_directory(struct pmupipe_directory *directory);

#endif
