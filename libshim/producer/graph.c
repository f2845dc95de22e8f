// SPDX-License-Identifier: MIT
/* Networks, layers, workloads and inferences, in the messages that Arm NN uses for them. */
#include "messages.h"
#include "service.h"

static struct pmupipe_message typed(uint64_t entity, enum pmupipe_known_label type)
{
	return pmupipe_link_message(PMUPIPE_LINK_LABEL, entity, pmupipe_known_guid(type),
				    pmupipe_known_guid(PMUPIPE_KNOWN_TYPE));
}

static struct pmupipe_message owned(uint64_t head, uint64_t tail, enum pmupipe_known_label role)
{
	return pmupipe_link_message(PMUPIPE_LINK_RETENTION, head, tail, pmupipe_known_guid(role));
}

static void mark_now(struct pmupipe_message *two, uint64_t entity, const char *class_text)
{
	pmupipe_mark(two, entity, pmupipe_hash_guid(class_text),
		     pmupipe_clock_ns(CLOCK_MONOTONIC_RAW));
}

/* The group begins with an entity, whose GUID is the result unless it was left out. */
static int declare(struct pmupipe_service *service, struct pmupipe_group group, uint64_t *entity)
{
	int result = pmupipe_timeline_write(service, &group);

	*entity = result > 0 ? group.messages[0].guid : 0;
	return result < 0 ? result : 0;
}

int pmupipe_network_load(struct pmupipe_service *service, uint64_t *network)
{
	uint64_t guid = pmupipe_guid_dynamic();
	struct pmupipe_message messages[4] = {
		pmupipe_entity_message(guid),
		typed(guid, PMUPIPE_KNOWN_NETWORK),
	};
	const struct pmupipe_group group = {
		messages, ARRAY_SIZE(messages), .owner = guid, .tags_process = true,
	};

	mark_now(&messages[2], guid, PMUPIPE_START_OF_LIFE);
	return declare(service, group, network);
}

int pmupipe_network_add_layer(struct pmupipe_service *service, uint64_t network, const char *name,
			      const uint64_t *inputs, size_t nr_inputs, uint64_t *layer)
{
	uint64_t guid = pmupipe_guid_dynamic();
	struct pmupipe_message messages[5] = { pmupipe_entity_message(guid) };
	const struct pmupipe_group group = { messages, ARRAY_SIZE(messages), .owner = network };
	int err;

	*layer = 0;
	if (!network || (name && !pmupipe_is_ascii(name)))
		return -EINVAL;
	pmupipe_tag(&messages[1], guid, PMUPIPE_KNOWN_NAME, name && *name ? name : "<Unnamed>");
	messages[3] = typed(guid, PMUPIPE_KNOWN_LAYER);
	messages[4] = owned(network, guid, PMUPIPE_KNOWN_CHILD);
	err = declare(service, group, layer);

	for (size_t i = 0; !err && i < nr_inputs; i++)
		err = pmupipe_timeline_relationship(service, network,
						    PMUPIPE_RELATIONSHIP_RETENTION, inputs[i], guid,
						    pmupipe_known_guid(PMUPIPE_KNOWN_CONNECTION));
	return err;
}

int pmupipe_network_add_workload(struct pmupipe_service *service, uint64_t network, uint64_t layer,
				 const char *backend_id, uint64_t *workload)
{
	uint64_t guid = pmupipe_guid_dynamic();
	struct pmupipe_message messages[5] = {
		pmupipe_entity_message(guid),
		typed(guid, PMUPIPE_KNOWN_WORKLOAD),
	};
	const struct pmupipe_group group = { messages, ARRAY_SIZE(messages), .owner = network };

	*workload = 0;
	if (!network || !layer || !backend_id || !pmupipe_is_ascii(backend_id))
		return -EINVAL;
	pmupipe_tag(&messages[2], guid, PMUPIPE_KNOWN_BACKEND_ID, backend_id);
	messages[4] = owned(layer, guid, PMUPIPE_KNOWN_CHILD);
	return declare(service, group, workload);
}

void pmupipe_network_unload(struct pmupipe_service *service, uint64_t network)
{
	pmupipe_timeline_forget(service, network);
}

int pmupipe_inference_begin(struct pmupipe_service *service, uint64_t network, uint64_t *inference)
{
	struct pmupipe_message messages[5];
	uint64_t guid;
	const struct pmupipe_group group = { messages, ARRAY_SIZE(messages), .subject = &guid };

	*inference = 0;
	if (!network || !pmupipe_timeline_is_active(service))
		return 0;
	guid = pmupipe_guid_dynamic();
	messages[0] = pmupipe_entity_message(guid);
	messages[1] = typed(guid, PMUPIPE_KNOWN_INFERENCE);
	messages[2] = owned(network, guid, PMUPIPE_KNOWN_EXECUTION_OF);
	mark_now(&messages[3], guid, PMUPIPE_START_OF_LIFE);
	return declare(service, group, inference);
}

int pmupipe_execution_begin(struct pmupipe_service *service, uint64_t inference, uint64_t workload,
			    uint64_t *execution)
{
	struct pmupipe_message messages[6];
	const struct pmupipe_group group = {
		messages, ARRAY_SIZE(messages), .subject = &inference,
	};
	uint64_t guid;

	*execution = 0;
	if (!inference || !workload)
		return 0;
	guid = pmupipe_guid_dynamic();
	messages[0] = pmupipe_entity_message(guid);
	messages[1] = typed(guid, PMUPIPE_KNOWN_WORKLOAD_EXECUTION);
	messages[2] = owned(inference, guid, PMUPIPE_KNOWN_CHILD);
	messages[3] = owned(workload, guid, PMUPIPE_KNOWN_EXECUTION_OF);
	mark_now(&messages[4], guid, PMUPIPE_START_OF_LIFE);
	return declare(service, group, execution);
}

static int end_life(struct pmupipe_service *service, uint64_t entity)
{
	struct pmupipe_message messages[2];
	const struct pmupipe_group group = { messages, ARRAY_SIZE(messages), .subject = &entity };
	int result;

	if (!entity)
		return 0;
	mark_now(messages, entity, PMUPIPE_END_OF_LIFE);
	result = pmupipe_timeline_write(service, &group);
	return result < 0 ? result : 0;
}

int pmupipe_execution_end(struct pmupipe_service *service, uint64_t execution)
{
	return end_life(service, execution);
}

int pmupipe_inference_end(struct pmupipe_service *service, uint64_t inference)
{
	return end_life(service, inference);
}
