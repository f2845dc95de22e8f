// SPDX-License-Identifier: MIT
/*
 * A run's cost divides into each span's self cost and what lies outside all spans. A cost that
 * leaves one of these places was either saved, or shows as growth in the others.
 */
#include "base/clock.h"
#include "codec/events.h"
#include "util/text.h"
#include "util/map.h"
#include "vanished.h"

/* How much of a place's own cost is taken for noise, unless the limit is tighter. */
#define TIME_NOISE		0.1
#define INSTRUCTION_NOISE	0.001
/* Outside all spans, a process also starts and ends. */
#define STARTUP_NOISE_NS	(5 * NS_PER_MS)
/* So that rounding does not fail a change of just the limit. */
#define ROUNDING		1.000000001

/* All costs are those of one capture. */
struct ledger {
	const struct comparison *comparison;
	size_t measure;
	double limit;		/* a share */
	double pace;		/* how much of A's work B got through */

	double lost;		/* the self cost of the runs that vanished */
	double stake;		/* the same with nested spans, which their limit was a share of */
	const struct subject *vanished;	/* the costliest */
	double added;		/* the self cost of new spans */
	double carved;		/* the part of it that the places around them have lost */
	const struct subject *heir;	/* the costliest */
	const struct subject *uncounted;	/* a span of one side, with no exact figure */
	size_t nr_gone, nr_new;
};

static double per_capture(const struct ledger *ledger, enum side side, double sum)
{
	return sum / (double)ledger->comparison->nr_captures[side] /
	       (side == SIDE_B ? ledger->pace : 1);
}

static double runs_of(const struct ledger *ledger, const struct subject *span, enum side side)
{
	return per_capture(ledger, side, (double)span->nr_runs[side]);
}

static double self_of(const struct ledger *ledger, const struct subject *span, enum side side)
{
	return per_capture(ledger, side, span->amounts[side][ledger->measure].self);
}

static double total_of(const struct ledger *ledger, const struct subject *span, enum side side)
{
	return per_capture(ledger, side, span->amounts[side][ledger->measure].sum);
}

static bool is_exact(const struct subject *subject, size_t measure)
{
	for (int side = 0; side < NR_SIDES; side++) {
		const struct amount *amount = &subject->amounts[side][measure];

		if (amount->nr_runs != subject->nr_runs[side] || amount->quality != QUALITY_EXACT)
			return false;
	}
	return true;
}

static bool is_gone(const struct subject *span)
{
	return span->is_wanted && span->nr_runs[SIDE_A] && !span->nr_runs[SIDE_B];
}

static bool is_new(const struct subject *span)
{
	return !span->nr_runs[SIDE_A] && span->nr_runs[SIDE_B];
}

/* Of @span, or if NULL of what is outside all spans. Threads can make that negative. */
static double place_cost(const struct ledger *ledger, const struct subject *span, enum side side)
{
	const struct comparison *comparison = ledger->comparison;
	double cost;

	if (span)
		return self_of(ledger, span, side);
	if (!is_exact(&comparison->whole, ledger->measure))
		return 0;
	cost = total_of(ledger, &comparison->whole, side);
	for (size_t i = 0; i < comparison->nr_all_spans; i++)
		cost -= self_of(ledger, comparison->spans[i], side);
	return cost;
}

/* 0 for a change that noise could explain. */
static double significant(const struct ledger *ledger, const struct subject *place, double before,
			  double after)
{
	const struct measure *measure = &ledger->comparison->measures[ledger->measure];
	bool is_steady = ledger->measure != MEASURE_TIME && measure->code == PMUPIPE_INST_RETIRED;
	double share = fmin(ledger->limit, is_steady ? INSTRUCTION_NOISE : TIME_NOISE);
	double noise = share * fabs(before);

	if (!place && ledger->measure == MEASURE_TIME)
		noise += STARTUP_NOISE_NS;
	return fabs(after - before) > noise ? after - before : 0;
}

static double growth_of(const struct ledger *ledger, const struct subject *place)
{
	return fmax(significant(ledger, place, place_cost(ledger, place, SIDE_A),
				place_cost(ledger, place, SIDE_B)), 0);
}

