// SPDX-License-Identifier: MIT
/* Creates and destroys services. The first one hooks into fork() and dlclose(). */
#include <stdlib.h>

#include "profiler/publisher.h"
#include "service.h"

static pthread_once_t once = PTHREAD_ONCE_INIT;
static int set_up_err;

static void set_up(void)
{
	pmupipe_lifeline_set_up();
	set_up_err = pmupipe_prepare_unloading() ?: pmupipe_prepare_forking();
}

int pmupipe_service_create(struct pmupipe_service **result)
{
	struct pmupipe_service *service;

	*result = NULL;
	pthread_once(&once, set_up);
	service = set_up_err ? NULL : calloc(1, sizeof(*service));
	if (!service)
		return pmupipe_refuse_memory();
	pthread_mutex_init(&service->lock, NULL);
	pmupipe_init_locks(service);
	pmupipe_list_service(service);
	if (pmupipe_publish_spans(service)) {
		pmupipe_service_destroy(service);
		return pmupipe_refuse_memory();
	}
	*result = service;
	return 0;
}

void pmupipe_service_destroy(struct pmupipe_service *service)
{
	if (!service || service->is_default || pmupipe_service_reset(service))
		return;
	pmupipe_source_attach(service, NULL);
	pmupipe_unlist_service(service);
	pthread_cond_destroy(&service->flushed);
	pthread_mutex_destroy(&service->lock);
	pthread_mutex_destroy(&service->control);
	free(service);
}
