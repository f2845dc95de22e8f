/* SPDX-License-Identifier: MIT */
/* The command line of "pmupipe stat". */
#ifndef COMMANDS_STAT_OPTIONS_H
#define COMMANDS_STAT_OPTIONS_H

#include "record_options.h"

struct stat_options {
	struct record_options record;
	unsigned int nr_repeats;
	uint64_t interval_ns;		/* or 0 */
	unsigned int nr_intervals;	/* 0 for no limit */
	const char *separator;		/* or NULL */
	unsigned int log_fd;		/* or 0 */
	bool appends;
	bool json;
	bool per_cpu;
	bool per_thread;
	bool of_cpus;			/* rather than of a program */
};

void stat_options_parse(struct stat_options *options, int argc, char **argv);

#endif
