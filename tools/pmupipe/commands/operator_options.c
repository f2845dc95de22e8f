// SPDX-License-Identifier: MIT
#include <err.h>
#include <strings.h>

#include "model/operators.h"
#include "operator_options.h"

void option_set_grouping(const struct command_option *option, const char *name, const char *text)
{
	for (int grouping = 0; grouping < NR_GROUPINGS; grouping++) {
		if (!strcasecmp(text, operator_grouping_name(grouping))) {
			*(enum operator_grouping *)option->to = grouping;
			return;
		}
	}
	errx(EXIT_USAGE, "bad %s '%s': choose type, node, shape or name", name, text);
}

void option_set_skip(const struct command_option *option, const char *name, const char *text)
{
	*(unsigned int *)option->to = parse_whole(name, text, 0);
}
