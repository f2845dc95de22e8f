/* SPDX-License-Identifier: MIT */
/* Other processes, as /proc shows them. */
#ifndef UTIL_PROCESS_H
#define UTIL_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

/* True of @ancestor itself, too. */
bool process_descends_from(pid_t pid, pid_t ancestor);

#endif
