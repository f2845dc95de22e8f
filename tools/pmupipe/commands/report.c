// SPDX-License-Identifier: MIT
#include "commands.h"
#include "destination.h"
#include "output/output.h"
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
	struct output output;
};

static void set_option(struct settings *settings, int option)
{
	settings->json |= option == 'j';
	settings->output.flat |= option == 'f';
	settings->output.all |= option == 'a';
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

static void check_matches(const struct model *model)
{
	const struct filter *filter = model->filter;
	bool has_spans = model->spans.root.first_child;

	if (filter->span && !has_spans)
		errx(EXIT_FAILURE, "no span named '%s' ran there: give a pattern, like 'conv*'",
		     filter->span);
	if (filter->thread && !has_spans && !busy_process(&model->threads, 0))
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

int cmd_report(int argc, char **argv)
{
	struct settings settings = { .output.out = stdout };
	struct output *output = &settings.output;
	char *chart_library = NULL;
	struct reader *reader;
	const char *path;
	int option;

	while ((option = next_option(argc, argv, &syntax)) != -1)
		set_option(&settings, option);
	path = capture_operand(argc, argv);
	if (settings.html)
		chart_library = prepare_page(&settings);

	reader = reader_open(path, true);
	filter_prepare(&settings.filter, reader);
	output->model = model_new(reader, &settings.filter, &settings.metrics);
	model_load(output->model, NULL, NULL);
	check_matches(output->model);
	if (settings.html) {
		output->out = destination_open(settings.html, "--html");
		report_print_page(output, chart_library);
		destination_close(output->out, settings.html, "--html");
	} else if (settings.json) {
		report_print_json(output);
	} else {
		report_print_text(output);
	}
	free(chart_library);
	model_free(output->model);
	map_free(&settings.filter.tids);
	metric_options_free(&settings.metrics);
	reader_close(reader, path);
	return EXIT_SUCCESS;
}
