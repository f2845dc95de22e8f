// SPDX-License-Identifier: MIT
#include "change.h"
#include "codec/events.h"

/* So that rounding does not fail a change of just the limit. */
#define SLACK_PERCENT	0.00000000001

static struct value value_of(const struct subject *subject, enum side side, size_t measure)
{
	const struct amount *amount = &subject->amounts[side][measure];
	uint64_t nr_runs = subject->nr_runs[side];
	struct value value = { QUALITY_NOT_COUNTED, NAN };

	if (!amount->nr_runs)
		return value;
	value.quality = amount->nr_runs == nr_runs ? amount->quality : QUALITY_PARTIAL;
	value.mean = amount->sum / (double)nr_runs;
	if (value.quality != QUALITY_PARTIAL && nr_runs > 1 && amount->spread.nr == nr_runs)
		value.spread = &amount->spread;
	return value;
}

static double standard_error(const struct spread *spread)
{
	return spread_stddev(spread) / sqrt((double)spread->nr);
}

/* Of an empty span's count, only a fraction of the library's is left, and any percent of that. */
static bool is_negligible(const struct comparison *comparison, size_t measure, double growth)
{
	return measure >= FIRST_EVENT_MEASURE &&
	       comparison->measures[measure].code == PMUPIPE_INST_RETIRED && growth < 0.5;
}

struct change change_of(const struct comparison *comparison, const struct subject *subject,
			size_t measure)
{
	struct value a = value_of(subject, SIDE_A, measure), b = value_of(subject, SIDE_B, measure);
	struct change change = { { a, b }, MAX(a.quality, b.quality), NAN };
	double limit = comparison->measures[measure].limit_percent;

	if (change.quality <= QUALITY_ESTIMATED)
		change.percent = a.mean == b.mean ? 0 : 100 * (b.mean - a.mean) / a.mean;
	if (a.spread && b.spread)
		change.within_noise = fabs(b.mean - a.mean) <
				      2 * hypot(standard_error(a.spread), standard_error(b.spread));

	if (isnan(limit) || !subject_is_on_both_sides(subject) ||
	    !subject_has_measure(subject, measure))
		change.verdict = VERDICT_NONE;
	else if (change.quality != QUALITY_EXACT)
		change.verdict = VERDICT_REFUSED;
	else if (is_negligible(comparison, measure, b.mean - a.mean))
		change.verdict = VERDICT_PASS;
	else
		change.verdict = change.percent > limit + SLACK_PERCENT ? VERDICT_REGRESSION :
									  VERDICT_PASS;
	return change;
}
