/* SPDX-License-Identifier: MIT */
/* Whose programs a server takes as clients. */
#ifndef RECORD_SERVER_USERS_H
#define RECORD_SERVER_USERS_H

#include <stdbool.h>
#include <sys/types.h>

/* Beside root, ourselves and whoever called sudo. Starts as all zero. */
struct allowed_users {
	uid_t *uids;
	size_t nr;
};

bool allowed_users_have(const struct allowed_users *allowed, uid_t uid);

#endif
