// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formula.h"
#include "util/memory.h"

struct parser {
	struct formula *formula;
	const struct catalog *catalog;
	const char *at;
	unsigned int depth;
};

static char next_symbol(struct parser *parser)
{
	parser->at += strspn(parser->at, " \t\n");
	return *parser->at;
}

static bool emit(struct parser *parser, struct formula_step step)
{
	struct formula *formula = parser->formula;

	if (formula->nr_steps == MAX_FORMULA_STEPS)
		return false;
	formula->steps[formula->nr_steps++] = step;
	return true;
}

static bool parse_input(struct parser *parser)
{
	struct formula *formula = parser->formula;
	size_t length = strspn(parser->at, NAME_LETTERS);
	char *name = checked(strndup(parser->at, length));
	struct catalog_event event = catalog_event(parser->catalog, name);
	unsigned int i = 0;

	free(name);
	parser->at += length;
	while (i < formula->nr_inputs && formula->inputs[i].code != event.code)
		i++;
	if (!event.name || i == MAX_FORMULA_INPUTS)
		return false;
	if (i == formula->nr_inputs)
		formula->inputs[formula->nr_inputs++] = event;
	return emit(parser, (struct formula_step) { .operation = 'i', .input = i });
}

static bool parse_chain(struct parser *parser, const char *operations);

static bool parse_operand(struct parser *parser)
{
	char symbol = next_symbol(parser), *end;
	double number;

	if (++parser->depth > MAX_FORMULA_STEPS)
		return false;
	if (symbol == '-') {
		parser->at++;
		return emit(parser, (struct formula_step) { .operation = 'n' }) &&
		       parse_operand(parser) &&
		       emit(parser, (struct formula_step) { .operation = '-' });
	}
	if (symbol == '(') {
		parser->at++;
		return parse_chain(parser, "+-") && next_symbol(parser) == ')' && *parser->at++;
	}
	if (!isdigit((unsigned char)symbol) && symbol != '.')
		return parse_input(parser);
	number = strtod(parser->at, &end);
	parser->at = end;
	return emit(parser, (struct formula_step) { number, .operation = 'n' });
}

static bool parse_link(struct parser *parser, const char *operations)
{
	return *operations == '+' ? parse_chain(parser, "*/") : parse_operand(parser);
}

static bool parse_chain(struct parser *parser, const char *operations)
{
	bool sound = parse_link(parser, operations);

	while (sound && next_symbol(parser) && strchr(operations, *parser->at)) {
		struct formula_step step = { .operation = *parser->at++ };

		sound = parse_link(parser, operations) && emit(parser, step);
	}
	return sound;
}

bool formula_parse(struct formula *formula, const char *text, const struct catalog *catalog)
{
	struct parser parser = { formula, catalog, text };

	*formula = (struct formula) {};
	if (!parse_chain(&parser, "+-") || next_symbol(&parser) || !formula->nr_inputs)
		*formula = (struct formula) {};
	return formula->nr_steps;
}

bool formulas_agree(const struct formula *left, const struct formula *right)
{
	bool agree = left->nr_steps == right->nr_steps;

	for (unsigned int i = 0; agree && i < left->nr_steps; i++) {
		const struct formula_step *one = &left->steps[i], *other = &right->steps[i];

		agree = one->operation == other->operation && one->number == other->number &&
			left->inputs[one->input].code == right->inputs[other->input].code;
	}
	return agree;
}

static double operate(char operation, double left, double right)
{
	switch (operation) {
	case '+':
		return left + right;
	case '-':
		return left - right;
	case '*':
		return left * right;
	default:
		return right ? left / right : NAN;
	}
}

double formula_value(const struct formula *formula, const double *inputs)
{
	double stack[MAX_FORMULA_STEPS] = { NAN };
	size_t depth = 0;

	for (unsigned int i = 0; i < formula->nr_steps; i++) {
		const struct formula_step *step = &formula->steps[i];

		if (step->operation == 'n' || step->operation == 'i') {
			stack[depth++] = step->operation == 'n' ? step->number :
								  inputs[step->input];
		} else if (depth > 1) {
			depth--;
			stack[depth - 1] = operate(step->operation, stack[depth - 1], stack[depth]);
		}
	}
	return isfinite(stack[0]) ? stack[0] : NAN;
}