/* A place cannot give up more than it had. */
static double shrinkage_of(const struct ledger *ledger, const struct subject *place)
{
	return fmax(-significant(ledger, place, fmax(place_cost(ledger, place, SIDE_A), 0),
				 fmax(place_cost(ledger, place, SIDE_B), 0)), 0);
}

/* In a benchmark of fixed length, a slowdown shows as fewer runs of all that remains. */
static double find_pace(const struct ledger *ledger)
{
	const struct comparison *comparison = ledger->comparison;
	bool any_gone = false;
	double pace = 0;

	for (size_t i = 0; i < comparison->nr_all_spans; i++) {
		const struct subject *span = comparison->spans[i];

		any_gone |= is_gone(span);
		if (subject_is_on_both_sides(span))
			pace = fmax(pace, runs_of(ledger, span, SIDE_B) /
					  runs_of(ledger, span, SIDE_A));
	}
	return any_gone && pace ? fmin(pace, 1) : 1;
}

/* A span that keeps a few of its runs hides as much as one that keeps none. */
static void enter_loss(struct ledger *ledger, const struct subject *span)
{
	double share = 1 - runs_of(ledger, span, SIDE_B) / runs_of(ledger, span, SIDE_A);

	if (share <= 0.5)
		return;
	ledger->lost += share * self_of(ledger, span, SIDE_A);
	if (!ledger->vanished || share * total_of(ledger, span, SIDE_A) > ledger->stake) {
		ledger->vanished = span;
		ledger->stake = share * total_of(ledger, span, SIDE_A);
	}
}

static void enter_gain(struct ledger *ledger, const struct subject *span)
{
	ledger->added += self_of(ledger, span, SIDE_B);
	if (!ledger->heir || self_of(ledger, span, SIDE_B) > self_of(ledger, ledger->heir, SIDE_B))
		ledger->heir = span;
}

/* A new span may only have put a name to work that was there before. */
static double find_carved(const struct ledger *ledger)
{
	const struct comparison *comparison = ledger->comparison;
	struct map seen = {};
	double carved = 0;

	for (size_t i = 0; i < comparison->nr_nestings; i++) {
		const struct subject *place = comparison->nestings[i].parent;

		if (!is_new(comparison->nestings[i].child) || (place && is_new(place)) ||
		    map_find(&seen, (uintptr_t)place))
			continue;
		map_get(&seen, (uintptr_t)place, sizeof(uint64_t));
		carved += shrinkage_of(ledger, place);
	}
	map_free(&seen);
	return fmin(carved, ledger->added);
}

static struct ledger make_ledger(const struct comparison *comparison, size_t measure, double limit)
{
	struct ledger ledger = { comparison, measure, limit, .pace = 1 };

	ledger.pace = find_pace(&ledger);
	for (size_t i = 0; i < comparison->nr_all_spans; i++) {
		const struct subject *span = comparison->spans[i];

		if (span->is_wanted && span->nr_runs[SIDE_A])
			enter_loss(&ledger, span);
		if (is_new(span))
			enter_gain(&ledger, span);
		ledger.nr_gone += is_gone(span);
		ledger.nr_new += is_new(span);
		if ((is_gone(span) || is_new(span)) && !is_exact(span, measure))
			ledger.uncounted = span;
	}
	ledger.stake = fmax(ledger.stake, ledger.lost);
	ledger.carved = find_carved(&ledger);
	return ledger;
}

static bool is_renamed(const struct ledger *ledger)
{
	return ledger->heir && ledger->added - ledger->carved >= ledger->lost / 2;
}

static struct short_text as_cost(const struct ledger *ledger, double cost)
{
	return (ledger->measure == MEASURE_TIME ? as_duration : as_count)(rounded_count(cost));
}

