/* SPDX-License-Identifier: MIT */
/* One measure of one subject, from A to B. */
#ifndef MODEL_DIFF_CHANGE_H
#define MODEL_DIFF_CHANGE_H

#include "comparison.h"

/* From best to worst. */
enum verdict { VERDICT_NONE, VERDICT_PASS, VERDICT_REGRESSION, VERDICT_REFUSED };

struct value {
	enum quality quality;
	double mean;			/* of one run */
	const struct spread *spread;	/* NULL for one run, or if it is not known */
};

struct change {
	struct value values[NR_SIDES];
	enum quality quality;		/* the worse of the two */
	double percent;			/* NaN if it is not known; infinite from zero */
	bool within_noise;		/* under two standard errors */
	enum verdict verdict;
};

struct change change_of(const struct comparison *comparison, const struct subject *subject,
			size_t measure);

#endif
