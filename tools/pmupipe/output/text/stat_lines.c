// SPDX-License-Identifier: MIT
/* The lines of "stat" with -x, -I, -A or --per-thread. */
#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "marks.h"
#include "output/summary.h"

struct line {
	const struct summary *summary;
	struct interval interval;
	const char *separator;
};

/* Takes over @text. One that has the separator in it is quoted, as in any CSV. */
static void put_field(const struct line *line, char *text, bool is_last)
{
	char *safe = for_terminal(text);
	bool is_quoted = strstr(safe, line->separator) || strchr(safe, '"');

	fputs(is_quoted ? "\"" : "", stdout);
	for (const char *at = safe; *at; at++)
		printf(*at == '"' ? "%c\"" : "%c", *at);
	printf("%s%s", is_quoted ? "\"" : "", is_last ? "\n" : line->separator);
	free(safe);
	free(text);
}

static void put_column(const struct line *line, char *text, int width)
{
	char *safe = for_terminal(text);

	free(text);
	if (line->separator) {
		put_field(line, safe, false);
		return;
	}
	printf("%*s  ", width, safe);
	free(safe);
}

static void begin_line(const struct line *line)
{
	const struct thread *thread = line->summary->thread;
	uint64_t time_ns = line->interval.end_ns;

	if (line->interval.is_set)
		put_column(line, format("%" PRIu64 ".%09" PRIu64, time_ns / NS_PER_S,
					time_ns % NS_PER_S), 16);
	if (line->summary->cpu)
		put_column(line, format("CPU%u", line->summary->cpu->cpu), -7);
	/* A name must not begin like a spreadsheet's formula. */
	if (thread)
		put_column(line, format("%s%s-%u", line->separator &&
					strchr("=+-@", *thread_name(thread)) ? "'" : "",
					thread_name(thread), thread->key.id), 23);
}

static void put_event_fields(const struct line *line, size_t event)
{
	const struct summary *summary = line->summary;
	const struct capture_event *about = &summary->model->description->events[event];
	struct scaled_count sum = summary->sums[event];
	uint64_t mean = summary_mean(summary, event);

	put_field(line, !sum.counted ? format("<not counted>") :
			is_clock(about->code) ? format("%.2f", (double)mean / NS_PER_MS) :
						format("%" PRIu64, mean), false);
	put_field(line, format("%s", is_clock(about->code) ? "msec" : ""), false);
	put_field(line, format("%s", about->name), false);
	if (summary->nr_repeats > 1)
		put_field(line, format("%.2f%%", spread_percent(&summary->events[event])), false);
	put_field(line, format("%.0f", sum.counted_part / summary->nr_repeats), false);
	put_field(line, format("%.2f", 100 * count_coverage(sum)), false);
	printf("%s\n", line->separator);
}

static void put_event_text(const struct line *line, size_t event)
{
	const struct capture_event *about = &line->summary->model->description->events[event];
	struct scaled_count sum = line->summary->sums[event];
	struct short_text mark = mark_coverage(&(struct marks) {}, sum);

	put_column(line,
		   !sum.counted ?
			   format("not counted") :
			   format("%s%s", sum.scaled ? "~" : "",
				  (is_clock(about->code) ? as_duration : as_count)(sum.total).text),
		   18);
	printf("%s%s%s\n", about->name, sum.counted && *mark.text ? " " : "",
	       sum.counted ? mark.text : "");
}

/* perf leaves the fields of an event empty on a line that has only a metric. */
static void put_metric(const struct line *line, const struct metric *metric)
{
	struct metric_value value = metric_evaluate(metric, ANY_CORE_TYPE, line->summary->sums);

	if (!line->separator) {
		put_column(line, format("%s", as_metric(value).text), 18);
		puts(metric->name);
		return;
	}
	for (int i = 0; i < 5 + (line->summary->nr_repeats > 1); i++)
		fputs(line->separator, stdout);
	put_field(line, isfinite(value.value) ? format("%.6g", value.value) : format("%s", ""),
		  false);
	put_field(line, format("%s", metric->name), true);
}

void summary_print_lines(const struct summary *summary, struct interval interval,
			 const char *separator)
{
	const struct line line = { summary, interval, separator };
	const struct model *model = summary->model;

	for (size_t i = 0; i < model->description->nr_events; i++) {
		if (!summary_shows(summary, i))
			continue;
		begin_line(&line);
		(separator ? put_event_fields : put_event_text)(&line, i);
	}
	for (size_t i = 0; i < model->metrics.nr; i++) {
		begin_line(&line);
		put_metric(&line, &model->metrics.all[i]);
	}
}
