// SPDX-License-Identifier: MIT
#include "service.h"

void pmupipe_source_attach(struct pmupipe_service *service, struct pmupipe_source *source)
{
	struct pmupipe_source *before = service->source;

	/* Another thread may fork meanwhile. */
	pmupipe_lock(service);
	service->source = source;
	pmupipe_unlock(service);
	if (before && before->destroyed)
		before->destroyed(before);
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
	struct pmupipe_source *source = service->source;

	if (poll || !active)
		service->run->source_refused = false;

	if (source && active != service->source_active) {
		typeof(source->activated) tell = active ? source->activated : source->deactivated;

		service->source_active = active;
		if (tell)
			tell(source, service);
	}
	active = active && source && source->poll;
	if (active && poll)
		source->poll(source, service);
	return active;
}
