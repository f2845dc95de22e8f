// SPDX-License-Identifier: MIT
/* GUIDs, and the calls that write single messages. */
#include <unistd.h>

#include "messages.h"
#include "service.h"

/* Arm NN starts at 0, which cannot be told from "none" as an attribute. */
static uint64_t next_guid = 1;
static __thread uint32_t thread_id;

uint64_t pmupipe_draw_guids(uint64_t count)
{
	return __atomic_fetch_add(&next_guid, count, __ATOMIC_RELAXED);
}

uint64_t pmupipe_guid_dynamic(void)
{
	return pmupipe_draw_guids(1);
}

uint64_t pmupipe_guid_static(const char *text)
{
	return pmupipe_hash_guid(text);
}

uint32_t pmupipe_thread_id(void)
{
	if (!thread_id)
		thread_id = gettid();
	return thread_id;
}

void pmupipe_forget_thread_id(void)
{
	thread_id = 0;
}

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
