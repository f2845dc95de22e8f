/* SPDX-License-Identifier: MIT */
/* What a pipe server says. Each call is one write, because half a command aborts Arm NN. */
#ifndef RECORD_SERVER_SEND_H
#define RECORD_SERVER_SEND_H

#include "codec/directory.h"
#include "codec/spans.h"

struct line {
	int fd;
	bool big_endian;
};

struct welcome {
	bool hello;				/* for libpmupipe */
	const struct pmupipe_span_setup *setup;	/* if we read its spans ourselves */
	bool timeline;
};

/* All return false if the client does not take it. */
bool send_welcome(struct line line, struct welcome welcome);
/* Turns the timeline and the counters off. */
bool send_stop(struct line line);
bool send_selection_of_all(struct line line, const struct pmupipe_directory *directory,
			   uint32_t period_us);

#endif
