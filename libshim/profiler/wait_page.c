// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/xattr.h>

#include "base/clock.h"
#include "base/directory.h"
#include "base/socket_address.h"
#include "codec/spans.h"
#include "request.h"
#include "wait_page.h"

#define READ_WRITE	(ACL_READ | ACL_WRITE)

static const uint64_t never;
static const struct pmupipe_wait_page *page;
static const uint64_t *word = &never;

/* O_NOATIME is for the true owner alone: in a user namespace, others may look like us. */
static bool open_if_ours(int directory, const char *name, void *result)
{
	int fd = openat(directory, name,
			O_RDONLY | O_NOATIME | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	struct stat file;

	if (fd < 0)
		return false;
	if (!fstat(fd, &file) && file.st_uid == geteuid() && pmupipe_is_wait_page(&file, 1)) {
		*(int *)result = fd;
		return true;
	}
	close(fd);
	return false;
}

/* A recorder may be root without the capability to override permissions. */
static void let_root_write(int fd)
{
	static const struct {
		uint32_t version;
		struct {
			uint16_t tag, permissions;
			uint32_t id;
		} entries[5];
	} acl = {
		POSIX_ACL_XATTR_VERSION,
		{
			{ ACL_USER_OBJ, READ_WRITE }, { ACL_USER, READ_WRITE, 0 },
			{ ACL_GROUP_OBJ }, { ACL_MASK, READ_WRITE }, { ACL_OTHER },
		},
	};

	fsetxattr(fd, "system.posix_acl_access", &acl, sizeof(acl), 0);
}

/* Returns a descriptor, or -1. */
static int open_page(const char *directory)
{
	char path[sizeof(struct sockaddr_un) + sizeof(PMUPIPE_WAIT_PAGE_PREFIX) + 16];
	struct rlimit file_size;
	int fd = -1;

	if (pmupipe_find_in_directory(directory, PMUPIPE_WAIT_PAGE_PREFIX, open_if_ours, &fd))
		return fd;
	/* Going past it would raise SIGXFSZ. */
	if (getrlimit(RLIMIT_FSIZE, &file_size) || file_size.rlim_cur < PMUPIPE_WAIT_PAGE_BYTES)
		return -1;

	snprintf(path, sizeof(path), "%s/" PMUPIPE_WAIT_PAGE_PREFIX PMUPIPE_ID_FORMAT, directory,
		 pmupipe_clock_ns(CLOCK_REALTIME) ^ (uintptr_t)path << 16);
	fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return -1;
	let_root_write(fd);
	/* With no hole, since reading one in a full file system raises SIGBUS. */
	if (!fallocate(fd, 0, 0, PMUPIPE_WAIT_PAGE_BYTES))
		return fd;
	unlink(path);
	close(fd);
	return -1;
}

/* A container may share nothing with its recorder but the directory of that socket. */
static int open_page_beside_socket(void)
{
	const char *socket = secure_getenv(PMUPIPE_SOCKET_VARIABLE);
	struct sockaddr_un address;
	char *slash;

	if (!socket || *socket != '/' || secure_getenv(PMUPIPE_SETUP_VARIABLE) ||
	    !pmupipe_socket_address(&address, socket))
		return -1;
	slash = strrchr(address.sun_path, '/');
	slash[1] = '\0';
	return open_page(address.sun_path);
}

void pmupipe_wait_page_map(void *address)
{
	int fd;

	/* The page's owner could shrink it, which would raise SIGBUS. */
	if (pmupipe_distrusts_its_user())
		return;
	fd = open_page_beside_socket();
	if (fd < 0)
		fd = open_page(pmupipe_rendezvous_directory());
	if (fd < 0)
		return;
	if (mmap(address, PMUPIPE_WAIT_PAGE_BYTES, PROT_READ, MAP_SHARED | MAP_FIXED, fd, 0) ==
	    address)
		page = address;
	close(fd);
	pmupipe_wait_page_advance();
}

const uint64_t *pmupipe_wait_word(void)
{
	return __atomic_load_n(&word, __ATOMIC_ACQUIRE);
}

bool pmupipe_wait_page_advance(void)
{
	bool has_news = __atomic_load_n(word, __ATOMIC_ACQUIRE);

	/* Not without news: a recorder moves @next before it writes its id. */
	if (page && (has_news || word == &never))
		__atomic_store_n(&word, &page->recorders[__atomic_load_n(&page->next,
									 __ATOMIC_ACQUIRE) %
							 PMUPIPE_WAIT_RECORDERS], __ATOMIC_RELEASE);
	return has_news;
}

uint64_t pmupipe_wait_page_recorder(unsigned int place)
{
	return page ? __atomic_load_n(&page->recorders[place], __ATOMIC_ACQUIRE) : 0;
}

uint32_t pmupipe_wait_page_filters(pid_t pid)
{
	uint32_t nr = page ? __atomic_load_n(&page->nr_sandboxed, __ATOMIC_ACQUIRE) : 0;
	uint32_t filters = 0;

	for (uint32_t i = 0; i < nr && i < PMUPIPE_WAIT_SANDBOXED; i++)
		if (page->sandboxed[i].pid == (uint32_t)pid && page->sandboxed[i].filters > filters)
			filters = page->sandboxed[i].filters;
	return filters;
}
