/* SPDX-License-Identifier: MIT */
/* Arithmetic on event counts: numbers, names, + - * / and brackets. */
#ifndef MODEL_METRICS_FORMULA_H
#define MODEL_METRICS_FORMULA_H

#include "catalog.h"

#define MAX_FORMULA_STEPS	128
#define MAX_FORMULA_INPUTS	16

struct formula_step {
	double number;
	unsigned int input;
	char operation;		/* one of "+-*" and '/', 'n' for the number or 'i' for the input */
};

/* In postfix order. One without steps has no value. */
struct formula {
	unsigned int nr_steps;
	unsigned int nr_inputs;
	struct formula_step steps[MAX_FORMULA_STEPS];
	struct catalog_event inputs[MAX_FORMULA_INPUTS];
};

/* False, and no steps, if @text is malformed or names an event that @catalog lacks. */
bool formula_parse(struct formula *formula, const char *text, const struct catalog *catalog);
bool formulas_agree(const struct formula *left, const struct formula *right);
/* NaN if it divides by zero anywhere. */
double formula_value(const struct formula *formula, const double *inputs);

#endif