static char *check_sums(const struct ledger *ledger)
{
	const struct comparison *comparison = ledger->comparison;
	double most = ledger->added - ledger->carved, taken = most;
	const struct subject *place = ledger->heir;

	/* Where new spans account for the loss, the other spans answer to their own limits. */
	for (size_t i = 0; i <= comparison->nr_all_spans && !is_renamed(ledger); i++) {
		const struct subject *span = i ? comparison->spans[i - 1] : NULL;
		double growth = !span || span->nr_runs[SIDE_A] ? growth_of(ledger, span) : 0;

		taken += growth;
		if (growth > most) {
			most = growth;
			place = span;
		}
	}
	if (taken <= (ledger->lost + ledger->limit * ledger->stake) * ROUNDING)
		return NULL;
	return format("The span %s vanished%s, and its %s went elsewhere: A had %s in what vanished, and B has %s in its place, most of it %s%s.",
		      ledger->vanished->name,
		      ledger->vanished->nr_runs[SIDE_B] ? " from most runs" : "",
		      comparison->measures[ledger->measure].name,
		      as_cost(ledger, ledger->lost).text, as_cost(ledger, taken).text,
		      place ? "in the span " : "outside any span", place ? place->name : "");
}

struct candidate {
	double per_run;
	const struct subject *span;
};

static int compare_candidates(const void *a, const void *b)
{
	const struct candidate *left = a, *right = b;

	return (left->per_run > right->per_run) - (left->per_run < right->per_run);
}

/* The spans that only @side has, the cheapest first. Free it with free(). */
static struct candidate *rank(const struct ledger *ledger, enum side side)
{
	struct candidate *all = zeroed(ledger->nr_gone, sizeof(*all));
	size_t nr = 0;

	for (size_t i = 0; i < ledger->comparison->nr_all_spans; i++) {
		const struct subject *span = ledger->comparison->spans[i];
		double cost = total_of(ledger, span, side) - (side == SIDE_B ? ledger->carved : 0);

		if (side == SIDE_A ? is_gone(span) : is_new(span))
			all[nr++] = (struct candidate) { cost / runs_of(ledger, span, side), span };
	}
	sort(all, nr, compare_candidates);
	return all;
}

/* As many came as went. If any pairing keeps each run within the limit, that by rank does. */
static char *check_pairs(const struct ledger *ledger)
{
	struct candidate *gone = rank(ledger, SIDE_A), *new = rank(ledger, SIDE_B);
	char *text = NULL;

	for (size_t i = 0; !text && i < ledger->nr_gone; i++)
		if (new[i].per_run > gone[i].per_run * (1 + ledger->limit) * ROUNDING)
			text = format("The span %s vanished, and its %s went elsewhere: it had %s per run, and the new span %s has %s.",
				      gone[i].span->name,
				      ledger->comparison->measures[ledger->measure].name,
				      as_cost(ledger, gone[i].per_run).text, new[i].span->name,
				      as_cost(ledger, new[i].per_run).text);
	free(gone);
	free(new);
	return text;
}

/* Events are counted only within spans here, so only time can show work that has left them. */
static char *check_uncounted_outside(const struct ledger *ledger)
{
	const struct comparison *comparison = ledger->comparison;
	struct ledger time = make_ledger(comparison, MEASURE_TIME, TIME_NOISE);

	if (!time.vanished || growth_of(&time, NULL) <= time.lost / 2)
		return NULL;
	return format("The span %s vanished, and its time went outside any span, where %s is not counted.",
		      ledger->vanished->name, comparison->measures[ledger->measure].name);
}

char *vanished_check(const struct comparison *comparison, size_t measure)
{
	struct ledger ledger = make_ledger(comparison, measure,
					   comparison->measures[measure].limit_percent / 100);
	char *text;

	if (!ledger.vanished)
		return NULL;
	if (ledger.uncounted)
		return format("The span %s vanished, and where its %s went is not known, since the span %s has no exact count.",
			      ledger.vanished->name, comparison->measures[measure].name,
			      ledger.uncounted->name);
	text = check_sums(&ledger);
	if (!text && is_renamed(&ledger) && ledger.nr_gone == ledger.nr_new)
		text = check_pairs(&ledger);
	if (!text && !is_renamed(&ledger) && !is_exact(&comparison->whole, measure))
		text = check_uncounted_outside(&ledger);
	return text;
}

bool vanished_have_heirs(const struct comparison *comparison, size_t measure)
{
	struct ledger ledger = make_ledger(comparison, measure, 0);

	return ledger.lost && ledger.added && !ledger.uncounted;
}
