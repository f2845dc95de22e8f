// SPDX-License-Identifier: MIT
/* A service's options, and starting and stopping its thread. */
#include <stdlib.h>
#include <unistd.h>

#include "base/sized.h"
#include "base/socket_address.h"
#include "service.h"

#define SERVICE_FLAGS		(PMUPIPE_SERVICE_FILE_ONLY | PMUPIPE_SERVICE_TIMELINE)
#define DEFAULT_BUFFER_BYTES	(64U << 10)
#define DEFAULT_NR_BUFFERS	128

/* The caller is not cancelled halfway, so that the thread and the lock are never orphaned. */
static int take_control(struct pmupipe_service *service, int *cancel_state)
{
	if (pmupipe_on_service_thread())
		return pmupipe_refuse(-EDEADLK,
				      "a callback cannot control a service: use another thread");
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, cancel_state);
	pthread_mutex_lock(&service->control);
	return 0;
}

/* Whatever was done, a forked child has had its say. */
static void give_up_control(struct pmupipe_service *service, int cancel_state)
{
	__atomic_store_n(&service->resume, NULL, __ATOMIC_RELEASE);
	pthread_mutex_unlock(&service->control);
	pthread_setcancelstate(cancel_state, NULL);
}

static int controlled(struct pmupipe_service *service, int (*action)(struct pmupipe_service *))
{
	int cancel_state, err = take_control(service, &cancel_state);

	if (err)
		return err;
	err = action(service);
	give_up_control(service, cancel_state);
	return err;
}

void pmupipe_discard_run(struct pmupipe_service *service)
{
	struct pmupipe_outbox *outbox = &service->outbox;

	outbox->asleep = false;
	pmupipe_outbox_clear(outbox);
	pmupipe_timeline_deactivate(service);
	pmupipe_set_state(service, PMUPIPE_SERVICE_NOT_CONNECTED);
	free(service->run);
	service->run = NULL;
	service->flushes_done = service->flushes_wanted;
	pthread_cond_broadcast(&service->flushed);
}

/* Without the lock, which an exiting thread may hold already. */
static void ask_to_stop(struct pmupipe_service *service)
{
	__atomic_store_n(&service->run->stop_wanted, true, __ATOMIC_SEQ_CST);
	sem_post(&service->outbox.wake);
}

static int finish_stopping(struct pmupipe_service *service)
{
	int err = service->run->connection.file_err;

	if (err)
		err = pmupipe_refuse(err, "a capture file is incomplete: %s", strerror(-err));
	else if (service->run->timed_out)
		err = pmupipe_refuse(-ETIMEDOUT,
				     "the last packets were not taken in time: see to the server, or raise flush_timeout_ms");
	pmupipe_lock(service);
	pmupipe_discard_run(service);
	pmupipe_unlock(service);
	return err;
}

static int stop(struct pmupipe_service *service)
{
	if (!service->run)
		return 0;
	ask_to_stop(service);
	pmupipe_join(&service->run->worker, NULL);
	return finish_stopping(service);
}

int pmupipe_service_stop(struct pmupipe_service *service)
{
	return controlled(service, stop);
}

static int create_run(struct pmupipe_service *service)
{
	const struct pmupipe_service_options *options = &service->options;
	struct pmupipe_run *run = calloc(1, sizeof(*run));

	if (!run)
		return pmupipe_refuse_memory();
	run->pid = getpid();
	sem_init(&run->go, 0, 0);

	pmupipe_lock(service);
	service->run = run;
	service->too_wide = 0;
	service->outbox = (struct pmupipe_outbox) {
		.pool.buffer_bytes = options->buffer_bytes ?: DEFAULT_BUFFER_BYTES,
		.pool.largest_bytes = options->buffer_bytes ?: PMUPIPE_PKT_MAX_BYTES,
		.pool.limit = options->nr_buffers ?: DEFAULT_NR_BUFFERS,
	};
	sem_init(&service->outbox.wake, 0, 0);
	pmupipe_set_state(service, PMUPIPE_SERVICE_NOT_CONNECTED);
	pmupipe_unlock(service);
	return 0;
}

