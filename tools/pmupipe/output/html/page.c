// SPDX-License-Identifier: MIT
#include <err.h>

#include "assets.h"
#include "budget.h"
#include "data.h"
#include "lanes.h"
#include "output/json/json.h"
#include "page.h"
#include "points.h"
#include "read/ending.h"
#include "tables.h"

#define LIBRARY_VARIABLE	"PMUPIPE_DYGRAPHS"
#define LIBRARY_DIRECTORY	"/usr/share/javascript/dygraphs"
#define LIBRARY_ADVICE		"install libjs-dygraphs, or set " LIBRARY_VARIABLE \
				" to a directory that has dygraph.min.js"
#define MAX_UNITS_WIDTH		40

struct timeline {
	struct closeups closeups;
	struct course course;
	struct points points;
	struct lanes lanes;
};

char *page_load_chart_library(void)
{
	char *path = format("%s/dygraph.min.js", getenv(LIBRARY_VARIABLE) ?: LIBRARY_DIRECTORY);
	FILE *file = fopen(path, "re");
	char *text = NULL, *source_map;
	size_t room;

	if (!file || (getdelim(&text, &room, '\0', file) < 0 && ferror(file)))
		errx(EXIT_FAILURE, "cannot read %s: %m: " LIBRARY_ADVICE, path);
	if (!ftell(file) || !strstr(text, "Dygraph") || strcasestr(text, "</script"))
		errx(EXIT_FAILURE, "%s is not dygraphs: " LIBRARY_ADVICE, path);
	/* It names a file that the page lacks. */
	source_map = strstr(text, "\n//# sourceMappingURL=");
	if (source_map)
		*source_map = '\0';
	fclose(file);
	free(path);
	return text;
}

static void on_reading(void *timeline, const struct reading *reading)
{
	points_add(&((struct timeline *)timeline)->points, reading);
}

static void on_stint(void *timeline, const struct stint *stint)
{
	lanes_add_stint(&((struct timeline *)timeline)->lanes, stint);
}

static void on_run(void *timeline, const struct client *client, const struct span_run *run)
{
	lanes_add_run(&((struct timeline *)timeline)->lanes, client, run);
}

static void free_timeline(struct timeline *timeline)
{
	points_free(&timeline->points);
	lanes_free(&timeline->lanes);
	course_free(&timeline->course);
}

/* One pass does, unless the samples are very uneven. */
static void load_timeline(struct timeline *timeline, const struct report *report)
{
	double coarseness = 1;

	closeups_init(&timeline->closeups, report);
	for (;;) {
		course_init(&timeline->course, report->capture, report->filter);
		points_init(&timeline->points, report, &timeline->course, &timeline->closeups,
			    coarseness);
		lanes_init(&timeline->lanes, report, &timeline->closeups);
		course_follow(&timeline->course, &report->metrics, (struct course_observer) {
			on_reading, on_stint, { .on_run = on_run, .context = timeline },
		});
		if (points_finish(&timeline->points))
			return;
		free_timeline(timeline);
		coarseness *= 2 * coarseness;
	}
}

static bool is_plotted(const struct profile *profile, size_t event)
{
	for (size_t i = 0; i < profile->nr_events; i++)
		if (profile->events[i] == event)
			return true;
	return false;
}

/* At first the page shows what the text plots, and one metric. */
static json_t *describe_tracks(const struct report *report, const struct timeline *timeline)
{
	size_t nr_events = timeline->course.nr_events;
	json_t *tracks = json_array();

	for (size_t i = 0; i < timeline->points.nr_tracks; i++) {
		const struct metric *metric = i < nr_events ? NULL :
					      &report->metrics.all[i - nr_events];
		const char *name = metric ? metric->name : report->description->events[i].name;

		json_array_append_new(tracks,
				      json_pack("{s:o,s:o,s:b,s:b}",
						"name", data_text(name, MAX_NAME_WIDTH),
						"units", data_text(metric ? metric->units : "per second",
								   MAX_UNITS_WIDTH),
						"is_metric", !!metric,
						"shown", is_plotted(&report->profile, i) ||
							 i == nr_events));
	}
	return tracks;
}

static void describe_timeline(json_t *root, const struct report *report)
{
	json_t *cpus = json_array();
	struct timeline timeline;

	load_timeline(&timeline, report);
	for_each_cpu_total(total, &report->cpus)
		json_array_append_new(cpus,
				      json_pack("[i,o]", total->cpu,
						points_describe(&timeline.points, total->cpu)));
	json_object_update_new(root, json_pack("{s:o,s:o,s:o,s:o,s:o}", "cpus", cpus,
					       "tracks", describe_tracks(report, &timeline),
					       "tracks_left_out",
					       json_count(report->description->nr_events +
							  report->metrics.nr -
							  timeline.points.nr_tracks),
					       "threads_left_out",
					       json_count(timeline.lanes.threads_left_out),
					       "runs_left_out",
					       json_count(timeline.lanes.runs_left_out)));
	lanes_describe(&timeline.lanes, root);
	free_timeline(&timeline);
}

