// SPDX-License-Identifier: MIT
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "robust.h"

/* The kernel finds each futex at one offset from its entry, so a private page comes first. */
#define ENTRY_BYTES	PMUPIPE_LARGEST_PAGE
#define BYTES		(ENTRY_BYTES + sizeof(struct pmupipe_arena_header))

static struct robust_list_head head = {
	{ &head.list }, ENTRY_BYTES + offsetof(struct pmupipe_arena_header, state),
};

void robust_init(void)
{
	syscall(SYS_set_robust_list, &head, sizeof(head));
}

struct pmupipe_arena_header *robust_map(int fd)
{
	struct robust_list *entry = mmap(NULL, BYTES, PROT_READ | PROT_WRITE,
					 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	void *header;

	if (entry == MAP_FAILED)
		return NULL;
	header = mmap((char *)entry + ENTRY_BYTES, BYTES - ENTRY_BYTES, PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_FIXED, fd, 0);
	if (header == MAP_FAILED) {
		munmap(entry, BYTES);
		return NULL;
	}
	entry->next = head.list.next;
	__atomic_store_n(&head.list.next, entry, __ATOMIC_RELEASE);
	return header;
}

void robust_unmap(struct pmupipe_arena_header *header)
{
	struct robust_list *entry = (void *)((char *)header - ENTRY_BYTES), *before = &head.list;

	while (before->next != entry)
		before = before->next;
	__atomic_store_n(&before->next, entry->next, __ATOMIC_RELEASE);
	munmap(entry, BYTES);
}

static bool change_owner(struct pmupipe_arena_header *header, uint32_t from, uint32_t to)
{
	return __atomic_compare_exchange_n((uint32_t *)&header->state, &from, to, false,
					   __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
}

bool robust_claim(struct pmupipe_arena_header *header)
{
	return change_owner(header, PMUPIPE_ARENA_UNCLAIMED, getpid());
}

void robust_leave(struct pmupipe_arena_header *header)
{
	change_owner(header, getpid(), PMUPIPE_ARENA_LEFT);
}
