// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <unistd.h>

#include "users.h"

bool allowed_users_have(const struct allowed_users *allowed, uid_t uid)
{
	const char *sudo_uid = getenv("SUDO_UID");

	for (size_t i = 0; i < allowed->nr; i++)
		if (allowed->uids[i] == uid)
			return true;
	return !uid || uid == geteuid() || (sudo_uid && uid == strtoul(sudo_uid, NULL, 10));
}
