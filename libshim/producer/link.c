// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "link.h"

int pmupipe_link_connect(const struct sockaddr_un *address, uid_t *server_uid)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct ucred peer;
	socklen_t length = sizeof(peer);

	if (fd < 0)
		return -errno;
	/* A local connection is made or refused at once: there is no EINPROGRESS. */
	if (connect(fd, (const struct sockaddr *)address, sizeof(*address)) ||
	    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &length)) {
		int err = -errno;

		close(fd);
		return err;
	}
	*server_uid = peer.uid;
	return fd;
}

ssize_t pmupipe_link_send(int fd, const void *bytes, size_t length)
{
	struct iovec data = { (void *)bytes, length };
	const struct msghdr message = { .msg_iov = &data, .msg_iovlen = 1 };
	ssize_t sent = sendmsg(fd, &message, MSG_NOSIGNAL);

	return sent < 0 ? -errno : sent;
}

ssize_t pmupipe_link_receive(int fd, void *bytes, size_t length)
{
	struct iovec data = { bytes, length };
	struct msghdr message = { .msg_iov = &data, .msg_iovlen = 1 };
	ssize_t received = recvmsg(fd, &message, MSG_CMSG_CLOEXEC);

	if (received < 0)
		return -errno;
	return received ?: -ECONNRESET;
}
