// SPDX-License-Identifier: MIT
/* Hands the conditions on ticks to the module, which knows events by their place. */
#include "device/flight.h"
#include "module.h"
#include "util/parse.h"

/* The selection as the module has it. An event's uid there says which of ours it is. */
struct selected {
	struct pmupipe_ioc_event events[PMUPIPE_MAX_EVENTS];
	unsigned int nr;
	bool is_multiplexed;
};

static void read_selection(struct selected *selected, struct pmupipe_device *device)
{
	struct pmupipe_stats stats = { sizeof(stats) };
	struct pmupipe_ioc_selection request = {
		.size = sizeof(request),
		.events = (uintptr_t)selected->events,
		.nr_events = PMUPIPE_MAX_EVENTS,
	};

	for (unsigned int i = 0; i < PMUPIPE_MAX_EVENTS; i++)
		selected->events[i].size = sizeof(*selected->events);
	if (pmupipe_ioctl(device, PMUPIPE_IOC_SELECTION, &request))
		err(EXIT_FAILURE, "cannot read the selection");
	check_device(device, pmupipe_device_stats(device, PMUPIPE_ALL_CPUS, &stats));
	selected->nr = request.nr_events;
	selected->is_multiplexed = stats.sets > 1;
}

static unsigned int index_of(const char *name, const struct selected *selected,
			     const struct pmupipe_device *device)
{
	int id = pmupipe_device_event_id(device, name);

	for (unsigned int i = 0; id >= 0 && i < selected->nr; i++)
		for (unsigned int type = 0; type < device->nr_pmus; type++)
			if (selected->events[i].uid == id * device->nr_cpus &&
			    pmupipe_pmu_support(&device->pmus[type], &device->events[id]))
				return i;
	errx(EXIT_FAILURE,
	     "no core counts '%s', so its trigger would never fire: 'pmupipe list' shows the events",
	     name);
}

static void resolve(struct tick_condition *tick, const struct selected *selected,
		    const struct pmupipe_device *device)
{
	struct pmupipe_ioc_trigger *trigger = &tick->trigger;

	trigger->numerator = index_of(tick->events[0], selected, device);
	trigger->denominator = PMUPIPE_PER_TICK;
	if (tick->events[1])
		trigger->denominator = index_of(tick->events[1], selected, device);
	if (!selected->is_multiplexed)
		return;
	if (!tick->events[1])
		errx(EXIT_FAILURE,
		     "events take turns, so '%s' would see a part of each tick: select fewer",
		     tick->text);
	if (selected->events[trigger->numerator].group !=
	    selected->events[trigger->denominator].group)
		errx(EXIT_FAILURE, "events take turns, so '%s' needs a group: select {%s,%s}",
		     tick->text, tick->events[0], tick->events[1]);
}

void module_set_triggers(struct source *source, struct conditions *conditions)
{
	struct pmupipe_device *device = device_of(source);
	struct pmupipe_ioc_trigger triggers[PMUPIPE_MAX_TRIGGERS];
	struct selected selected;

	read_selection(&selected, device);
	for (unsigned int i = 0; i < conditions->nr_ticks; i++) {
		if (conditions->ticks[i].events[0])
			resolve(&conditions->ticks[i], &selected, device);
		triggers[i] = conditions->ticks[i].trigger;
	}
	check_device(device, pmupipe_device_set_triggers(device, triggers, conditions->nr_ticks));
}
