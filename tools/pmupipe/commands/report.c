// SPDX-License-Identifier: MIT
#include "commands.h"
#include "destination.h"
#include "model/model.h"
#include "output/html/page.h"
#include "read/input.h"
#include "read/suspects.h"
#include "util/options.h"

static const struct syntax syntax = {
	"Usage: pmupipe report [FILE] [OPTIONS]\n"
	"Summarises a capture (" DEFAULT_CAPTURE "; - is standard input), or one of Arm NN's.\n"
	"\n"
	"  --json               for scripts\n"
	"  --html OUT           one page with a timeline and tables, which works offline\n"
	"  --flat               spans by name, the longest first, instead of as a tree\n"
	"  --all                every thread, span and finding, not only the top ones\n"
	"  -M, --metrics NAMES  like ipc,cache (all whose events were recorded)\n"
	"  --spec FILE          Arm's JSON file with the core's own metrics\n"
	"  --time FROM,TO       only that part, like 1.5s,2s; either may be left out\n"
	"  -C, --cpu CPUS       only these, like 0,2-3\n"
	"  -t, --thread NAME    only these threads: an id, a name, or a pattern like 'w*'\n"
	"  --span NAME          only these spans and those within: a name or a pattern\n",
	":hM:C:t:",
	(const struct option[]) {
		{ "json", no_argument, NULL, 'j' },
		{ "html", required_argument, NULL, 'H' },
		{ "flat", no_argument, NULL, 'f' },
		{ "all", no_argument, NULL, 'a' },
		{ "metrics", required_argument, NULL, 'M' },
		{ "spec", required_argument, NULL, OPT_SPEC },
		{ "time", required_argument, NULL, 'T' },
		{ "cpu", required_argument, NULL, 'C' },
		{ "thread", required_argument, NULL, 't' },
		{ "span", required_argument, NULL, 's' },
		{ "help", no_argument, NULL, 'h' },
		{},
	},
};

struct settings {
	struct filter filter;
	struct metric_options metrics;
	const char *html;
	bool json;
	bool flat;
	bool all;
};

static void set_option(struct settings *settings, int option)
{
	settings->json |= option == 'j';
	settings->flat |= option == 'f';
	settings->all |= option == 'a';
	if (option == 'H')
		settings->html = optarg;
	else if (option == 'T')
		settings->filter.time = optarg;
	else if (option == 'C')
		settings->filter.cpu_list = optarg;
	else if (option == 't')
		settings->filter.thread = optarg;
	else if (option == 's')
		settings->filter.span = optarg;
	else
		metric_options_take(&settings->metrics, option, optarg);
}

static void check_matches(const struct report *report)
{
	const struct filter *filter = report->filter;
	bool has_spans = report->activity.spans.root.first_child;

	if (filter->span && !has_spans)
		errx(EXIT_FAILURE, "no span named '%s' ran there: give a pattern, like 'conv*'",
		     filter->span);
	if (filter->thread && !has_spans && !busy_process(&report->threads, 0))
		errx(EXIT_FAILURE, "no thread '%s' ran there: leave out --thread to see which did",
		     filter->thread);
}

/* Whatever can fail early does so before the capture is read. */
static char *prepare_page(const struct settings *settings)
{
	if (settings->json)
		errx(EXIT_USAGE, "--json and --html are two reports: ask for one at a time");
	/* "--html --flat" */
	if (settings->html[0] == '-' && settings->html[1])
		errx(EXIT_USAGE, "--html needs a file to write, like --html report.html");
	destination_check(settings->html);
	return page_load_chart_library();
}

static void write_page(const struct report *report, const char *chart_library, const char *path)
{
	FILE *out = destination_open(path, "--html");

	page_write(report, chart_library, out);
	destination_close(out, path, "--html");
}

int cmd_report(int argc, char **argv)
{
	struct settings settings = {};
	char *chart_library = NULL;
	struct capture *capture;
	struct report report;
	const char *path;
	int option;

	while ((option = next_option(argc, argv, &syntax)) != -1)
		set_option(&settings, option);
	path = capture_operand(argc, argv);
	if (settings.html)
		chart_library = prepare_page(&settings);

	capture = input_open(path);
	silence_hide(capture);
	filter_prepare(&settings.filter, capture);
	report_load(&report, capture, &settings.filter, &settings.metrics);
	check_matches(&report);
	report.flat = settings.flat;
	report.all = settings.all;
	if (settings.html)
		write_page(&report, chart_library, settings.html);
	else if (settings.json)
		report_print_json(&report);
	else
		report_print_text(&report);
	free(chart_library);
	report_free(&report);
	filter_free(&settings.filter);
	metric_options_free(&settings.metrics);
	input_close(capture, path);
	return EXIT_SUCCESS;
}
