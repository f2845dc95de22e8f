// SPDX-License-Identifier: MIT
/* The calls that write single messages. */
#include "messages.h"
#include "service.h"

static bool is_wanted(struct pmupipe_service *service, uint64_t owner)
{
	return owner || pmupipe_timeline_is_active(service);
}

static int write_messages(struct pmupipe_service *service, uint64_t owner,
			  const struct pmupipe_message *messages, size_t count)
{
	const struct pmupipe_group group = { messages, count, owner };
	int result = pmupipe_timeline_write(service, &group);

	return result < 0 ? result : 0;
}

static int write_message(struct pmupipe_service *service, uint64_t owner,
			 struct pmupipe_message message)
{
	return is_wanted(service, owner) ? write_messages(service, owner, &message, 1) : 0;
}

int pmupipe_timeline_label(struct pmupipe_service *service, uint64_t owner, const char *text)
{
	if (!text || !pmupipe_is_ascii(text))
		return -EINVAL;
	return write_message(service, owner, pmupipe_label_message(text));
}

int pmupipe_timeline_entity(struct pmupipe_service *service, uint64_t owner, uint64_t guid)
{
	return write_message(service, owner, pmupipe_entity_message(guid));
}

int pmupipe_timeline_event_class(struct pmupipe_service *service, uint64_t owner, uint64_t guid,
				 uint64_t name_label)
{
	const struct pmupipe_message class = { PMUPIPE_MSG_EVENT_CLASS, guid, .name = name_label };

	return write_message(service, owner, class);
}

int pmupipe_timeline_relationship(struct pmupipe_service *service, uint64_t owner,
				  enum pmupipe_relationship type, uint64_t head, uint64_t tail,
				  uint64_t attribute)
{
	if ((unsigned int)type > PMUPIPE_RELATIONSHIP_LABEL)
		return -EINVAL;
	if (!is_wanted(service, owner))
		return 0;
	return write_message(service, owner,
			     pmupipe_link_message((unsigned int)type, head, tail, attribute));
}

int pmupipe_timeline_event(struct pmupipe_service *service, uint64_t owner, uint64_t entity,
			   uint64_t event_class, uint64_t timestamp_ns)
{
	struct pmupipe_message messages[2];

	if (!is_wanted(service, owner))
		return 0;
	pmupipe_mark(messages, entity, event_class,
		     timestamp_ns ?: pmupipe_clock_ns(CLOCK_MONOTONIC_RAW));
	return write_messages(service, owner, messages, ARRAY_SIZE(messages));
}
