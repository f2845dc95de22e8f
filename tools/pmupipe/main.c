// SPDX-License-Identifier: MIT
#include <locale.h>
#include <pmupipe.h>
#include <string.h>

#include "base/array.h"
#include "commands/commands.h"
#include "commands/perf_habits.h"
#include "util/parse.h"

static const struct {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "doctor", cmd_doctor, "check this machine, and give the fix for each problem" },
	{ "list", cmd_list, "show this machine's PMUs and their events" },
	{ "record", cmd_record, "sample the counters into a capture file" },
	{ "stat", cmd_stat, "print the totals of a command, with no file" },
	{ "top", cmd_top, "watch cores, threads and metrics live" },
	{ "monitor", cmd_monitor, "keep a file of counters up to date, for Prometheus" },
	{ "report", cmd_report, "summarise a capture, as tables, JSON or a page" },
	{ "diff", cmd_diff, "compare two captures, and fail on a regression" },
	{ "dump", cmd_dump, "print a capture's packets" },
	{ "export", cmd_export, "convert a capture to CSV, a trace or a pipe protocol stream" },
	{ "bridge", cmd_bridge, "offer the counters to gatord, for Streamline" },
};

static void print_usage(FILE *out)
{
	fputs("Usage: pmupipe COMMAND [OPTIONS]\n\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-8s %s\n", commands[i].name, commands[i].summary);
	fputs("\n'pmupipe COMMAND --help' shows a command's options.\n", out);
}

static int run(int argc, char **argv)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(argv[0], commands[i].name))
			return commands[i].run(argc, argv);

	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "version"))
		printf("pmupipe %s\n", pmupipe_version());
	else if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help"))
		print_usage(stdout);
	else if (advice_for_perf_command(argv[0]))
		errx(EXIT_USAGE, "%s is a command of perf's: %s", argv[0],
		     advice_for_perf_command(argv[0]));
	else
		errx(EXIT_USAGE, "unknown command '%s': see 'pmupipe --help'", argv[0]);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	int status;

	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	/* For the widths of names, which are UTF-8 whatever the user's locale. */
	setlocale(LC_CTYPE, "C.UTF-8");
	status = run(argc - 1, argv + 1);
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the result");
	return status;
}
