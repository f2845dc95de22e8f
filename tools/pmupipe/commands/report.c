// SPDX-License-Identifier: MIT
#include <limits.h>

#include "commands.h"
#include "destination.h"
#include "operator_options.h"
#include "output/output.h"
#include "record_options.h"

struct settings {
	struct filter filter;
	struct metric_options metrics;
	const char *input;
	const char *html;
	enum operator_grouping grouping;
	bool json;
	struct output output;
};

static void add_sections(const struct command_option *option, const char *name, const char *text)
{
	*(unsigned int *)option->to |= report_parse_sections(text);
}

static void set_top(const struct command_option *option, const char *name, const char *text)
{
	*(unsigned int *)option->to = strcasecmp(text, "all") ? parse_whole(name, text, 1) :
								UINT_MAX;
}

static void add_group(const struct command_option *option, const char *name, const char *text)
{
	struct output *output = option->to;

	*append(output->groups, output->nr_groups) = text;
}

static char **parse(struct settings *settings, int argc, char **argv)
{
	struct filter *filter = &settings->filter;
	const struct command_option options[] = {
		OPT_PROSE("Usage: pmupipe report [FILE] [OPTIONS]\n"
			  "Summarises a capture (" DEFAULT_CAPTURE
			  "; - is standard input), or one of Arm NN's.\n"),
		OPT_TEXT('i', "input", "FILE", &settings->input, "the same as FILE"),
		OPT_FLAG(0, "json", &settings->json, "for scripts"),
		OPT_TEXT(0, "html", "OUT", &settings->html,
			 "one page with a timeline and tables, which works offline"),
		OPT_CALLBACK(0, "top", "N", set_top, &settings->output.top,
			     "that many rows in each table, or all"),
		OPT_TEXT('s', "sort", "KEY", &settings->output.sort,
			 "time, self, count, name, median, p99, max, an event\n"
			 "or a metric (time)"),
		OPT_CALLBACK(0, "group", "PATTERN", add_group, &settings->output,
			     "one row for all names like 'worker*'; repeatable"),
		OPT_CALLBACK(0, "sections", "LIST", add_sections, &settings->output.sections,
			     "only these: findings, cores, clients, operators, spans,\n"
			     "values, unfinished, functions, callers, threads, states,\n"
			     "cgroups, counters, plot, cpus, metrics"),
		OPT_FLAG(0, "flat", &settings->output.flat,
			 "spans by name, the longest first, instead of as a tree"),
		OPT_GROUPING(&settings->grouping),
		OPT_FLAG(0, "all", &settings->output.all,
			 "every section, row and figure"),
		OPT_METRICS(&settings->metrics, "like ipc,cache (all whose events were recorded)"),
		OPT_TEXT(0, "time", "FROM,TO", &filter->time,
			 "only that part, like 1.5s,2s; either may be left out"),
		OPT_TEXT('C', "cpu", "CPUS", &filter->cpu_list, "only these, like 0,2-3"),
		OPT_TEXT('t', "thread", "NAME", &filter->thread,
			 "only these threads: an id, a name, or a pattern like 'w*'"),
		OPT_TEXT(0, "span", "NAME", &filter->span,
			 "only these spans and those within: a name or a pattern"),
		OPT_TEXT(0, "function", "NAME", &filter->function,
			 "only these, and what they call: a name or a pattern"),
		OPT_SKIP(&filter->skip),
		OPT_TEXT(0, "tid", "TID", &filter->thread, NULL),
		OPT_TEXT(0, "pid", "PID", &filter->thread, NULL),
		OPT_TEXT('c', "comms", "NAME", &filter->thread, NULL),
		OPT_TEXT('S', "symbols", "NAME", &filter->function, NULL),
		OPT_AS_EVER(0, "stdio"),
		OPT_AS_EVER('n', "show-nr-samples"),
		OPT_AS_EVER(0, "children"),
		OPT_AS_EVER(0, "no-children"),
		OPT_AS_EVER(0, "header"),
		OPT_AS_EVER('f', "force"),
		{},
	};

	return parse_options(argc, argv, options, false);
}

static void check_matches(const struct model *model)
{
	const struct filter *filter = model->filter;
	bool has_spans = model->spans.root.first_child;

	if (filter->skip && !has_spans)
		errx(EXIT_FAILURE, "no span is left after --skip %u: skip fewer, or record more runs",
		     filter->skip);
	if (filter->span && !has_spans)
		errx(EXIT_FAILURE, "no span named '%s' ran there: give a pattern, like 'conv*'",
		     filter->span);
	if (filter->function && !model->functions.nr)
		errx(EXIT_FAILURE, "no sample found a function named '%s': %s", filter->function,
		     model->description->has_ips ? "give a pattern, like 'gemm*'" :
						   "record without --no-pc");
	if (filter->thread && !has_spans && !busy_process(&model->threads, 0))
		errx(EXIT_FAILURE, "no thread '%s' ran there: leave out --thread to see which did",
		     filter->thread);
}

/* Whatever can fail early does so before the capture is read. */
static void check_page(const struct settings *settings)
{
	if (settings->json)
		errx(EXIT_USAGE, "--json and --html are two reports: ask for one at a time");
	/* "--html --flat" */
	if (settings->html[0] == '-' && settings->html[1])
		errx(EXIT_USAGE, "--html needs a file to write, like --html report.html");
	destination_check(settings->html);
}

int cmd_report(int argc, char **argv)
{
	struct settings settings = { .output.out = stdout };
	struct output *output = &settings.output;
	struct reader *reader;
	const char *path;
	char **operands;

	operands = parse(&settings, argc, argv);
	if (settings.input && *operands)
		errx(EXIT_USAGE, "'%s' is one argument too many: report reads one capture",
		     *operands);
	path = settings.input ?: capture_operand("report", operands);
	if ((settings.json || settings.html) &&
	    (output->top || output->sort || output->nr_groups || output->sections))
		errx(EXIT_USAGE, "--top, --sort, --group and --sections shape the text: leave out %s",
		     settings.json ? "--json" : "--html");
	if (settings.html)
		check_page(&settings);

	output->path = path;
	output->has_chosen_metrics = settings.metrics.names;
	reader = reader_open(path, true);
	filter_prepare(&settings.filter, reader);
	output->model = model_new(reader, &settings.filter, &settings.metrics);
	output->model->operators.grouping = settings.grouping;
	model_load(output->model, NULL, NULL);
	check_matches(output->model);
	if (settings.html) {
		output->out = destination_open(settings.html, "--html");
		report_print_page(output);
		destination_close(output->out, settings.html, "--html");
	} else if (settings.json) {
		report_print_json(output);
	} else {
		report_print_text(output);
	}
	model_free(output->model);
	free(output->groups);
	map_free(&settings.filter.tids);
	metric_options_free(&settings.metrics);
	reader_close(reader, path);
	return EXIT_SUCCESS;
}
