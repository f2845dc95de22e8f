/* SPDX-License-Identifier: MIT */
/* What to use in place of perf's commands and options that we do not have. */
#ifndef COMMANDS_PERF_HABITS_H
#define COMMANDS_PERF_HABITS_H

/* NULL unless it is one of perf's. An option may have "=VALUE" after it. */
const char *advice_for_perf_option(const char *command, const char *option);
const char *advice_for_perf_command(const char *command);

#endif
