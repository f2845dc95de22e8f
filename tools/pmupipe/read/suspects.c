// SPDX-License-Identifier: MIT
#include "device/cores.h"
#include "suspects.h"

#define MAX_TYPES	64

/* CPUs of no known type are one more. */
static uint64_t type_bit(size_t type)
{
	return UINT64_C(1) << MIN(type, MAX_TYPES - 1);
}

bool silence_begin(struct description *description)
{
	for (size_t i = 0; i < description->nr_events; i++) {
		struct capture_event *event = &description->events[i];

		if (capture_event_is_checked(event))
			continue;
		for (size_t type = 0; type <= description->nr_cores; type++)
			if (type == description->nr_cores ||
			    pmupipe_core_supports(description->cores[type].midr, event->code) !=
			    PMUPIPE_EVENT_PRESENT)
				event->doubted_types |= type_bit(type);
		description->has_doubts |= !!event->doubted_types;
	}
	return description->has_doubts;
}

static bool has_silent_types(const struct description *description)
{
	uint64_t known = type_bit(description->nr_cores ?: 1) - 1;
	const struct capture_event *events = description->events;

	for (size_t i = 0; i < description->nr_events; i++)
		if (events[i].doubted_types & ~events[i].heard_types & known)
			return true;
	return false;
}

bool silence_add(struct description *description, const struct item *item)
{
	unsigned int cpu = item->ring.sample.cpu;
	struct pmupipe_packet pairs;
	uint64_t type, delta;
	uint16_t uid;

	if (!description->has_doubts || item->kind != ITEM_RING ||
	    item->ring.kind != PMUPIPE_RING_SAMPLE)
		return description->has_doubts;

	type = type_bit(description_core_type(description, cpu));
	for (pairs = item->ring.packet; pmupipe_get_pair(&pairs, &uid, &delta);) {
		int index = description_event(description, cpu, uid);

		if (index == NO_EVENT)
			continue;
		description->events[index].sampled_types |= type;
		description->events[index].heard_types |= delta ? type : 0;
	}
	description->has_doubts = has_silent_types(description);
	return description->has_doubts;
}

bool event_is_silent(const struct capture_event *event, uint64_t types)
{
	types &= event->sampled_types;
	return types && !(types & (event->heard_types | ~event->doubted_types));
}

bool is_silent(const struct description *description, size_t event, size_t type)
{
	return event_is_silent(&description->events[event],
			       type < description->nr_cores ? type_bit(type) : ALL_TYPES);
}

void silence_hide(struct capture *capture)
{
	struct description *description = &capture->description;
	struct item item;

	if (!silence_begin(description))
		return;
	while (capture_next(capture, &item) && silence_add(description, &item))
		;
	capture_rewind(capture);

	for (size_t i = 0; i < description->nr_events; i++)
		for (unsigned int cpu = 0; cpu < description->nr_cpus; cpu++)
			if (is_silent(description, i, description_core_type(description, cpu)))
				description->event_by_uid[description->events[i].uid + cpu] = 0;
}
