// SPDX-License-Identifier: MIT
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "options.h"
#include "perf_habits.h"
#include "util/memory.h"
#include "util/text.h"

#define MAX_OPTIONS	64
#define HELP_COLUMN	23
/* What getopt returns for the first option of a table, when it is spelt out. */
#define FIRST_WORD	256

#define for_each_option(one, all) \
	for (const struct command_option *(one) = (all); (one)->take || (one)->help; (one)++)

void option_set_flag(const struct command_option *option, const char *name, const char *text)
{
	*(bool *)option->to = true;
}

void option_set_text(const struct command_option *option, const char *name, const char *text)
{
	*(const char **)option->to = text;
}

void option_extend_list(const struct command_option *option, const char *name, const char *text)
{
	if (!*text)
		errx(EXIT_USAGE, "%s needs a name: 'pmupipe list' shows them", name);
	extend_list(option->to, text);
}

void option_set_count(const struct command_option *option, const char *name, const char *text)
{
	*(unsigned int *)option->to = parse_whole(name, text, 1);
}

void option_set_u64(const struct command_option *option, const char *name, const char *text)
{
	*(uint64_t *)option->to = option->parse(name, text);
}

static void print_help(const struct command_option *option)
{
	const char *line = option->help;
	int used = 0;

	if (option->word) {
		used = option->letter ? printf("  -%c, ", option->letter) : printf("  ");
		used += printf("--%s %s", option->word, option->value ?: "");
	}
	do {
		int length = (int)strcspn(line, "\n");

		printf("%*s%.*s\n", option->word ? MAX(HELP_COLUMN - used, 2) : 0, "", length,
		       line);
		line += length;
		used = 0;
	} while (*line++);
}

static void refuse(const char *command, const char *argument)
{
	char *name = optopt && strncmp(argument, "--", 2) != 0 ? format("-%c", optopt) :
								 format("%s", argument);
	const char *advice = advice_for_perf_option(command, name);

	if (advice)
		errx(EXIT_USAGE, "%s is an option of perf's: %s", name, advice);
	errx(EXIT_USAGE, "unknown option %s: see 'pmupipe %s --help'", name, command);
}

static void take(const struct command_option *options, int found, char **argv)
{
	if (found == ':')
		errx(EXIT_USAGE, "%s needs a value: see 'pmupipe %s --help'", argv[optind - 1],
		     argv[0]);
	if (found == '?')
		refuse(argv[0], argv[optind - 1]);
	for_each_option(option, options) {
		char *name = found < FIRST_WORD ? format("-%c", found) :
						  format("--%s", option->word ?: "");

		if (found == option->letter || found == FIRST_WORD + (option - options))
			option->take(option, name, optarg);
		else if (found == 'h' && option->help)
			print_help(option);
		free(name);
	}
	if (found == 'h')
		exit(EXIT_SUCCESS);
}

char **parse_options(int argc, char **argv, const struct command_option *options,
		     bool takes_command)
{
	struct option words[MAX_OPTIONS] = { { "help", no_argument, NULL, 'h' } }, *word = words;
	char *letters = format("%s:h", options->letter == OPERAND ? "-" : takes_command ? "+" : "");
	int found;

	for_each_option(option, options) {
		if (option->word)
			*++word = (struct option) {
				option->word, !!option->value, NULL,
				FIRST_WORD + (int)(option - options),
			};
		if (option->letter > OPERAND)
			extend_text(&letters, "%c%s", option->letter, option->value ? ":" : "");
	}
	while ((found = getopt_long(argc, argv, letters, words, NULL)) != -1)
		take(options, found, argv);
	free(letters);
	return argv + optind;
}

const char *capture_operand(const char *command, char **operands)
{
	if (operands[0] && operands[1])
		errx(EXIT_USAGE, "'%s' is one argument too many: %s reads one capture", operands[1],
		     command);
	return operands[0] ?: DEFAULT_CAPTURE;
}
