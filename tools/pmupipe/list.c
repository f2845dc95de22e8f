// SPDX-License-Identifier: MIT
#include <stdbool.h>

#include "commands.h"
#include "util/machine.h"
#include "util/options.h"
#include "util/table.h"

static const struct syntax syntax = {
	"Usage: pmupipe list [--all]\n"
	"Shows each core PMU, and the events that it announces.\n"
	"\n"
	"  -a, --all   also the events that a core lacks (-) or cannot announce (?)\n",
	":ha",
	(const struct option[]) {
		{ "all", no_argument, NULL, 'a' },
		{ "help", no_argument, NULL, 'h' },
		{},
	},
};

static void list_events(const struct pmupipe_pmu *pmu, bool all)
{
	static const char *const marks[] = {
		[PMUPIPE_EVENT_ABSENT] = " -",
		[PMUPIPE_EVENT_PRESENT] = "",
		[PMUPIPE_EVENT_UNCHECKED] = " ?",
	};
	const struct pmupipe_event_info *event;
	struct table table = {};

	table_column(&table, ALIGN_LEFT, "event");
	table_column(&table, ALIGN_LEFT, "raw");
	table_column(&table, ALIGN_LEFT, "counts");
	for (unsigned int i = 0; (event = pmupipe_event_at(i)); i++) {
		int support = pmupipe_pmu_supports(pmu, event->name);

		if (support < 0 || (!all && support != PMUPIPE_EVENT_PRESENT))
			continue;
		table_cell(&table, "%s%s", event->name, marks[support]);
		table_cell(&table, "r%02x", event->code);
		table_cell(&table, "%s", event->description);
	}
	table_print(&table);
}

int cmd_list(int argc, char **argv)
{
	const struct pmupipe_pmu *pmu;
	struct pmupipe_device *device;
	bool all = false;

	while (next_option(argc, argv, &syntax) != -1)
		all = true;
	if (optind < argc)
		errx(EXIT_USAGE, "list takes no argument: pipe it to 'grep %s'", argv[optind]);

	device = open_device();
	for (unsigned int i = 0; (pmu = pmupipe_device_pmu_at(device, i)); i++) {
		printf("%s: CPUs %s, MIDR 0x%08x, %u counters (one for cycles only)\n\n", pmu->name,
		       pmu->cpus, pmu->midr, pmu->nr_counters);
		list_events(pmu, all);
		putchar('\n');
	}
	puts("Add :u or :k to count only user space or the kernel. Any other event of the\n"
	     "core's manual goes by its code, as in r1b.");
	pmupipe_device_close(device);
	return EXIT_SUCCESS;
}
