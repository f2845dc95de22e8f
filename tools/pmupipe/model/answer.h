/* SPDX-License-Identifier: MIT */
/* What a person would say of a capture, in a few sentences: the same for the text and the page. */
#ifndef MODEL_ANSWER_H
#define MODEL_ANSWER_H

#include "rows.h"

/* What is not known is NULL. Names in them may be any bytes. */
struct answer {
	char *ran;
	char *time_in_spans;	/* or in operators */
	char *time_in_code;	/* functions, or else threads */
	char *bound;
	char *next_reason;
	char *next_command;
};

/* @path is the capture's. The command is kept within @width, if that can be done. */
void answer_make(struct answer *answer, const struct model *model, const char *path, size_t width);
void answer_free(struct answer *answer);

/* Its parts, and what they share. The first two allocate. */
char *answer_bound(const struct model *model);
/* As a shell would take it. NULL if the capture has none. */
char *answer_command_line(const struct description *description);
/* Of the threads that a report is about, or else of all CPUs. */
struct row answer_row(const struct model *model);
/* The largest part of the top-down tree that has a level below it, or NULL. */
const struct metric *largest_topdown_part(const struct model *model, struct row row,
					  struct metric_value *value);

#endif
