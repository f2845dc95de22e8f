/* SPDX-License-Identifier: MIT */
/* Numbers for people, and names from other programs as nothing but text. */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* By value, so that it lasts to the end of the statement: printf("%s", as_count(n).text). */
struct short_text {
	char text[32];
};

struct short_text as_count(uint64_t count);	/* 1,234,567 */
struct short_text as_rounded(double value);	/* 1.23M */
struct short_text as_duration(uint64_t ns);	/* 1.5 ms */
struct short_text as_moment(uint64_t ns);	/* 12.001500s: as --time takes it */
struct short_text as_size(uint64_t bytes);	/* 1.2 MiB */

/* These return a copy, in which what does not belong is spelt like \x1b. */
char *as_ascii(const char *bytes);
char *valid_utf8(const char *bytes);
char *for_terminal(const char *bytes);

/* In a terminal's columns. */
size_t text_width(const char *utf8);
/* Shortens @utf8 in place, to end in "...", if it is wider than that. Returns it. */
char *cut_to_width(char *utf8, size_t width);
/* Adds to an allocated list like "a,b", which starts as NULL. */
void extend_list(char **list, const char *more);
/* A name may have brackets in it, so it also matches itself. */
bool name_matches(const char *pattern, const char *name);

#endif
