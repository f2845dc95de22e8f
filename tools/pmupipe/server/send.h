/* SPDX-License-Identifier: MIT */
/* What a pipe server says. Each call is one write, because half a command aborts Arm NN. */
#ifndef SERVER_SEND_H
#define SERVER_SEND_H

#include "codec/directory.h"

struct line {
	int fd;
	bool big_endian;
};

/* All return false if the client does not take it. @types end with 0. */
bool send_empty_commands(struct line line, const uint32_t *types);
bool send_selection_of_all(struct line line, const struct pmupipe_directory *directory,
			   uint32_t period_us);

#endif
