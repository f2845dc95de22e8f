// SPDX-License-Identifier: MIT
#include "commands.h"
#include "output/diff.h"
#include "util/memory.h"
#include "util/options.h"

#define EXIT_REGRESSION	3
#define EXIT_REFUSED	4
/* What getopt makes of an operand when it keeps their order. */
#define OPERAND		1

static const struct syntax syntax = {
	"Usage: pmupipe diff [OPTIONS] A B\n"
	"       pmupipe diff [OPTIONS] A... --vs B...\n"
	"Compares the totals and the spans of capture B with those of the baseline A.\n"
	"\n"
	"  --fail-above NAME=N%  fail if an event, time or cpu_time grew by more, in the\n"
	"                        totals or per run of a span; repeatable\n"
	"  --vs                  separates several captures of A from those of B\n"
	"  --span NAME           only these spans, and no totals: a name or a pattern\n"
	"                        like 'conv*'; repeatable\n"
	"  --no-spans            only the totals\n"
	"  --all                 print every span, not only the longest and the failed\n"
	"  --json                for scripts\n"
	"\n"
	"Exit status: 0 passed, 1 error, 2 wrong command line, 3 regression, 4 refused\n"
	"because a run failed, counts are partial, a span's cost went elsewhere or the\n"
	"captures are not alike.\n",
	"-:h",
	(const struct option[]) {
		{ "fail-above", required_argument, NULL, 'f' },
		{ "vs", no_argument, NULL, 'v' },
		{ "span", required_argument, NULL, 's' },
		{ "no-spans", no_argument, NULL, 'S' },
		{ "all", no_argument, NULL, 'a' },
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{},
	},
};

struct settings {
	struct comparison comparison;
	struct gate gate;
	enum side side;		/* of the next operand */
	bool reads_stdin;
	bool json;
	bool all;
};

static void add_input(struct settings *settings, const char *path)
{
	struct comparison *comparison = &settings->comparison;

	if (!strcmp(path, "-") && settings->reads_stdin)
		errx(EXIT_USAGE, "standard input holds one capture: name a file for the other");
	settings->reads_stdin |= !strcmp(path, "-");
	*append(comparison->inputs, comparison->nr_inputs) = (struct input) {
		path, settings->side,
	};
}

static void set_option(struct settings *settings, int option)
{
	struct comparison *comparison = &settings->comparison;

	settings->json |= option == 'j';
	settings->all |= option == 'a';
	comparison->no_spans |= option == 'S';
	if (option == OPERAND)
		add_input(settings, optarg);
	else if (option == 'f')
		gate_add_limit(&settings->gate, optarg);
	else if (option == 's')
		*append(comparison->patterns, comparison->nr_patterns) = optarg;
	else if (option == 'v' && settings->side == SIDE_B)
		errx(EXIT_USAGE, "there are only two sides: give --vs once");
	else if (option == 'v')
		settings->side = SIDE_B;
}

static void parse(struct settings *settings, int argc, char **argv)
{
	struct comparison *comparison = &settings->comparison;
	int option;

	while ((option = next_option(argc, argv, &syntax)) != -1)
		set_option(settings, option);
	while (optind < argc)
		add_input(settings, argv[optind++]);

	if (settings->side == SIDE_A && comparison->nr_inputs == 2)
		comparison->inputs[1].side = SIDE_B;
	if (comparison->nr_inputs < 2 || comparison->inputs->side != SIDE_A ||
	    comparison->inputs[comparison->nr_inputs - 1].side != SIDE_B)
		errx(EXIT_USAGE,
		     "diff needs two sides: name two captures, or several as in 'a1 a2 --vs b1 b2'");
	if (comparison->no_spans && comparison->nr_patterns)
		errx(EXIT_USAGE, "--span and --no-spans exclude each other: choose one");
}

int cmd_diff(int argc, char **argv)
{
	static const int statuses[] = {
		[VERDICT_REGRESSION] = EXIT_REGRESSION,
		[VERDICT_REFUSED] = EXIT_REFUSED,
	};
	struct settings settings = {};
	struct comparison *comparison = &settings.comparison;
	struct gate *gate = &settings.gate;
	int status;

	parse(&settings, argc, argv);
	comparison_open(comparison);
	gate_bind(gate, comparison);
	comparison_read(comparison);
	gate_judge(gate, comparison);
	if (settings.json)
		diff_print_json(comparison, gate);
	else
		diff_print_text(comparison, gate, settings.all);

	status = statuses[gate->verdict];
	gate_free(gate);
	comparison_free(comparison);
	return status;
}
