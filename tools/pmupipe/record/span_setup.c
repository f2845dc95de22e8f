// SPDX-License-Identifier: MIT
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>

#include "device/device.h"
#include "profiler/thread_counters.h"
#include "record/perf/machine.h"
#include "span_cost.h"
#include "span_setup.h"
#include "util/span_ways.h"

void span_setup_rule_out_direct(struct pmupipe_span_setup *setup, enum pmupipe_span_obstacle why)
{
	if (setup->ways & PMUPIPE_WAY_DIRECT)
		setup->ways = (setup->ways & ~PMUPIPE_WAY_DIRECT) | why << PMUPIPE_OBSTACLE_SHIFT;
}

void span_setup_choose_countable(struct pmupipe_span_setup *setup,
				 const struct pmupipe_core_pmu *pmu)
{
	for (unsigned int i = 0; i < setup->events.nr; i++) {
		struct pmupipe_event *event = &setup->events.events[i];

		if (!pmupipe_pmu_has(pmu, event->code))
			event->code = event->fallback_code;
		setup->countable |= (uint64_t)(pmupipe_pmu_support(pmu, event) !=
					       PMUPIPE_EVENT_ABSENT) << i;
	}
}

/* A client may still fail where we did not, and then the report says why. */
static void require_direct(const struct pmupipe_span_setup *setup)
{
	struct pmupipe_thread_counters trial = { .setup = *setup };

	pmupipe_thread_counters_open(&trial);
	pmupipe_thread_counters_close(&trial);
	if (trial.obstacle)
		errx(EXIT_FAILURE, "spans cannot read counters directly: %s",
		     span_obstacle_text(trial.obstacle));
}

void span_setup_for_machine(struct pmupipe_span_setup *setup, const struct machine *machine)
{
	if (machine->nr_pmus > 1)
		span_setup_rule_out_direct(setup, PMUPIPE_OBSTACLE_CORE_TYPES);
	if (machine->lacks_interrupt) {
		span_setup_rule_out_direct(setup, PMUPIPE_OBSTACLE_INTERRUPT);
		setup->ways &= ~PMUPIPE_WAY_PERF;
	}
	if (machine->nr_pmus)
		span_setup_choose_countable(setup, machine->pmus);
}

static void prepare_without_source(struct pmupipe_span_setup *setup, const char *events)
{
	struct pmupipe_error error;
	struct machine machine;

	pmupipe_event_list_parse(&setup->events, events, &error);
	if (!setup->events.nr)
		return;
	machine_probe(&machine);
	span_setup_for_machine(setup, &machine);
	machine_free(&machine);
}

void span_setup_prepare(struct pmupipe_span_setup *setup, const struct record_settings *settings,
			struct source *source)
{
	*setup = (struct pmupipe_span_setup) { settings->span_ways, .fd = -1 };
	if (!source)
		setup->ways &= PMUPIPE_WAY_DIRECT;
	if (!setup->ways)
		return;
	if (source)
		source->ops->prepare_spans(source, setup);
	else
		prepare_without_source(setup, settings->events);
	if (!source || settings->span_ways == PMUPIPE_WAY_DIRECT)
		require_direct(setup);
}

void span_setup_take_cheaper_way(struct pmupipe_span_setup *setup)
{
	if (setup->fd >= 0 && span_cost_prefers_module(setup))
		span_setup_rule_out_direct(setup, PMUPIPE_OBSTACLE_COST);
}

void span_setup_export(const struct pmupipe_span_setup *setup)
{
	char text[PMUPIPE_SETUP_TEXT_BYTES];

	pmupipe_format_span_setup(text, setup);
	setenv(PMUPIPE_SETUP_VARIABLE, text, true);
	if (setup->fd >= 0)
		fcntl(setup->fd, F_SETFD, 0);
}
