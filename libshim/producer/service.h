/* SPDX-License-Identifier: MIT */
/*
 * The service, as its parts see it.
 *
 * Locks, outermost first: the list of services; control; lock.
 * The last is never held across a callback or anything that waits, so the
 * program's threads, and fork(), can always take it.
 */
#ifndef PMUPIPE_PRODUCER_SERVICE_H
#define PMUPIPE_PRODUCER_SERVICE_H

#include <errno.h>
#include <pthread.h>

#include "base/error.h"
#include "connection.h"
#include "lifeline.h"
#include "outbox.h"
#include "registry.h"
#include "sampler.h"
#include "source.h"
#include "timeline_writer.h"

enum pmupipe_flush_stage {
	PMUPIPE_FLUSH_NONE,
	PMUPIPE_FLUSH_GATHER,	/* the handshake, the source and the structure */
	PMUPIPE_FLUSH_SAMPLE,	/* once that has gone, so that there is room */
	PMUPIPE_FLUSH_TELL_DROPS,
	PMUPIPE_FLUSH_SEND,
};

/*
 * The thread's own state, from start to stop. It points to no memory of its
 * own, so a forked child can free it at whatever point the thread was.
 */
struct pmupipe_run {
	struct pmupipe_task worker;
	pid_t pid;
	sem_t go;		/* the start is over */
	bool started;		/* and has succeeded */
	bool ended;		/* under the lock: the thread has done its last */
	struct pmupipe_keeper keeper;
	struct pmupipe_error error;

	uint64_t search_ns;	/* when to look for the program's threads again */
	bool orphaned;		/* it stops because none may be left */
	bool stop_wanted;	/* atomic */
	bool hurried;		/* atomic: the server has had its time already */
	bool muted;		/* atomic: the program's callbacks may have lost their contexts */
	uint64_t stop_ns;	/* when stopping gives up; or 0 */
	bool timed_out;

	enum pmupipe_flush_stage stage;
	uint64_t flush;		/* the request being served */
	uint64_t last_buffer;	/* how many must have been read for the stage to end */

	uint64_t poll_ns;	/* when the source is due */
	bool source_refused;	/* it has more than there was room for */

	struct pmupipe_sampler sampler;
	struct pmupipe_connection connection;
};

struct pmupipe_service {
	struct pmupipe_service *next;
	bool is_default;	/* and so never destroyed */
	/* Atomic. Set in a forked child, whose next use starts again a service that ran. */
	void (*resume)(struct pmupipe_service *service);
	/* The default service's: what the first span of such a child calls. */
	void (*resume_default)(void);

	/* Serialises configuring, starting and stopping, which also take @lock to write these. */
	pthread_mutex_t control;
	struct pmupipe_service_options options;
	bool options_inherited;	/* through fork(), so its files are the parent's */
	struct pmupipe_run *run;
	/* $PMUPIPE_SOCKET at the last start, for a child whose environment has been cleared. */
	char named_socket[sizeof(struct sockaddr_un)];

	struct pmupipe_source *source;	/* fixed before the first start */
	bool source_active;	/* as it was last told */

	/* For all that follows. While the thread runs, only it changes @state. */
	pthread_mutex_t lock;
	enum pmupipe_service_state state;
	pthread_cond_t flushed;
	uint64_t flushes_wanted;
	uint64_t flushes_done;
	struct pmupipe_service_stats stats;
	struct pmupipe_outbox outbox;
	struct pmupipe_timeline timeline;
	unsigned int too_wide;	/* a uid, plus one, whose value no sample could hold */
	uint16_t sample_uids[PMUPIPE_MAX_UIDS];
	struct pmupipe_registry registry;
};

static inline void pmupipe_lock(struct pmupipe_service *service)
{
	pthread_mutex_lock(&service->lock);
}

static inline void pmupipe_unlock(struct pmupipe_service *service)
{
	pthread_mutex_unlock(&service->lock);
}

/* Each use by the program begins with this. */
static inline void pmupipe_resume(struct pmupipe_service *service)
{
	/* Acquire, for what another thread has done in resuming it. */
	typeof(service->resume) resume = __atomic_load_n(&service->resume, __ATOMIC_ACQUIRE);

	if (__builtin_expect(!!resume, 0))
		resume(service);
}

static inline void pmupipe_enter(struct pmupipe_service *service)
{
	pmupipe_resume(service);
	pmupipe_lock(service);
}

/* With the lock. Passes @result on. */
static inline int pmupipe_count_drop(struct pmupipe_service *service, int result)
{
	service->stats.dropped += result < 0;
	return result;
}

static inline uint64_t pmupipe_flush_timeout_ns(const struct pmupipe_service *service)
{
	return (service->options.flush_timeout_ms ?: 1000) * NS_PER_MS;
}

/* For the thread. */
static inline bool pmupipe_is_muted(const struct pmupipe_service *service)
{
	return __atomic_load_n(&service->run->muted, __ATOMIC_RELAXED);
}

/* state.c. With the lock. -EINVAL, and no change, if the protocol has no such transition. */
int pmupipe_set_state(struct pmupipe_service *service, enum pmupipe_service_state state);

/* service.c */
void pmupipe_resume_in_child(struct pmupipe_service *service);
void pmupipe_init_locks(struct pmupipe_service *service);
/* With the lock, when the thread has ended, or in the child of fork(). */
void pmupipe_discard_run(struct pmupipe_service *service);
/*
 * These take a bounded time, whatever the calling thread or a callback holds.
 * For an atexit() handler: stops it, or only flushes it if it @may_go_on and has
 * no callback whose context a destructor could take away. True if it goes on.
 */
bool pmupipe_stop_at_exit(struct pmupipe_service *service, bool may_go_on);
/* For the last destructor: stops it without calling the program, within the timeout and more. */
void pmupipe_stop_finally(struct pmupipe_service *service, uint64_t grace_ns);

/* service_list.c */
void pmupipe_list_service(struct pmupipe_service *service);
void pmupipe_unlist_service(struct pmupipe_service *service);
/* Gives up if the list is still locked at @deadline, on CLOCK_REALTIME, unless that is NULL. */
void pmupipe_visit_services(void (*visit)(struct pmupipe_service *service),
			    const struct timespec *deadline);
/* Around fork(): the list, and each service's lock, which @unlock must release. */
void pmupipe_lock_services(void);
void pmupipe_unlock_services(void (*unlock)(struct pmupipe_service *service));

/* fork.c and unload.c. Once, before the first service. */
int pmupipe_prepare_forking(void);
int pmupipe_prepare_unloading(void);

/* worker.c */
void pmupipe_work(void *service);

/* source.c. For the thread: tells it of a change, and may @poll it. True if it wants polling. */
bool pmupipe_source_update(struct pmupipe_service *service, bool poll);

/* log.c. For the thread, without the lock. */
__attribute__((format(printf, 2, 3)))
void pmupipe_log(const struct pmupipe_service *service, const char *format, ...);
struct pmupipe_error *pmupipe_last_error(void);

/* These set the sentence of pmupipe_service_error(), and yield the errno. */
#define pmupipe_refuse(err, ...)	pmupipe_fail(pmupipe_last_error(), err, __VA_ARGS__)
#define pmupipe_refuse_memory()		pmupipe_refuse(-ENOMEM, "out of memory")
#define pmupipe_refuse_size(err, type) \
	pmupipe_refuse(err, "bad struct %s: zero it, and set .size to its size", type)

#endif