static int launch(struct pmupipe_service *service)
{
	struct pmupipe_run *run = service->run;
	/* First, since a limit on threads may leave room for only one. */
	int err = pmupipe_spawn(&run->worker, PMUPIPE_WORKER, pmupipe_work, service);

	if (err)
		return pmupipe_refuse(err, "cannot create a thread: %s", strerror(-err));
	pmupipe_anchor();
	pmupipe_keeper_start(&run->keeper, &service->outbox.wake, &run->error,
			     !(service->options.flags & PMUPIPE_SERVICE_FILE_ONLY));
	err = pmupipe_connection_start(service);
	run->started = !err;
	/* Before the thread can call back, and a callback use the service. */
	__atomic_store_n(&service->resume, NULL, __ATOMIC_RELEASE);
	sem_post(&run->go);
	if (err)
		pmupipe_join(&run->worker, NULL);
	return err;
}

/* With the lock. */
static bool is_running(const struct pmupipe_service *service)
{
	return service->run && !service->run->ended;
}

static int start(struct pmupipe_service *service)
{
	bool running;
	int err;

	pmupipe_lock(service);
	running = is_running(service);
	pmupipe_unlock(service);
	if (running)
		return 0;
	/* The thread may have ended by itself. */
	stop(service);
	err = create_run(service) ?: launch(service);

	pmupipe_lock(service);
	if (err && service->run)
		pmupipe_discard_run(service);
	pmupipe_timeline_tell_source(service);
	pmupipe_unlock(service);
	return err;
}

int pmupipe_service_start(struct pmupipe_service *service)
{
	return controlled(service, start);
}

static int resume(struct pmupipe_service *service)
{
	return __atomic_load_n(&service->resume, __ATOMIC_RELAXED) ? start(service) : 0;
}

void pmupipe_resume_in_child(struct pmupipe_service *service)
{
	int saved = errno;

	controlled(service, resume);
	errno = saved;
}

/* With the lock. */
static int flush(struct pmupipe_service *service)
{
	const struct timespec deadline = pmupipe_timespec(pmupipe_clock_ns(CLOCK_MONOTONIC) +
							  pmupipe_flush_timeout_ns(service));
	uint64_t request = is_running(service) ? ++service->flushes_wanted : 0;
	int err = 0;

	pmupipe_outbox_wake(&service->outbox);
	while (!err && service->flushes_done < request)
		err = -pthread_cond_timedwait(&service->flushed, &service->lock, &deadline);
	return err;
}

int pmupipe_service_flush(struct pmupipe_service *service)
{
	int cancel_state, err;

	if (pmupipe_on_service_thread())
		return -EDEADLK;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pmupipe_enter(service);
	err = flush(service);
	pmupipe_unlock(service);
	pthread_setcancelstate(cancel_state, NULL);
	return err;
}

/* False if the service has to stop now. */
static bool flush_for_destructors(struct pmupipe_service *service, const struct timespec *deadline)
{
	bool goes_on;

	if (pthread_mutex_timedlock(&service->lock, deadline))
		return false;
	goes_on = !service->options.log && !service->registry.backends;
	if (goes_on && flush(service)) {
		__atomic_store_n(&service->run->hurried, true, __ATOMIC_RELAXED);
		goes_on = false;
	}
	pmupipe_unlock(service);
	return goes_on;
}

enum ending { FLUSH_IF_SAFE, STOP, STOP_MUTED };

/* These are true if it goes on. */
static bool end_run(struct pmupipe_service *service, enum ending how,
		    const struct timespec *deadline)
{
	if (how == FLUSH_IF_SAFE && flush_for_destructors(service, deadline))
		return true;
	__atomic_store_n(&service->run->muted, how == STOP_MUTED, __ATOMIC_RELAXED);
	ask_to_stop(service);
	if (!pmupipe_join(&service->run->worker, deadline))
		finish_stopping(service);
	return false;
}

static bool end(struct pmupipe_service *service, enum ending how, uint64_t grace_ns)
{
	const struct timespec deadline = pmupipe_timespec(pmupipe_clock_ns(CLOCK_REALTIME) +
							  pmupipe_flush_timeout_ns(service) +
							  grace_ns);
	int cancel_state;
	bool goes_on;

	/* exit() may come from a signal handler that interrupted one of our calls. */
	if (pmupipe_on_service_thread() || pthread_mutex_timedlock(&service->control, &deadline))
		return false;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	/* The child of a bare clone() has run no handler of fork(), and lacks the thread. */
	goes_on = service->run && service->run->pid == getpid() && end_run(service, how, &deadline);
	give_up_control(service, cancel_state);
	return goes_on;
}

