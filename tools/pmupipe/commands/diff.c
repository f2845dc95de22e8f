// SPDX-License-Identifier: MIT
#include "commands.h"
#include "operator_options.h"
#include "output/output.h"
#include "util/memory.h"

#define EXIT_REGRESSION	3
#define EXIT_REFUSED	4

struct settings {
	struct comparison comparison;
	struct gate gate;
	enum side side;		/* of the next operand */
	bool reads_stdin;
	bool json;
	bool all;
};

static void add_input(const struct command_option *option, const char *name, const char *path)
{
	struct settings *settings = option->to;
	struct comparison *comparison = &settings->comparison;

	if (!strcmp(path, "-") && settings->reads_stdin)
		errx(EXIT_USAGE, "standard input holds one capture: name a file for the other");
	settings->reads_stdin |= !strcmp(path, "-");
	*append(comparison->inputs, comparison->nr_inputs) = (struct input) {
		path, settings->side,
	};
}

static void add_limit(const struct command_option *option, const char *name, const char *text)
{
	gate_add_limit(option->to, text);
}

static void add_pattern(const struct command_option *option, const char *name, const char *text)
{
	struct comparison *comparison = option->to;

	*append(comparison->patterns, comparison->nr_patterns) = text;
}

static void change_sides(const struct command_option *option, const char *name, const char *text)
{
	struct settings *settings = option->to;

	if (settings->side++ == SIDE_B)
		errx(EXIT_USAGE, "there are only two sides: give --vs once");
}

static void parse(struct settings *settings, int argc, char **argv)
{
	struct comparison *comparison = &settings->comparison;
	const struct command_option options[] = {
		OPT_OPERAND(add_input, settings),
		OPT_PROSE("Usage: pmupipe diff [OPTIONS] A B\n"
			  "       pmupipe diff [OPTIONS] A... --vs B...\n"
			  "Compares the totals, spans and operators of capture B with those\n"
			  "of the baseline A.\n"),
		OPT_CALLBACK(0, "fail-above", "NAME=N%", add_limit, &settings->gate,
			     "fail if an event, time or cpu_time grew by more, in\n"
			     "the totals or per run of a span; repeatable"),
		OPT_CALLBACK(0, "vs", NULL, change_sides, settings,
			     "separates several captures of A from those of B"),
		OPT_CALLBACK(0, "span", "NAME", add_pattern, comparison,
			     "only these spans, and no totals: a name or a pattern\n"
			     "like 'conv*'; repeatable"),
		OPT_GROUPING(&comparison->grouping),
		OPT_SKIP(&comparison->skip),
		OPT_FLAG(0, "no-spans", &comparison->no_spans, "only the totals"),
		OPT_FLAG(0, "all", &settings->all,
			 "print every span, not only the longest and the failed"),
		OPT_FLAG(0, "json", &settings->json, "for scripts"),
		OPT_PROSE("\nExit status: 0 passed, 1 error, 2 wrong command line, 3 regression, 4 refused\n"
			  "because a run failed, counts are partial, a span's cost went elsewhere or the\n"
			  "captures are not alike."),
		{},
	};

	for (char **rest = parse_options(argc, argv, options, false); *rest; rest++)
		add_input(options, NULL, *rest);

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
