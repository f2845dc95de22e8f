// SPDX-License-Identifier: MIT
/* Carries the services through fork(). */
#include "ids.h"
#include "service.h"

static void after_fork_in_parent(void)
{
	pmupipe_unlock_services(pmupipe_unlock);
}

/* The connection, the files, and all that was counted or buffered are the parent's. */
static void disown(struct pmupipe_service *service)
{
	struct pmupipe_backend *backend;

	/* Threads that this process lacks may have held them. */
	pmupipe_init_locks(service);
	service->options_inherited = true;
	service->source_active = false;
	service->stats = (struct pmupipe_service_stats) {};
	pmupipe_reset_slots(&service->registry, true);
	if (service->run) {
		service->resume = service->run->stop_wanted ? NULL : pmupipe_resume_in_child;
		pmupipe_connection_disown(&service->run->connection);
		pmupipe_discard_run(service);
	}
	pmupipe_unlock(service);

	pmupipe_for_each_backend(backend, &service->registry) {
		backend->active = false;
		if (backend->info.forked)
			backend->info.forked(backend->info.context);
	}
	if (service->source && service->source->forked)
		service->source->forked(service->source, service->resume);
}

static void after_fork_in_child(void)
{
	pmupipe_forget_thread_id();
	pmupipe_lifeline_forked();
	pmupipe_unlock_services(disown);
}

int pmupipe_prepare_forking(void)
{
	return -pthread_atfork(pmupipe_lock_services, after_fork_in_parent, after_fork_in_child);
}
