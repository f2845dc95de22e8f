// SPDX-License-Identifier: MIT
/* Events that may not exist. A core type may count a code that the other ignores. */
#include "output/json/json.h"
#include "read/suspects.h"

json_t *describe_suspects(const struct report *report)
{
	const struct description *description = report->description;
	json_t *suspects = json_array(), *suspect;

	for (size_t i = 0; i < description->nr_events; i++) {
		for (size_t type = 0; type < description->nr_cores; type++) {
			if (!is_silent(description, i, type))
				continue;
			suspect = json_pack("{s:s,s:s}", "event", description->events[i].name,
					    "pmu", description->cores[type].pmu);
			json_array_append_new(suspects, checked(suspect));
		}
	}
	return suspects;
}

void report_print_suspects(const struct report *report)
{
	json_t *suspects = describe_suspects(report), *suspect;
	const char *event, *pmu;
	size_t i;

	json_array_foreach(suspects, i, suspect)
		if (!json_unpack(suspect, "{s:s,s:s}", "event", &event, "pmu", &pmu))
			report_print_line("Warning",
					  format("%s stayed at 0: %s may lack it, so it has no figure",
						 event, pmu));
	json_decref(suspects);
}
