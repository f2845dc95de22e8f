/* SPDX-License-Identifier: MIT */
/* The sections of the report for people. */
#ifndef OUTPUT_TEXT_REPORT_H
#define OUTPUT_TEXT_REPORT_H

#include "marks.h"
#include "output/output.h"

#define LABEL_WIDTH	10

void print_clients(const struct output *output);
void print_operators(const struct output *output);
void print_plots(const struct output *output);
void print_cpus(const struct output *output);
void print_threads(const struct output *output);
void print_states(const struct output *output);
void print_cgroups(const struct output *output);
void print_functions(const struct output *output);
void print_counters(const struct output *output);
void print_spans(const struct output *output);
void print_values(const struct output *output);
void print_unfinished(const struct output *output);
void print_metrics(const struct output *output);
void print_callers(const struct output *output);

/* Returns its lines. Unless it @is_whole, they are bounded. */
size_t print_head(const struct output *output, bool is_whole);
/* When, where and how. To be freed. */
char *describe_recording(const struct model *model);
/* Those of the clients that have values. */
size_t count_counters(const struct model *model);
void print_first_counters(const struct model *model, size_t most);

/* Cut to fit. */
__attribute__((format(printf, 2, 3))) void print_line(const char *label, const char *pattern, ...);

static inline struct span_tree *shown_spans(const struct output *output)
{
	return output->flat ? &output->model->flat_spans : &output->model->spans;
}

#endif
