// SPDX-License-Identifier: MIT
#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/syscall.h>

#include "device/device.h"
#include "profiler/thread_counters.h"
#include "span_cost.h"
#include "span_setup.h"
#include "util/span_ways.h"

#define COMMON_EVENTS		0x40

/* Without the module, sysfs says which of the common events the cores have. */
static void read_common_events(struct pmupipe_core_pmu *pmu)
{
	glob_t found;

	if (glob(PMUPIPE_CORE_PMUS "/events/*", 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		FILE *file = fopen(found.gl_pathv[i], "re");
		char line[32];
		uint64_t code;

		if (!file)
			continue;
		code = fgets(line, sizeof(line), file) && strchr(line, '=') ?
		       strtoul(strchr(line, '=') + 1, NULL, 0) : UINT64_MAX;
		fclose(file);
		if (code < COMMON_EVENTS)
			pmu->raw.out_common_events |= UINT64_C(1) << code;
		else if (code - PMUPIPE_EXTENDED_EVENT_BASE < COMMON_EVENTS)
			pmu->raw.out_extended_events |= UINT64_C(1) << code % COMMON_EVENTS;
	}
	globfree(&found);
}

/* Returns false if the CPUs differ in it. */
static bool read_midr(uint32_t *midr)
{
	bool is_same = true;
	glob_t found;

	if (glob("/sys/devices/system/cpu/cpu*/regs/identification/midr_el1", 0, NULL, &found))
		return true;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		FILE *file = fopen(found.gl_pathv[i], "re");
		char line[32];

		if (file && fgets(line, sizeof(line), file)) {
			is_same &= !*midr || *midr == strtoul(line, NULL, 16);
			*midr = strtoul(line, NULL, 16);
		}
		if (file)
			fclose(file);
	}
	globfree(&found);
	return is_same;
}

/* perf refuses to sample with a PMU for which the firmware names no interrupt. */
static bool lacks_interrupt(void)
{
	struct perf_event_attr attributes = {
		PERF_TYPE_RAW, sizeof(attributes), PMUPIPE_CPU_CYCLES, .sample_period = INT32_MAX,
		.disabled = true, .exclude_kernel = true, .exclude_hv = true,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return errno == EOPNOTSUPP;
	close(fd);
	return false;
}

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

static void prepare_without_source(struct pmupipe_span_setup *setup, const char *events)
{
	struct pmupipe_core_pmu pmu = {};
	struct pmupipe_error error;

	pmupipe_event_list_parse(&setup->events, events, &error);
	read_common_events(&pmu);
	if (!read_midr(&pmu.raw.out_midr))
		span_setup_rule_out_direct(setup, PMUPIPE_OBSTACLE_CORE_TYPES);
	if (PMUPIPE_HAS_COUNTERS && setup->events.nr && lacks_interrupt())
		span_setup_rule_out_direct(setup, PMUPIPE_OBSTACLE_INTERRUPT);
	span_setup_choose_countable(setup, &pmu);
}

void span_setup_prepare(struct pmupipe_span_setup *setup, const struct record_settings *settings,
			struct source *source)
{
	*setup = (struct pmupipe_span_setup) { settings->span_ways, .fd = -1 };
	if (!source)
		setup->ways &= ~PMUPIPE_WAY_MODULE;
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
