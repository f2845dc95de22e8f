// SPDX-License-Identifier: MIT
/* Chooses the events, and gets the device ready for them. */
#include "device/cores.h"
#include "device/flight.h"
#include "module.h"
#include "util/event_list.h"
#include "util/memory.h"
#include "util/parse.h"
#include "util/software_events.h"
#include "util/text.h"

/* Without its pairs, and with some 30 frames. */
#define USUAL_STACK_SAMPLE_BYTES	120

static bool any_core_has(const struct pmupipe_device *device, const char *event)
{
	const struct pmupipe_pmu *pmu;

	for (unsigned int i = 0; (pmu = pmupipe_device_pmu_at(device, i)); i++)
		if (pmupipe_pmu_supports(pmu, event) != PMUPIPE_EVENT_ABSENT)
			return true;
	return false;
}

/* Adds them to the selection's events, if it has any, while counters last. */
static int select_defaults(struct pmupipe_device *device, struct pmupipe_selection selection)
{
	char *events = selection.events ? format("%s", selection.events) : NULL, *end;
	size_t needed = events ? strlen(events) : 0;
	int err;

	/* Every core can count cycles. */
	for (size_t i = 0; default_events[i]; i++) {
		const char *event = default_events[i];

		if (!strcmp(event, "br_mis_pred_retired") && !any_core_has(device, event))
			event = "br_mis_pred";
		if ((!i || any_core_has(device, event)) && !event_list_has(events, event))
			extend_list(&events, event);
	}

	selection.events = events;
	while ((err = pmupipe_device_select(device, &selection)) == -ENOSPC && events &&
	       (end = strrchr(events + needed, ',')))
		*end = '\0';
	free(events);
	return err;
}

/* Tries each event beside those that have fitted so far, and exits. */
static void refuse_surplus(struct pmupipe_device *device, struct pmupipe_selection selection)
{
	char events[PMUPIPE_MAX_EVENTS * PMUPIPE_EVENT_TEXT_BYTES], *end = events;
	struct pmupipe_event_list list;
	struct pmupipe_error error;
	unsigned int nr_fit = 0;

	pmupipe_event_list_parse(&list, selection.events, &error);
	selection.events = events;
	for (unsigned int i = 0; i < list.nr; i++) {
		int length = sprintf(end, "%s", nr_fit ? "," : "");

		length += pmupipe_event_spell(end + length, &list.events[i]);
		if (!pmupipe_device_select(device, &selection)) {
			end += length;
			nr_fit++;
		}
	}
	errx(EXIT_FAILURE,
	     "too few free counters for %u event%s, of which %u fit%s: select fewer, leave out --no-multiplex, or stop perf, other captures or the NMI watchdog",
	     list.nr, list.nr == 1 ? "" : "s", nr_fit, nr_fit == 1 ? "s" : "");
}

static int select_named(struct pmupipe_device *device, struct pmupipe_selection selection,
			bool no_multiplex)
{
	int err;

	selection.flags |= no_multiplex ? 0 : PMUPIPE_SELECT_MULTIPLEX;
	err = pmupipe_device_select(device, &selection);
	if (err == -ENOSPC && no_multiplex)
		refuse_surplus(device, selection);
	return err;
}

static void warn_if_absent(const struct pmupipe_core_pmu *pmu, const struct pmupipe_event *event)
{
	if (pmupipe_pmu_support(pmu, event) != PMUPIPE_EVENT_ABSENT)
		return;
	if (pmupipe_pmu_has(pmu, event->code) &&
	    pmupipe_core_miscounts(pmu->public.midr, event->code))
		warnx("'%s' is not counted on CPUs %s, where an erratum makes it wrong: r%x counts it anyway",
		      event->name, pmu->public.cpus, event->code);
	else
		warnx("'%s' is not counted on CPUs %s, which lack it: 'pmupipe list' shows what they have",
		      event->name, pmu->public.cpus);
}

static void warn_of_absent_events(const struct pmupipe_device *device)
{
	for (unsigned int id = 0; id < device->nr_events; id++)
		for (unsigned int i = 0; i < device->nr_pmus; i++)
			warn_if_absent(&device->pmus[i], &device->events[id]);
}

static int map_rings(struct pmupipe_device *device, const struct record_settings *settings)
{
	struct pmupipe_map_options rings = {
		.size = sizeof(rings),
		.cpus = settings->cpus,
		.ring_bytes = settings->buffer_bytes,
	};
	size_t sample_bytes = settings->wants_stacks ? USUAL_STACK_SAMPLE_BYTES :
			      wants_ips(settings) ? sizeof(struct pmupipe_pkt_ip) :
						    sizeof(struct pmupipe_pkt_sample);

	if (!settings->flight.history_ns)
		return pmupipe_device_map(device, &rings);
	rings.ring_bytes = flight_ring_bytes(&settings->flight, settings->buffer_bytes,
					     settings->period_ns, sample_bytes, device->nr_events,
					     !settings->no_threads);
	return pmupipe_device_map_overwriting(device, &rings);
}

static void record_switches(struct source *source, const struct record_settings *settings)
{
	struct pmupipe_device *device = device_of(source);
	unsigned int flags = PMUPIPE_SWITCHES_ON;
	int err;

	if (settings->no_threads)
		return;
	flags |= settings->wants_states ? PMUPIPE_SWITCHES_STATES : 0;
	for (unsigned int i = 0; i < settings->software_events.nr; i++)
		flags |= is_fault(settings->software_events.events[i].code) ?
			 PMUPIPE_SWITCHES_STATES : 0;
	flags |= wants_ips(settings) ? PMUPIPE_SWITCHES_IPS : 0;
	flags |= settings->wants_stacks ? PMUPIPE_SWITCHES_STACKS : 0;
	if (flags != PMUPIPE_SWITCHES_ON && device->features & PMUPIPE_FEATURE_SWITCHES &&
	    !(device->features & PMUPIPE_FEATURE_IPS))
		errx(EXIT_FAILURE, "%s", explain_open_error(-EPROTO));
	err = pmupipe_device_set_switches(device, flags);
	if (settings->needs_threads || settings->software_events.nr)
		check_device(device, err);
	if (err)
		warnx("%s; this capture will show CPUs only", pmupipe_device_error(device));
	source->has_states = device->switch_flags & PMUPIPE_SWITCHES_STATES;
	source->has_ips = device->switch_flags & PMUPIPE_SWITCHES_IPS;
}

void module_prepare(struct source *source, const struct record_settings *settings)
{
	const struct pmupipe_selection selection = {
		.size = sizeof(selection),
		/* The module does not tick without an event. */
		.events = settings->events ?: settings->software_events.nr ? "cycles" : NULL,
		.cpus = settings->cpus,
		.period_ns = settings->period_ns,
		.flags = settings->skip_idle ? PMUPIPE_SELECT_SKIP_IDLE : 0,
	};
	struct pmupipe_device *device = device_of(source);

	check_device(device, selection.events && !settings->adds_default_events ?
			     select_named(device, selection, settings->no_multiplex) :
			     select_defaults(device, selection));
	check_device(device, map_rings(device, settings));
	for (unsigned int i = 0; i < device->nr_rings; i++)
		pmupipe_cpus_add(&source->cpus, device->rings[i].cpu);
	record_switches(source, settings);
	warn_of_absent_events(device);
}
