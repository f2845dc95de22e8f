// SPDX-License-Identifier: MIT
/* A service's state in the protocol, and its statistics. */
#include "base/sized.h"
#include "service.h"

int pmupipe_set_state(struct pmupipe_service *service, enum pmupipe_service_state state)
{
	/* Each may also follow itself. */
	static const unsigned int may_follow[] = {
		[PMUPIPE_SERVICE_UNINITIALISED] = 1U << PMUPIPE_SERVICE_NOT_CONNECTED,
		[PMUPIPE_SERVICE_NOT_CONNECTED] = 1U << PMUPIPE_SERVICE_WAITING_FOR_ACK,
		[PMUPIPE_SERVICE_WAITING_FOR_ACK] = 1U << PMUPIPE_SERVICE_ACTIVE |
						    1U << PMUPIPE_SERVICE_NOT_CONNECTED,
		[PMUPIPE_SERVICE_ACTIVE] = 1U << PMUPIPE_SERVICE_NOT_CONNECTED,
	};

	if (state != service->state && !(may_follow[service->state] >> state & 1))
		return -EINVAL;
	service->state = state;
	return 0;
}

enum pmupipe_service_state pmupipe_service_get_state(struct pmupipe_service *service)
{
	enum pmupipe_service_state state;

	pmupipe_lock(service);
	state = service->state;
	pmupipe_unlock(service);
	return state;
}

int pmupipe_service_get_stats(struct pmupipe_service *service, struct pmupipe_service_stats *stats)
{
	int err;

	pmupipe_lock(service);
	err = pmupipe_sized_out(stats, &service->stats, missed);
	pmupipe_unlock(service);
	return err;
}
