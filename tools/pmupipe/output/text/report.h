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
void print_findings(const struct output *output);

/* A line of the summary, cut to fit. */
__attribute__((format(printf, 2, 3))) void print_line(const char *label, const char *pattern, ...);

/* A runtime's operators are the answer, so the machine's tables wait to be asked for. */
static inline bool is_brief(const struct output *output)
{
	const struct model *model = output->model;

	return model->operators.has_types && !output->all && !model->filter->function &&
	       !model->filter->thread && !model->filter->cpu_list;
}

static inline struct span_tree *shown_spans(const struct output *output)
{
	return output->flat ? &output->model->flat_spans : &output->model->spans;
}

#endif