static json_t *describe_tids(const struct finding *finding)
{
	const struct stall *stall = finding->stall;

	return json_pack("[o,o*]", json_count(stall ? stall->thread->key.id : finding->tid),
			 stall && stall->other ? json_count(stall->other->key.id) : NULL);
}

static json_t *describe_place(const struct report *report, const struct finding *finding)
{
	struct closeup closeup = closeup_of(report, finding);
	int cpu = finding->kind == FINDING_TRIGGER ? report->trigger.cpu : NO_CPU;
	uint64_t origin_ns = report->origin_ns;

	if (finding->stall)
		cpu = (int)finding->stall->cpu;
	return json_pack("{s:f,s:f,s:f,s:f,s:o,s:o}",
			 "start", data_time(finding->start_ns, origin_ns),
			 "end", data_time(finding->start_ns + finding->length_ns, origin_ns),
			 "from", data_time(closeup.start_ns, origin_ns),
			 "to", data_time(closeup.end_ns, origin_ns),
			 "cpu", cpu == NO_CPU ? json_null() : json_integer(cpu),
			 "tids", describe_tids(finding));
}

static json_t *describe_page_findings(const struct report *report)
{
	const struct findings *findings = &report->findings;
	/* Those about the data come last, and must not be crowded out. */
	size_t rooms[2] = { MAX_FINDING_BYTES / 2, MAX_FINDING_BYTES / 2 };
	json_t *all = json_array();

	for (size_t i = 0; i < findings->nr; i++) {
		const struct finding *finding = &findings->all[i];
		bool has_place = finding->kind != FINDING_QUALITY;

		data_append(all, json_pack("{s:s,s:o,s:o}",
					   "kind", finding_kind_name(finding->kind),
					   "text", data_text(finding->text, MAX_SENTENCE_WIDTH),
					   "place", has_place ? describe_place(report, finding) :
								json_null()),
			    &rooms[has_place]);
	}
	return all;
}

static json_t *describe_command_line(const struct description *description)
{
	size_t next = 0, room = MAX_SENTENCE_WIDTH;
	json_t *words = json_array();
	const char *word;

	while ((word = description_next_note(description, "arg", &next)) &&
	       data_append(words, data_text(word, MAX_NAME_WIDTH), &room))
		;
	return words;
}

static json_t *optional_text(const char *text)
{
	return text ? data_text(text, MAX_NAME_WIDTH) : json_null();
}

static json_t *describe_summary(const struct report *report)
{
	const struct filter *filter = report->filter;
	const struct cpu_totals *cpus = &report->cpus;
	int status = ending_of(report->description).exit_status;
	struct cpu_total sum = {};

	cpu_totals_sum(cpus, &sum);
	return json_pack("{s:o,s:o,s:o,s:o,s:o,s:o,s:b,s:o,s:{s:o,s:o,s:o,s:o}}",
			 "command", describe_command_line(report->description),
			 "exit_status",
			 status == NO_EXIT_STATUS ? json_null() : json_integer(status),
			 "kernel",
			 optional_text(description_note(report->description, "kernel")),
			 "duration", json_count(cpus->end_ns - cpus->start_ns),
			 "period", json_count(cpus->min_period_ns == cpus->max_period_ns ?
					      cpus->max_period_ns : 0),
			 "samples", json_count(sum.samples),
			 "has_switches", report->threads.runs.has_switches,
			 "findings", json_count(report->findings.nr),
			 "filters", "time", optional_text(filter->time),
			 "cpu", optional_text(filter->cpu_list),
			 "thread", optional_text(filter->thread),
			 "span", optional_text(filter->span));
}

void page_write(const struct report *report, const char *chart_library, FILE *out)
{
	json_t *root = checked(json_pack("{s:o,s:o,s:o}", "summary", describe_summary(report),
					 "findings", describe_page_findings(report),
					 "tables", describe_tables(report)));

	describe_timeline(root, report);
	fprintf(out, "%s<style>\n%s</style>\n%s", page_head, page_style, page_body);
	fputs("<script type=\"application/json\" id=\"data\">\n", out);
	data_write(root, out);
	fprintf(out, "\n</script>\n<script>\n%s\n</script>\n<script>\n'use strict';\n%s</script>\n",
		chart_library, page_script);
	json_decref(root);
}
