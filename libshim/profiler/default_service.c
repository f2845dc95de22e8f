// SPDX-License-Identifier: MIT
/* The service that publishes spans, from its first use to exit(). */
#include <stdlib.h>

#include "producer/service.h"

static pthread_once_t default_once = PTHREAD_ONCE_INIT;
static struct pmupipe_service *default_service;
static bool awaits_destructors, destructors_have_run;

/* It is not freed, since other threads may go on using it. */
static void stop_default(void)
{
	awaits_destructors = pmupipe_stop_at_exit(default_service, !destructors_have_run);
}

/* After the program's, whose counts then still go out. */
__attribute__((destructor(102))) static void stop_after_destructors(void)
{
	destructors_have_run = true;
	if (awaits_destructors)
		pmupipe_stop_finally(default_service, NS_PER_S);
}

static void resume_default(void)
{
	pmupipe_service_default();
}

static void start_default(void)
{
	struct pmupipe_service *service;

	if (pmupipe_service_create(&service))
		return;
	service->is_default = true;
	service->resume_default = resume_default;
	/* If it cannot start, the program goes on with a stopped service. */
	pmupipe_service_start(service);
	default_service = service;
	atexit(stop_default);
}

struct pmupipe_service *pmupipe_service_default(void)
{
	pthread_once(&default_once, start_default);
	if (default_service)
		pmupipe_resume(default_service);
	return default_service;
}
