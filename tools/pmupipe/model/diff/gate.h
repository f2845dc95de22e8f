/* SPDX-License-Identifier: MIT */
/* The limits of --fail-above, and whether a comparison stays within them. */
#ifndef MODEL_DIFF_GATE_H
#define MODEL_DIFF_GATE_H

#include "change.h"

struct limit {
	char *name;
	double percent;
};

/* Why the sides cannot be held against each other. */
struct problem {
	const char *cause;
	char *text;
};

/* Starts as all zero. */
struct gate {
	struct limit *limits;
	size_t nr_limits;
	struct problem *problems;
	size_t nr_problems;
	bool distrusts_all;
	size_t nr_compared;
	size_t nr_regressions;
	enum verdict verdict;	/* VERDICT_NONE without limits */
};

/* Takes "NAME=2%". These two end the program if a limit is wrong. */
void gate_add_limit(struct gate *gate, const char *text);
/* Gives each limit to the measures that it names. */
void gate_bind(struct gate *gate, struct comparison *comparison);
/* Once the comparison has been read. */
void gate_judge(struct gate *gate, const struct comparison *comparison);
void gate_free(struct gate *gate);

/* Takes over @text. */
void gate_add_problem(struct gate *gate, const char *cause, char *text);
/* Those of whole captures, whatever the limits are. */
void gate_check_inputs(struct gate *gate, const struct comparison *comparison);

/* A problem with the captures puts every figure in doubt, those that look sound too. */
static inline enum verdict gate_verdict_of(const struct gate *gate, struct change change)
{
	return change.verdict && gate->distrusts_all ? VERDICT_REFUSED : change.verdict;
}

#endif
