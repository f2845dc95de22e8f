/* SPDX-License-Identifier: MIT */
/* The file that a user names for a result. Whatever goes wrong ends the program. */
#ifndef COMMANDS_DESTINATION_H
#define COMMANDS_DESTINATION_H

#include <stdio.h>

/* Refuses a capture. For asking before long work; opening asks too. */
void destination_check(const char *path);
/* "-" is standard output. @option is the one that named @path. */
FILE *destination_open(const char *path, const char *option);
void destination_close(FILE *out, const char *path, const char *option);

#endif
