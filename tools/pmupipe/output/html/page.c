// SPDX-License-Identifier: MIT
#include <limits.h>

#include "budget.h"
#include "codec/events.h"
#include "data.h"
#include "lanes.h"
#include "model/answer.h"
#include "output/output.h"
#include "points.h"
#include "ranges.h"

#define MAX_UNITS_WIDTH		40

struct chart {
	struct closeups closeups;
	struct points points;
	struct lanes lanes;
	struct range_spans spans;
	struct range_threads threads;
	struct range_frames frames;
	bool is_again;		/* only the points and the lanes are made anew */
};

static void on_reading(void *chart, const struct reading *reading)
{
	points_add(&((struct chart *)chart)->points, reading);
}

static void on_sched_slice(void *chart, const struct sched_slice *slice)
{
	lanes_add_slice(&((struct chart *)chart)->lanes, slice);
}

static void on_run(void *context, const struct span_run *run)
{
	struct chart *chart = context;

	lanes_add_run(&chart->lanes, run);
	if (!chart->is_again)
		range_spans_add(&chart->spans, run);
}

static void on_slice(void *context, const struct slice *slice, const struct thread *thread)
{
	struct chart *chart = context;

	if (!chart->is_again)
		range_threads_add(&chart->threads, slice, thread);
}

static void on_call(void *context, const struct sample *sample, const struct thread *thread)
{
	struct chart *chart = context;

	if (!chart->is_again)
		range_frames_add(&chart->frames, sample, thread);
}

static void free_timeline(struct chart *chart)
{
	points_free(&chart->points);
	lanes_free(&chart->lanes);
}

/*
 * The findings decide what keeps its detail, so the records are read again. Once will do, unless
 * the samples are very uneven.
 */
static void load_timeline(struct chart *chart, struct model *model)
{
	double coarseness = 1;

	closeups_init(&chart->closeups, model);
	range_spans_init(&chart->spans, model, &chart->closeups);
	range_threads_init(&chart->threads, model, &chart->closeups);
	range_frames_init(&chart->frames, model, &chart->closeups);
	for (chart->is_again = false;; chart->is_again = true) {
		points_init(&chart->points, model, &chart->closeups, coarseness);
		lanes_init(&chart->lanes, model, &chart->closeups);
		model_replay(model, &(struct observer) {
			on_slice, .on_reading = on_reading, on_sched_slice, .on_span = on_run,
			.on_call = on_call,
		}, chart);
		if (points_finish(&chart->points))
			return;
		free_timeline(chart);
		coarseness *= 2 * coarseness;
	}
}

static bool is_plotted(const struct rates *rates, size_t event)
{
	for (size_t i = 0; i < rates->nr_events; i++)
		if (rates->events[i] == event)
			return true;
	return false;
}

/* At first the page shows what the text plots, and one metric. */
static json_t *describe_tracks(const struct model *model, const struct chart *chart)
{
	size_t nr_events = chart->points.nr_events;
	json_t *tracks = json_array();

	for (size_t i = 0; i < chart->points.nr_tracks; i++) {
		const struct metric *metric = i < nr_events ? NULL :
					      &model->metrics.all[i - nr_events];
		const char *name = metric ? metric->name : model->description->events[i].name;

		json_array_append_new(tracks,
				      json_pack("{s:o,s:o,s:b,s:b}", "name",
						data_text(name, MAX_NAME_WIDTH), "units",
						data_text(metric ? metric->units : "per second",
							  MAX_UNITS_WIDTH),
						"is_metric", !!metric, "shown",
						is_plotted(&model->rates, i) || i == nr_events));
	}
	return tracks;
}

static void describe_timeline(json_t *root, struct model *model)
{
	json_t *cpus = json_array();
	struct chart chart;

	load_timeline(&chart, model);
	for_each_cpu_total(total, &model->cpus)
		json_array_append_new(cpus,
				      json_pack("[i,o]", total->cpu,
						points_describe(&chart.points, total->cpu)));
	json_object_update_new(root, json_pack("{s:o,s:o,s:o,s:o,s:o}", "cpus", cpus,
					       "tracks", describe_tracks(model, &chart),
					       "tracks_left_out",
					       json_count(model->description->nr_events +
							  model->metrics.nr -
							  chart.points.nr_tracks),
					       "threads_left_out",
					       json_count(chart.lanes.threads_left_out),
					       "runs_left_out",
					       json_count(chart.lanes.runs_left_out)));
	json_object_update_new(root, json_pack("{s:o,s:o,s:o}",
					       "spans", range_spans_finish(&chart.spans),
					       "threads", range_threads_finish(&chart.threads),
					       "stacks", range_frames_finish(&chart.frames)));
	lanes_describe(&chart.lanes, root);
	free_timeline(&chart);
}

static json_t *optional_text(const char *text)
{
	return text ? data_text(text, MAX_NAME_WIDTH) : json_null();
}

static json_t *describe_tids(const struct finding *finding)
{
	const struct stall *stall = finding->stall;

	return json_pack("[o,o*]", json_count(stall ? stall->thread->key.id : finding->tid),
			 stall && stall->other ? json_count(stall->other->key.id) : NULL);
}