bool pmupipe_stop_at_exit(struct pmupipe_service *service, bool may_go_on)
{
	return end(service, may_go_on ? FLUSH_IF_SAFE : STOP, NS_PER_S);
}

void pmupipe_stop_finally(struct pmupipe_service *service, uint64_t grace_ns)
{
	end(service, STOP_MUTED, grace_ns);
}

static int check_options(const struct pmupipe_service_options *options)
{
	uint64_t period_ns = options->period_ns;
	struct sockaddr_un address;

	if (options->flags & ~SERVICE_FLAGS)
		return pmupipe_refuse(-EINVAL, "unknown flags: use PMUPIPE_SERVICE_*");
	if (options->flags & PMUPIPE_SERVICE_FILE_ONLY && !options->outgoing_file)
		return pmupipe_refuse(-EINVAL, "file-only needs a file: set outgoing_file");
	if (options->outgoing_file && options->incoming_file &&
	    !strcmp(options->outgoing_file, options->incoming_file))
		return pmupipe_refuse(-EINVAL, "both directions have one file: name two");
	if (options->socket && !pmupipe_socket_address(&address, options->socket))
		return pmupipe_refuse(-EINVAL, "bad socket name: use 1 to 107 characters");
	if (period_ns && (period_ns < PMUPIPE_MIN_PERIOD_NS || period_ns > PMUPIPE_MAX_PERIOD_NS ||
			  period_ns % NS_PER_US))
		return pmupipe_refuse(-ERANGE,
				      "bad period: choose whole microseconds from 100 us to 1 h");
	if (options->buffer_bytes > PMUPIPE_PKT_MAX_BYTES)
		return pmupipe_refuse(-ERANGE, "the buffers are too large: choose at most 16 MiB");
	return 0;
}

static void free_names(const struct pmupipe_service_options *options)
{
	free((char *)options->socket);
	free((char *)options->outgoing_file);
	free((char *)options->incoming_file);
}

static int copy_names(struct pmupipe_service_options *options)
{
	const char **names[] = {
		&options->socket, &options->outgoing_file, &options->incoming_file,
	};
	bool failed = false;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (*names[i]) {
			*names[i] = strdup(*names[i]);
			failed |= !*names[i];
		}
	}
	if (!failed)
		return 0;
	free_names(options);
	return pmupipe_refuse_memory();
}

/* With the lock. */
static void replace_options(struct pmupipe_service *service,
			    const struct pmupipe_service_options *options)
{
	free_names(&service->options);
	service->options = *options;
	service->options_inherited = false;
}

int pmupipe_service_configure(struct pmupipe_service *service,
			      const struct pmupipe_service_options *given)
{
	struct pmupipe_service_options options = {};
	int cancel_state, err = given ? pmupipe_sized_in(&options, given, log_context) : 0;

	if (err)
		return pmupipe_refuse_size(err, "pmupipe_service_options");
	err = check_options(&options) ?: copy_names(&options);
	if (err)
		return err;
	err = take_control(service, &cancel_state);
	if (err) {
		free_names(&options);
		return err;
	}

	stop(service);
	pmupipe_lock(service);
	replace_options(service, &options);
	pmupipe_set_state(service, PMUPIPE_SERVICE_NOT_CONNECTED);
	pmupipe_unlock(service);
	give_up_control(service, cancel_state);
	return 0;
}

static int reset(struct pmupipe_service *service)
{
	struct pmupipe_backend *backends;

	stop(service);
	pmupipe_lock(service);
	replace_options(service, &(struct pmupipe_service_options) {});
	backends = pmupipe_registry_clear(&service->registry);
	pmupipe_timeline_clear(&service->timeline);
	service->stats = (struct pmupipe_service_stats) {};
	service->state = PMUPIPE_SERVICE_UNINITIALISED;
	pmupipe_unlock(service);
	pmupipe_release_backends(backends);
	return 0;
}

int pmupipe_service_reset(struct pmupipe_service *service)
{
	return controlled(service, reset);
}

void pmupipe_init_locks(struct pmupipe_service *service)
{
	pthread_condattr_t monotonic;

	pthread_mutex_init(&service->control, NULL);
	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&service->flushed, &monotonic);
	pthread_condattr_destroy(&monotonic);
}
