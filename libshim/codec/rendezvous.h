/* SPDX-License-Identifier: MIT */
/* How programs with spans and recorders find each other: see Documentation/architecture.md. */
#ifndef PMUPIPE_CODEC_RENDEZVOUS_H
#define PMUPIPE_CODEC_RENDEZVOUS_H

#include <inttypes.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

/* Both names end in an id. Nobody can guess it, so nobody can take the name first. */
#define PMUPIPE_WAIT_PAGE_PREFIX	"pmupipe-wait."
/* A directory that its recorder keeps locked, and also the name of an abstract socket. */
#define PMUPIPE_RECORDER_PREFIX		"pmupipe-recorder."
#define PMUPIPE_ID_FORMAT		"%016" PRIx64
#define PMUPIPE_RECORDER_SOCKET		"socket"
/* Follows the name in PMUPIPE_SOCKET, where a server of another make would be misled. */
#define PMUPIPE_SPAN_SOCKET_SUFFIX	".spans"

static inline const char *pmupipe_rendezvous_directory(void)
{
	return access("/dev/shm", F_OK) ? "/tmp" : "/dev/shm";
}

/* The low bits of a recorder's id. A program goes to the highest that wants it. */
enum pmupipe_rank {
	PMUPIPE_RANK_NONE = 0,
	PMUPIPE_RANK_FLIGHT = 1,	/* of the whole machine, like the next */
	PMUPIPE_RANK_MACHINE = 2,
	PMUPIPE_RANK_TARGET = 3,
};

#define PMUPIPE_RANK_MASK		UINT64_C(3)
/* It has events, so its answer is worth waiting for. */
#define PMUPIPE_RECORDER_COUNTS		UINT64_C(4)
/* Takes the place of an id whose recorder has left. */
#define PMUPIPE_RECORDER_GONE		UINT64_C(8)

#define PMUPIPE_WAIT_PAGE_BYTES		(32U << 10)
#define PMUPIPE_WAIT_RECORDERS		256
#define PMUPIPE_WAIT_SANDBOXED		3800

/*
 * One user's programs map it, and their idle spans load recorders[next], which is 0.
 * A recorder clears another entry, moves @next there, and puts its id in the old one.
 */
struct pmupipe_wait_page {
	uint32_t next;
	uint32_t nr_sandboxed;
	uint64_t recorders[PMUPIPE_WAIT_RECORDERS];
	/* A program cannot ask whether a system call would kill it, so it is told. */
	struct pmupipe_sandboxed {
		uint32_t pid;		/* in its own namespace */
		uint32_t filters;
	} sandboxed[PMUPIPE_WAIT_SANDBOXED];
};

_Static_assert(sizeof(struct pmupipe_wait_page) <= PMUPIPE_WAIT_PAGE_BYTES, "it fits its file");

/* No link to another file, and none that any user could shrink under its mappings. */
static inline bool pmupipe_is_wait_page(const struct stat *file, nlink_t links)
{
	return S_ISREG(file->st_mode) && !(file->st_mode & 0002) && file->st_nlink == links &&
	       file->st_size == PMUPIPE_WAIT_PAGE_BYTES;
}

enum pmupipe_request_kind {
	PMUPIPE_REQUEST_OFFER = 1,	/* brings an arena, unless none could be made */
	PMUPIPE_REQUEST_COUNTS = 2,	/* is answered with the module's counts descriptor */
	PMUPIPE_REQUEST_NOTIFY = 3,	/* from a new recorder: let your clients look for it */
	PMUPIPE_REQUEST_YIELD = 4,	/* to a flight recorder: give up gatord's socket, */
	PMUPIPE_REQUEST_YIELD_ALL = 5,	/* and the services that came through it */
};

#define PMUPIPE_REQUEST_ANCESTORS	15

/* All that is sent on a connection. The recorder closes it once it has dealt with that. */
struct pmupipe_request {
	uint32_t kind;
	uint32_t pid;		/* in its own namespace */
	uint32_t proc_pid;	/* as its /proc has it, like the next */
	uint32_t ancestors[PMUPIPE_REQUEST_ANCESTORS];	/* from its parent on, or 0 */
	uint64_t family;	/* random, and the same in the processes that it forks; or 0 */
	uint64_t time_namespace;	/* the inode, or 0 */
	/* The raw clock less the real one, which no time namespace shifts. */
	int64_t clock_gap_ns;
	char process[64];
};

static inline uint64_t pmupipe_time_namespace(void)
{
	struct stat namespace;

	return stat("/proc/thread-self/ns/time", &namespace) ? 0 : namespace.st_ino;
}

#endif
