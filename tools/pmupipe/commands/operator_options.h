/* SPDX-License-Identifier: MIT */
/* The options for operators that "report" and "diff" share. */
#ifndef COMMANDS_OPERATOR_OPTIONS_H
#define COMMANDS_OPERATOR_OPTIONS_H

#include "options.h"

option_fn option_set_grouping, option_set_skip;

#define OPT_GROUPING(grouping) \
	OPT_CALLBACK(0, "by", "WHAT", option_set_grouping, grouping, \
		     "add up operators by type, node, shape, or name\n" \
		     "without its layer's number (type)")
#define OPT_SKIP(skip) \
	OPT_CALLBACK(0, "skip", "N", option_set_skip, skip, \
		     "leave out the first N runs of spans, as warm-up")

#endif
