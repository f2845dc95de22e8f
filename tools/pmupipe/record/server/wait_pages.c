// SPDX-License-Identifier: MIT
/* A page is its user's, who may do anything to it. So it is read and written, and never mapped. */
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>

#include "base/directory.h"
#include "codec/rendezvous.h"
#include "profiler/request.h"
#include "removed_pages.h"
#include "util/memory.h"
#include "util/process.h"
#include "wait_pages.h"

/* For all pages together, since any user can keep many locked. */
#define LOCK_TRIES	200
#define LOCK_PAUSE_US	1000

struct visit {
	uint64_t id;
	const struct allowed_users *allowed;
	const pid_t *targets;
	bool is_removed;
	unsigned int nr_pauses;
	bool has_looked_for_sandboxes;
	uint32_t nr_sandboxed;
	struct pmupipe_sandboxed sandboxed[PMUPIPE_WAIT_SANDBOXED];
	struct pmupipe_wait_page page;
};

/* Writes @member of @page, which is a copy, to the same place in the file. */
static bool write_part(int fd, const struct pmupipe_wait_page *page, const void *member,
		       size_t bytes)
{
	return pwrite(fd, member, bytes, (const char *)member - (const char *)page) ==
	       (ssize_t)bytes;
}

#define write_member(fd, page, member)	write_part(fd, page, &(member), sizeof(member))

/* Returns a descriptor, or -1. Entering is for the users that @visit is after. */
static int open_page(int directory, const char *name, struct visit *visit)
{
	int flags = O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
	int fd = openat(directory, name, flags | (visit->is_removed ? 0 : O_NOFOLLOW));
	bool is_locked;
	struct stat file;

	if (fd < 0)
		return -1;
	if (!fstat(fd, &file) && pmupipe_is_wait_page(&file, !visit->is_removed) &&
	    (!visit->allowed || allowed_users_have(visit->allowed, file.st_uid) ||
	     (visit->targets && process_tree_has_user(visit->targets, file.st_uid)))) {
		/* Only a recorder itself changes its live entry, so leaving needs no lock. */
		while (!(is_locked = !visit->allowed || !flock(fd, LOCK_EX | LOCK_NB)) &&
		       visit->nr_pauses++ < LOCK_TRIES)
			usleep(LOCK_PAUSE_US);
		if (is_locked &&
		    pread(fd, &visit->page, sizeof(visit->page), 0) == sizeof(visit->page))
			return fd;
	}
	close(fd);
	return -1;
}

static void note_if_sandboxed(struct visit *visit, pid_t pid)
{
	struct proc_task process = process_summary(pid);

	if (process.filters && visit->nr_sandboxed < PMUPIPE_WAIT_SANDBOXED &&
	    process_may_map(pid, PMUPIPE_WAIT_PAGE_PREFIX))
		visit->sandboxed[visit->nr_sandboxed++] =
			(struct pmupipe_sandboxed) { process.own_id, process.filters };
}

static bool write_sandboxed(int fd, struct visit *visit)
{
	struct pmupipe_wait_page *page = &visit->page;

	if (!visit->has_looked_for_sandboxes)
		for_each_pid(pid, ALL_PROCESSES)
			note_if_sandboxed(visit, *pid);
	visit->has_looked_for_sandboxes = true;
	memcpy(page->sandboxed, visit->sandboxed, visit->nr_sandboxed * sizeof(*page->sandboxed));
	page->nr_sandboxed = visit->nr_sandboxed;
	return write_member(fd, page, page->sandboxed) &&
	       write_member(fd, page, page->nr_sandboxed);
}

/* A recorder that was killed has left its id. */
static bool mark_the_dead(int fd, struct pmupipe_wait_page *page)
{
	for (unsigned int i = 0; i < PMUPIPE_WAIT_RECORDERS; i++) {
		if (!(page->recorders[i] & PMUPIPE_RANK_MASK) ||
		    pmupipe_recorder_life(page->recorders[i]) >= PMUPIPE_LIFE_OF_ANOTHER)
			continue;
		page->recorders[i] = PMUPIPE_RECORDER_GONE;
		if (!write_member(fd, page, page->recorders[i]))
			return false;
	}
	return true;
}

static bool append_id(int fd, struct pmupipe_wait_page *page, uint64_t id)
{
	unsigned int ours = page->next % PMUPIPE_WAIT_RECORDERS, next = ours;

	do
		next = (next + 1) % PMUPIPE_WAIT_RECORDERS;
	while (next != ours && page->recorders[next] & PMUPIPE_RANK_MASK);
	page->recorders[next] = 0;
	page->next = next;
	page->recorders[ours] = id;
	return next != ours && write_member(fd, page, page->recorders[next]) &&
	       write_member(fd, page, page->next) && write_member(fd, page, page->recorders[ours]);
}

static bool enter_page(int directory, const char *name, void *context)
{
	struct visit *visit = context;
	int fd = open_page(directory, name, visit);

	if (fd < 0)
		return false;
	if (write_sandboxed(fd, visit) && mark_the_dead(fd, &visit->page))
		append_id(fd, &visit->page, visit->id);
	close(fd);
	return false;
}

static bool leave_page(int directory, const char *name, void *context)
{
	struct visit *visit = context;
	int fd = open_page(directory, name, visit);

	for (unsigned int i = 0; fd >= 0 && i < PMUPIPE_WAIT_RECORDERS; i++) {
		if (visit->page.recorders[i] != visit->id)
			continue;
		visit->page.recorders[i] = PMUPIPE_RECORDER_GONE;
		if (!write_member(fd, &visit->page, visit->page.recorders[i]))
			break;
	}
	if (fd >= 0)
		close(fd);
	return false;
}

bool wait_pages_enter(const char *directory, uint64_t id, const struct allowed_users *allowed,
		      const pid_t *targets)
{
	struct visit *visit = zeroed(1, sizeof(*visit));
	bool has_removed;

	visit->id = id;
	visit->allowed = allowed;
	visit->targets = targets;
	pmupipe_find_in_directory(directory, PMUPIPE_WAIT_PAGE_PREFIX, enter_page, visit);
	visit->is_removed = true;
	has_removed = removed_pages_visit(directory, targets, enter_page, visit);
	free(visit);
	return has_removed;
}

void wait_pages_leave(const char *directory, uint64_t id, bool removed_too)
{
	struct visit *visit = zeroed(1, sizeof(*visit));

	visit->id = id;
	pmupipe_find_in_directory(directory, PMUPIPE_WAIT_PAGE_PREFIX, leave_page, visit);
	visit->is_removed = true;
	if (removed_too)
		removed_pages_visit(directory, NULL, leave_page, visit);
	free(visit);
}