static json_t *describe_place(const struct model *model, const struct finding *finding)
{
	struct closeup closeup = closeup_of(model, finding);
	int cpu = finding->kind == FINDING_TRIGGER ? model->trigger.cpu : NO_CPU;
	uint64_t origin_ns = model->origin_ns;

	if (finding->stall)
		cpu = (int)finding->stall->cpu;
	return json_pack("{s:f,s:f,s:f,s:f,s:o,s:o,s:o}",
			 "start", data_time(finding->start_ns, origin_ns),
			 "end", data_time(finding->start_ns + finding->length_ns, origin_ns),
			 "from", data_time(closeup.start_ns, origin_ns),
			 "to", data_time(closeup.end_ns, origin_ns),
			 "cpu", json_count_if(cpu != NO_CPU, cpu),
			 "tids", describe_tids(finding), "span", optional_text(finding->span));
}

static json_t *describe_page_findings(const struct model *model)
{
	const struct findings *findings = &model->findings;
	/* Those about the data come last, and must not be crowded out. */
	size_t rooms[2] = { MAX_FINDING_BYTES / 2, MAX_FINDING_BYTES / 2 };
	json_t *all = json_array();

	for (size_t i = 0; i < findings->nr; i++) {
		const struct finding *finding = &findings->all[i];
		bool has_place = finding->kind != FINDING_QUALITY;

		data_append(all, json_pack("{s:s,s:o,s:o}",
					   "kind", finding_kind_name(finding->kind),
					   "text", data_text(finding->text, MAX_SENTENCE_WIDTH),
					   "place", has_place ? describe_place(model, finding) :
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

	while ((word = description_next_note(description, ARGUMENT_NOTE, &next)) &&
	       data_append(words, data_text(word, MAX_NAME_WIDTH), &room))
		;
	return words;
}

static json_t *optional_sentence(const char *text)
{
	return text ? data_text(text, MAX_SENTENCE_WIDTH) : json_null();
}

static json_t *describe_answer(const struct output *output)
{
	struct answer answer;
	json_t *sentences;

	answer_make(&answer, output->model, output->path, 0);
	sentences = json_pack("[[s,o],[s,o],[s,o],[s,o]]", "Ran", optional_sentence(answer.ran),
			      "Time", optional_sentence(answer.time_in_spans),
			      "Time", optional_sentence(answer.time_in_code),
			      "Bound", optional_sentence(answer.bound));
	answer_free(&answer);
	return sentences;
}

/* Those that a range has, and what the page needs to know of their counts. */
static json_t *describe_events(const struct model *model)
{
	const struct description *description = model->description;
	json_t *events = json_array();

	for (size_t i = 0; i < nr_range_events(description->nr_all_events); i++) {
		const struct capture_event *event = &description->events[i];
		bool is_divided = is_divided_by_time(description, i) &&
				  (description->is_polled || description->is_of_program);

		json_array_append_new(events,
				      json_pack("{s:o,s:b,s:b,s:b,s:i}",
						"name", data_text(event->name, MAX_NAME_WIDTH),
						"is_divided", is_divided,
						"is_cycles", event->code == PMUPIPE_CPU_CYCLES,
						"is_instructions",
						event->code == PMUPIPE_INST_RETIRED,
						"flags", event->flags));
	}
	return events;
}

static json_t *describe_summary(const struct model *model)
{
	const struct filter *filter = model->filter;
	const struct cpu_totals *cpus = &model->cpus;
	struct cpu_total sum = cpu_totals_sum(cpus);

	return json_pack("{s:s?,s:b,s:b,s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:b,s:o,s:{s:o,s:o,s:o,s:o,s:o}}",
			 "source", description_source(model->description),
			 "is_multiplexed", model->description->is_multiplexed,
			 "has_stacks", model->description->has_stacks,
			 "sample_time", json_count(model->functions.time_ns /
						   (model->functions.samples ?: 1)),
			 "command", describe_command_line(model->description),
			 "exit_status", json_exit_status(model->description),
			 "kernel",
			 optional_text(description_note(model->description, "kernel")),
			 "duration", json_count(cpus->end_ns - cpus->start_ns),
			 "period", json_count(cpus->min_period_ns == cpus->max_period_ns ?
					      cpus->max_period_ns : 0),
			 "samples", json_count(sum.samples),
			 "has_switches", model->description->has_switches,
			 "findings", json_count(model->findings.nr),
			 "filters", "time", optional_text(filter->time),
			 "cpu", optional_text(filter->cpu_list),
			 "thread", optional_text(filter->thread),
			 "span", optional_text(filter->span),
			 "function", optional_text(filter->function));
}

void report_print_page(const struct output *output)
{
	/* It names a file that the page lacks. */
	const char *source_map = strstr(page_charts, "\n//# sourceMappingURL=");
	struct model *model = output->model;
	FILE *out = output->out;
	json_t *root = checked(json_pack("{s:o,s:o,s:o,s:o,s:o}",
					 "summary", describe_summary(model),
					 "answer", describe_answer(output),
					 "events", describe_events(model),
					 "findings", describe_page_findings(model),
					 "tables", describe_tables(model)));

	describe_timeline(root, model);
	fprintf(out, "%s<style>\n%s</style>\n%s", page_head, page_style, page_body);
	fputs("<script type=\"application/json\" id=\"data\">\n", out);
	data_write(root, out);
	fprintf(out, "\n</script>\n<script>\n%.*s\n</script>\n<script>\n'use strict';\n%s</script>\n",
		source_map ? (int)(source_map - page_charts) : INT_MAX, page_charts, page_script);
	json_decref(root);
}
