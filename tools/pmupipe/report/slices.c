// SPDX-License-Identifier: MIT
/* Each event's rate over time, as bars. */
#include <math.h>

#include "analysis/slices.h"
#include "report.h"
#include "util/memory.h"
#include "util/table.h"
#include "util/text.h"

static const char full_bar[] = " ###############";

static double rate(const struct slice *slice, size_t event)
{
	return slice->counts[event] * 1e9 / (double)slice->length_ns;
}

static void add_bar(struct table *table, double value, double peak)
{
	int length = isnan(value) ? 0 : (int)lround(value / peak * (sizeof(full_bar) - 2));

	table_cell(table, "%5s%.*s", isnan(value) ? "-" : as_rounded(round(value)).text,
		   length ? length + 1 : 0, full_bar);
}

static void add_rows(struct table *table, const struct slices *slices, const double *peaks)
{
	for (size_t i = 0; i < slices->nr; i++) {
		const struct slice *slice = &slices->slices[i];

		table_cell(table, "%s%s", slice->estimated || slice->scaled ? "~ " : "",
			   i ? as_duration(i * slices->width_ns).text : "0");
		for (size_t event = 0; event < slices->description->nr_events; event++)
			if (peaks[event] > 0)
				add_bar(table, rate(slice, event), peaks[event]);
	}
}

static void print_slices(const struct slices *slices)
{
	const struct description *description = slices->description;
	double *peaks = zeroed(description->nr_events, sizeof(*peaks));
	bool estimated = false, scaled = false;
	struct table table = {};

	/* An event that never counted anything has no shape to show. */
	table_column(&table, ALIGN_RIGHT, "from");
	for (size_t event = 0; event < description->nr_events; event++) {
		for (size_t i = 0; i < slices->nr; i++)
			peaks[event] = fmax(peaks[event], rate(&slices->slices[i], event));
		if (peaks[event] > 0)
			table_column(&table, ALIGN_LEFT, description->events[event].name);
	}
	add_rows(&table, slices, peaks);
	for (size_t i = 0; i < slices->nr; i++) {
		estimated |= slices->slices[i].estimated;
		scaled |= slices->slices[i].scaled;
	}

	printf("\nCounts per second, all CPUs together, in slices of %s\n",
	       as_duration(slices->width_ns).text);
	table_print(&table);
	if (estimated)
		puts("~: an estimate; a sample that spans several slices was spread evenly.");
	if (scaled)
		puts("~: an estimate; events took turns, and were scaled up within each slice.");
	free(peaks);
}

void report_print_slices(const struct report *report)
{
	struct slices slices;
	struct item item;

	slices_init(&slices, &report->cpus);
	if (slices.nr > 1) {
		capture_rewind(report->capture);
		while (capture_next(report->capture, &item))
			slices_add(&slices, &item);
		slices_finish(&slices);
		print_slices(&slices);
	}
	slices_free(&slices);
}
