/* SPDX-License-Identifier: MIT */
/* What standard output may be given beyond plain text, and paragraphs that fit it. */
#ifndef UTIL_TERMINAL_H
#define UTIL_TERMINAL_H

#include <stdbool.h>
#include <stddef.h>

#define MIN_TERMINAL_WIDTH	40
#define MAX_TERMINAL_WIDTH	500

enum style { STYLE_NONE, STYLE_BOLD, STYLE_ALERT, STYLE_END };

/* Its escape code, or "" for a pipe, a dumb terminal or NO_COLOR. */
const char *style(enum style which);
bool terminal_has_utf8(void);
/* $COLUMNS, or else the terminal's, or else 80. */
size_t terminal_width(void);
/* One column of a plot, for a @share of its height from 0 to 1. */
const char *plot_level(double share, bool utf8);
/* Prints @label, and the text from column @indent on, in as many lines as it takes. */
__attribute__((format(printf, 3, 4)))
void print_paragraph(const char *label, int indent, const char *pattern, ...);
/* The same, cut to end in "..." if it takes over @most lines. Returns how many it took. */
size_t print_within(const char *label, int indent, size_t most, const char *text);

#endif
