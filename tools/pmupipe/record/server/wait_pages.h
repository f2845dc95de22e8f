/* SPDX-License-Identifier: MIT */
/* Tells the programs that are already running of this recorder. */
#ifndef RECORD_SERVER_WAIT_PAGES_H
#define RECORD_SERVER_WAIT_PAGES_H

#include <stdint.h>

#include "users.h"

/*
 * In the pages of the @allowed users and of those who run @targets, which may be NULL. Returns
 * whether some had been removed, which takes a search of all processes to find again.
 */
bool wait_pages_enter(const char *directory, uint64_t id, const struct allowed_users *allowed,
		      const pid_t *targets);
void wait_pages_leave(const char *directory, uint64_t id, bool removed_too);

#endif
