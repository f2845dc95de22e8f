// SPDX-License-Identifier: MIT
#include "closeups.h"

/* What is shown on either side: so many times its length, or at least so many samples. */
#define MARGIN_LENGTHS	4
#define MARGIN_PERIODS	10

struct closeup closeup_of(const struct model *model, const struct finding *finding)
{
	uint64_t margin_ns = MAX(MARGIN_LENGTHS * finding->length_ns,
				 MARGIN_PERIODS * model->cpus.max_period_ns);

	return (struct closeup) {
		finding->start_ns - MIN(margin_ns, finding->start_ns),
		finding->start_ns + finding->length_ns + margin_ns,
	};
}

static int compare_lengths(const void *a, const void *b)
{
	const struct closeup *left = a, *right = b;
	uint64_t left_ns = left->end_ns - left->start_ns;
	uint64_t right_ns = right->end_ns - right->start_ns;

	return compare_u64(&left_ns, &right_ns);
}

void closeups_init(struct closeups *closeups, const struct model *model)
{
	closeups->nr = 0;
	for (size_t i = 0; i < model->findings.nr && closeups->nr < MAX_CLOSEUPS; i++)
		if (model->findings.all[i].kind != FINDING_QUALITY)
			closeups->all[closeups->nr++] =
				closeup_of(model, &model->findings.all[i]);
	sort(closeups->all, closeups->nr, compare_lengths);
}
