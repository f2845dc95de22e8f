/* SPDX-License-Identifier: MIT */
/* A command's options, as one table from which both their parsing and --help follow. */
#ifndef COMMANDS_OPTIONS_H
#define COMMANDS_OPTIONS_H

#include <stdbool.h>

#include "util/notes.h"
#include "util/parse.h"

/* A table ends with an empty one. */
struct command_option {
	char letter;		/* or 0 */
	const char *word;
	const char *value;	/* its name in the help, or NULL if it takes none */
	const char *help;	/* NULL hides it */
	void (*take)(const struct command_option *option, const char *name, const char *text);
	void *to;
	uint64_t (*parse)(const char *name, const char *text);
};

typedef void option_fn(const struct command_option *option, const char *name, const char *text);
option_fn option_set_flag, option_set_text, option_extend_list, option_set_count, option_set_u64;

/* The conditional has the compiler check the type of the pointer. */
#define OPT_TYPED(letter, word, value, help, take, type, to, ...) \
	{ letter, word, value, help, take, 1 ? (to) : (type *)NULL, __VA_ARGS__ }
#define OPT_FLAG(l, w, to, h)		OPT_TYPED(l, w, NULL, h, option_set_flag, bool, to)
#define OPT_TEXT(l, w, v, to, h)	OPT_TYPED(l, w, v, h, option_set_text, const char *, to)
#define OPT_LIST(l, w, v, to, h)	OPT_TYPED(l, w, v, h, option_extend_list, char *, to)
#define OPT_COUNT(l, w, v, to, h)	OPT_TYPED(l, w, v, h, option_set_count, unsigned int, to)
#define OPT_U64(l, w, v, parse, to, h)	OPT_TYPED(l, w, v, h, option_set_u64, uint64_t, to, parse)
#define OPT_CALLBACK(l, w, v, take, to, h)	{ l, w, v, h, take, to }
/* Lines of the help, before, between or after the options. */
#define OPT_PROSE(text)			{ .help = (text) }
/* As the first of a table: takes each operand in its place among the options. */
#define OPT_OPERAND(take, to)		{ OPERAND, NULL, NULL, NULL, take, to }
#define OPERAND				1

/*
 * Returns the operands, which end with NULL. With @takes_command, the first one ends the options.
 * --help and any mistake end the program.
 */
char **parse_options(int argc, char **argv, const struct command_option *options,
		     bool takes_command);
/* The one operand of a command that reads a capture. */
const char *capture_operand(const char *command, char **operands);

#endif
