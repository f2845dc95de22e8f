// SPDX-License-Identifier: MIT
/* The services of this process. */
#include "service.h"

/* Zero is an unlocked one, and the list may be visited before it has had a service. */
static pthread_mutex_t list_lock;
static struct pmupipe_service *services;

void pmupipe_list_service(struct pmupipe_service *service)
{
	pthread_mutex_lock(&list_lock);
	service->next = services;
	services = service;
	pthread_mutex_unlock(&list_lock);
}

void pmupipe_unlist_service(struct pmupipe_service *service)
{
	struct pmupipe_service **link = &services;

	pthread_mutex_lock(&list_lock);
	while (*link != service)
		link = &(*link)->next;
	*link = service->next;
	pthread_mutex_unlock(&list_lock);
}

void pmupipe_visit_services(void (*visit)(struct pmupipe_service *service),
			    const struct timespec *deadline)
{
	if (deadline ? pthread_mutex_timedlock(&list_lock, deadline) :
		       pthread_mutex_lock(&list_lock))
		return;
	for (struct pmupipe_service *service = services; service; service = service->next)
		visit(service);
	pthread_mutex_unlock(&list_lock);
}

void pmupipe_lock_services(void)
{
	pthread_mutex_lock(&list_lock);
	for (struct pmupipe_service *service = services; service; service = service->next)
		pmupipe_lock(service);
}

void pmupipe_unlock_services(void (*unlock)(struct pmupipe_service *service))
{
	for (struct pmupipe_service *service = services; service; service = service->next)
		unlock(service);
	pthread_mutex_unlock(&list_lock);
}
