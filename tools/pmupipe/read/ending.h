/* SPDX-License-Identifier: MIT */
/* How a recording and its command ended, as the capture's last notes say. */
#ifndef READ_ENDING_H
#define READ_ENDING_H

#include "description.h"

#define NO_EXIT_STATUS		(-1)

struct ending {
	int exit_status;	/* as a shell would give it, or NO_EXIT_STATUS */
	int signal;		/* that killed the command, or 0 */
	uint64_t elapsed_ns;	/* from its start to its exit, or 0 */
	bool is_interrupted;	/* a signal ended the recording, and the command still ran */
};

struct ending ending_of(const struct description *description);
/* Like "exited with status 1". NULL if the command succeeded, or if that is not known. */
char *ending_describe_failure(struct ending ending);
enum fate ending_fate(const struct description *description, uint32_t pid);
/* Like "sleep (pid 7) and 2 more", or NULL. */
char *ending_describe_left_running(const struct description *description);

#endif
