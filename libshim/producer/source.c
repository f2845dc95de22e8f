// SPDX-License-Identifier: MIT
#include "service.h"

void pmupipe_source_set_gate(struct pmupipe_service *service)
{
	if (service->source && service->source->gate)
		__atomic_store_n(service->source->gate, service->timeline.active, __ATOMIC_RELAXED);
}

int pmupipe_source_attach(struct pmupipe_service *service, struct pmupipe_source *source)
{
	int err = 0;

	pmupipe_resume(service);
	pthread_mutex_lock(&service->source_lock);
	pmupipe_lock(service);
	if (service->source) {
		err = -EBUSY;
	} else {
		service->source = source;
		service->source_active = false;
		pmupipe_source_set_gate(service);
		pmupipe_outbox_wake(&service->outbox);
	}
	pmupipe_unlock(service);
	pthread_mutex_unlock(&service->source_lock);
	return err;
}

int pmupipe_source_write(struct pmupipe_service *service, const struct pmupipe_message *messages,
			 size_t count)
{
	int err = -ENOTCONN;

	pmupipe_lock(service);
	if (service->timeline.active)
		err = pmupipe_timeline_append(service, messages, count);
	if (err == -ENOBUFS)
		service->run->source_refused = true;
	pmupipe_unlock(service);
	return err;
}

void pmupipe_source_count_drops(struct pmupipe_service *service, uint64_t count)
{
	pmupipe_lock(service);
	service->stats.dropped += count;
	pmupipe_unlock(service);
}

bool pmupipe_source_update(struct pmupipe_service *service, bool poll)
{
	/* Only this thread changes it now. */
	bool active = service->timeline.active;
	struct pmupipe_source *source;

	if (poll || !active)
		service->run->source_refused = false;

	pthread_mutex_lock(&service->source_lock);
	source = service->source;
	if (source && active != service->source_active) {
		typeof(source->activated) tell = active ? source->activated : source->deactivated;

		service->source_active = active;
		if (tell)
			tell(source, service);
	}
	active = active && source && source->poll;
	if (active && poll)
		source->poll(source, service);
	pthread_mutex_unlock(&service->source_lock);
	return active;
}

void pmupipe_source_command(struct pmupipe_service *service, struct pmupipe_packet *packet)
{
	pthread_mutex_lock(&service->source_lock);
	if (service->source && service->source->command)
		service->source->command(service->source, packet,
					 &service->run->connection.received_fd);
	pthread_mutex_unlock(&service->source_lock);
}
