/* SPDX-License-Identifier: MIT */
/* Where clients and pipe servers meet. */
#ifndef PMUPIPE_BASE_SOCKET_ADDRESS_H
#define PMUPIPE_BASE_SOCKET_ADDRESS_H

#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#define PMUPIPE_SOCKET_VARIABLE	"PMUPIPE_SOCKET"
#define PMUPIPE_GATORD_SOCKET	"@gatord_namespace"

/*
 * @name is a path, or an abstract name after '@'. False if it is empty or too
 * long. Pass the whole struct on: gatord's name includes its trailing zeros.
 */
static inline bool pmupipe_socket_address(struct sockaddr_un *address, const char *name)
{
	*address = (struct sockaddr_un) { .sun_family = AF_UNIX };
	if (!*name || strlen(name) >= sizeof(address->sun_path))
		return false;
	memcpy(address->sun_path, name, strlen(name));
	if (*name == '@')
		address->sun_path[0] = '\0';
	return true;
}

#endif
