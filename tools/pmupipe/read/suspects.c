// SPDX-License-Identifier: MIT
/* Follows the events that a core may lack without saying so: see description_is_suspect(). */
#include "capture.h"
#include "device/cores.h"

#define MAX_TYPES	64

/* CPUs of no known type are one more. */
static uint64_t type_bit(size_t type)
{
	return UINT64_C(1) << MIN(type, MAX_TYPES - 1);
}

void suspects_begin(struct capture *capture)
{
	const struct description *description = capture->description;

	for (size_t i = 0; i < description->nr_all_events; i++) {
		struct capture_event *event = &description->events[i];

		/* Cores announce these. */
		if (is_software(event->code) || pmupipe_pmu_lacks(0, 0, event->code))
			continue;
		for (size_t type = 0; type <= description->nr_cores; type++)
			if (type == description->nr_cores ||
			    pmupipe_core_supports(description->cores[type].midr, event->code) !=
			    PMUPIPE_EVENT_PRESENT)
				event->unverified_types |= type_bit(type);
		capture->has_unverified_events |= i < description->nr_events;
	}
}

void suspects_add(struct capture *capture, size_t event, size_t type, uint64_t count)
{
	const struct description *description = capture->description;
	uint64_t known_types = type_bit(description->nr_cores ?: 1) - 1;
	struct capture_event *events = description->events;

	events[event].sampled_types |= type_bit(type);
	if (!count || events[event].nonzero_types & type_bit(type))
		return;
	events[event].nonzero_types |= type_bit(type);
	capture->has_unverified_events = false;
	for (size_t i = 0; i < description->nr_events; i++)
		if (events[i].unverified_types & ~events[i].nonzero_types & known_types)
			capture->has_unverified_events = true;
}

bool description_is_suspect(const struct description *description, size_t event, size_t type)
{
	const struct capture_event *one = &description->events[event];
	uint64_t types = one->sampled_types;

	if (type < description->nr_cores)
		types &= type_bit(type);
	return types && !(types & (one->nonzero_types | ~one->unverified_types));
}

void suspects_hide(struct capture *capture)
{
	const struct description *description = capture->description;

	for (size_t i = 0; i < description->nr_events; i++)
		for (unsigned int cpu = 0; cpu < description->nr_cpus; cpu++)
			if (description_is_suspect(description, i,
						   description_core_type(description, cpu)))
				capture->event_by_uid[description->events[i].uid + cpu] = 0;
	capture->has_unverified_events = false;
}
