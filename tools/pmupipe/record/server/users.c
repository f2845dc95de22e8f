// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <pwd.h>
#include <unistd.h>

#include "users.h"
#include "util/memory.h"
#include "util/options.h"

void allowed_users_add(struct allowed_users *allowed, const char *user)
{
	const struct passwd *entry = getpwnam(user);

	if (!entry && !isdigit((unsigned char)*user))
		errx(EXIT_USAGE, "there is no user '%s': give --allow-user a name or a uid", user);
	*append(allowed->uids, allowed->nr) = entry ? entry->pw_uid :
						      parse_whole("--allow-user", user, 0);
}

bool allowed_users_have(const struct allowed_users *allowed, uid_t uid)
{
	const char *sudo_uid = getenv("SUDO_UID");

	for (size_t i = 0; i < allowed->nr; i++)
		if (allowed->uids[i] == uid)
			return true;
	return !uid || uid == geteuid() || (sudo_uid && uid == strtoul(sudo_uid, NULL, 10));
}
