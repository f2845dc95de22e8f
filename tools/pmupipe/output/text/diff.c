// SPDX-License-Identifier: MIT
/* A comparison for people: a block for the totals and for each span, and then the verdict. */
#include "output/output.h"
#include "util/table.h"
#include "util/terminal.h"
#include "util/text.h"

#define MAX_SHOWN_FUNCTIONS	5
#define MAX_SHOWN_SPANS		20
#define MAX_LISTED_REGRESSIONS	10
#define LABEL_WIDTH		18
#define VALUE_WIDTH		14
#define MARGIN			9
/* After the label: each side's value and spread, the change, and the verdict. */
#define ROW_FORMAT		" %14s %6s %14s %6s %10s"

struct printer {
	const struct comparison *comparison;
	const struct gate *gate;
	bool has_quality[QUALITY_NOT_COUNTED + 1];
	bool has_noise;
};

static struct short_text as_mean(double mean)
{
	struct short_text text = as_count(rounded_count(mean));

	if (mean < 100 && mean != floor(mean))
		snprintf(text.text, sizeof(text.text), "%.2f", mean);
	else if (strlen(text.text) >= VALUE_WIDTH)
		text = as_rounded(mean);
	return text;
}

static struct short_text as_value(struct value value, size_t measure)
{
	static const char *const marks[] = { "", "~", ">" };
	struct short_text text = { "not counted" };

	if (value.quality != QUALITY_NOT_COUNTED)
		snprintf(text.text, sizeof(text.text), "%s%.20s", marks[value.quality],
			 (measure < FIRST_EVENT_MEASURE ? as_duration(rounded_count(value.mean)) :
							  as_mean(value.mean)).text);
	return text;
}

static struct short_text as_spread(const struct spread *spread)
{
	double percent = spread ? spread_percent(spread) : 0;
	struct short_text text = {};

	if (spread)
		snprintf(text.text, sizeof(text.text), "%.*f%%", percent < 99 ? 2 : 0, percent);
	return text;
}

static struct short_text as_change(struct change change)
{
	const char *mark = change.quality == QUALITY_ESTIMATED ? "~" : "";
	struct short_text text = {};

	if (isinf(change.percent))
		strcpy(text.text, "from 0");
	else if (change.percent >= 900)
		snprintf(text.text, sizeof(text.text), "%sx%.8s", mark,
			 as_rounded(change.percent / 100 + 1).text);
	else if (!isnan(change.percent))
		snprintf(text.text, sizeof(text.text), "%s%s%+.*f%%%s",
			 change.within_noise ? "(" : "", mark, fabs(change.percent) < 99 ? 2 : 0,
			 change.percent, change.within_noise ? ")" : "");
	return text;
}

/* A long name gets a line of its own: cut, it might look like another. */
static void print_label(const char *name)
{
	char *label = cut_to_width(for_terminal(name), terminal_width() - 2);
	int padding = LABEL_WIDTH - (int)text_width(label);

	if (padding < 0)
		printf("  %s\n%*s", label, LABEL_WIDTH + 2, "");
	else
		printf("  %s%*s", label, padding, "");
	free(label);
}

static void print_row(const char *label, char *cells, enum verdict verdict)
{
	static const char *const words[] = { "", "ok", "FAIL", "?" };
	bool is_alarming = verdict > VERDICT_PASS;
	size_t length = strlen(cells);

	while (!verdict && length && cells[length - 1] == ' ')
		length--;
	print_label(label);
	printf("%.*s%s%s%s%s\n", (int)length, cells, verdict ? " " : "",
	       style(is_alarming ? STYLE_ALERT : STYLE_NONE), words[verdict],
	       style(is_alarming ? STYLE_END : STYLE_NONE));
	free(cells);
}

static void print_measure(struct printer *printer, const struct subject *subject, size_t measure)
{
	struct change change = change_of(printer->comparison, subject, measure);
	struct short_text values[NR_SIDES] = {};

	for (int side = 0; side < NR_SIDES; side++) {
		if (subject->nr_runs[side])
			values[side] = as_value(change.values[side], measure);
		printer->has_quality[change.values[side].quality] = true;
	}
	printer->has_noise |= change.within_noise;
	print_row(printer->comparison->measures[measure].name,
		  format(ROW_FORMAT, values[SIDE_A].text,
			 as_spread(change.values[SIDE_A].spread).text, values[SIDE_B].text,
			 as_spread(change.values[SIDE_B].spread).text, as_change(change).text),
		  gate_verdict_of(printer->gate, change));
}

static void print_runs(const struct comparison *comparison, const struct subject *span)
{
	double a = (double)span->nr_runs[SIDE_A] / (double)comparison->nr_captures[SIDE_A];
	double b = (double)span->nr_runs[SIDE_B] / (double)comparison->nr_captures[SIDE_B];
	struct short_text change = {};

	if (!a || !b)
		snprintf(change.text, sizeof(change.text), "%s", a ? "gone" : "new");
	else if (a != b)
		change = as_change((struct change) { .percent = 100 * (b - a) / a });
	print_row("runs", format(ROW_FORMAT, as_mean(a).text, "", as_mean(b).text, "", change.text),
		  VERDICT_NONE);
}

static void print_subject(struct printer *printer, const struct subject *subject, char *title)
{
	char *safe = cut_to_width(for_terminal(title), terminal_width());

	printf("%s%s%s\n", style(STYLE_BOLD), safe, style(STYLE_END));
	if (subject->name)
		print_runs(printer->comparison, subject);
	for (size_t i = 0; i < printer->comparison->nr_measures; i++)
		if (subject_has_measure(subject, i))
			print_measure(printer, subject, i);
	free(safe);
	free(title);
}

static bool has_regressed(const struct printer *printer, const struct subject *span)
{
	for (size_t i = 0; i < printer->comparison->nr_measures; i++)
		if (gate_verdict_of(printer->gate, change_of(printer->comparison, span, i)) ==
		    VERDICT_REGRESSION)
			return true;
	return false;
}

static void print_subjects(struct printer *printer, bool all)
{
	const struct comparison *comparison = printer->comparison;
	const struct subject *totals = &comparison->totals;
	bool has_totals = totals->nr_runs[SIDE_A] || totals->nr_runs[SIDE_B];
	size_t nr_hidden = 0;

	if (!has_totals && !comparison->nr_spans) {
		puts("There are no totals and no spans to compare.");
		return;
	}
	printf("%*s" ROW_FORMAT "\n", LABEL_WIDTH + 2, "", "A", "stddev", "B", "stddev", "change");
	if (has_totals)
		print_subject(printer, totals,
			      format("Totals of %s", comparison->inputs->scope == SCOPE_CPUS ?
				     "whole CPUs" : "the program"));
	for (size_t i = 0; i < comparison->nr_spans; i++) {
		const struct subject *span = comparison->spans[i];

		if (all || i < MAX_SHOWN_SPANS || has_regressed(printer, span))
			print_subject(printer, span,
				      format("Per run of %s %s", subject_kind_name(span),
					     span->name));
		else
			nr_hidden++;
	}
	if (nr_hidden)
		printf("%zu shorter spans are left out: --all shows them.\n", nr_hidden);
	if (printer->has_quality[QUALITY_ESTIMATED])
		puts("~: an estimate.");
	if (printer->has_quality[QUALITY_PARTIAL])
		puts(">: counted for only a part of the time or of the runs.");
	if (printer->has_noise)
		puts("(N%): a change that the spread could explain.");
}

static struct short_text as_share(const struct comparison *comparison, double value)
{
	return comparison->function_measure == MEASURE_CPU_TIME ?
		       as_duration(rounded_count(value)) :
		       as_rounded(value);
}

static void print_changed_functions(const struct comparison *comparison, bool all)
{
	size_t measure = comparison->function_measure, nr = 0;
	struct table table = {};

	for (size_t i = 0; i < comparison->nr_functions && (all || nr < MAX_SHOWN_FUNCTIONS); i++) {
		const struct compared_function *one = comparison->functions[i];

		if (one->within_noise)
			continue;
		if (!nr++)
			table_columns(&table, "Function", "A", "B", "change", NULL);
		table_cell(&table, "%s", one->function->name);
		table_cell(&table, "~%s", as_share(comparison, one->self[measure][SIDE_A]).text);
		table_cell(&table, "~%s", as_share(comparison, one->self[measure][SIDE_B]).text);
		table_cell(&table, "%c%s", one->change < 0 ? '-' : '+',
			   as_share(comparison, fabs(one->change)).text);
	}
	if (!nr)
		return;
	putchar('\n');
	table_print(&table);
	print_paragraph("", 0, "~: a statistical share of %s. Smaller changes could be chance.",
			comparison->measures[measure].name);
}

static void print_side(const struct comparison *comparison, enum side side)
{
	const struct input *first = &comparison->inputs[side ? comparison->nr_captures[0] : 0];
	size_t nr = comparison->nr_captures[side];

	if (nr == 1)
		print_paragraph(side ? "B" : "A", 3, "%s", first->path);
	else
		print_paragraph(side ? "B" : "A", 3, "the mean of %zu captures, %s to %s", nr,
				first->path, first[nr - 1].path);
}

static void print_regressions(const struct comparison *comparison, const struct gate *gate)
{
	size_t nr_listed = 0;

	for (size_t i = 0; i <= comparison->nr_spans; i++) {
		const struct subject *subject = i ? comparison->spans[i - 1] : &comparison->totals;

		for (size_t j = 0; j < comparison->nr_measures; j++) {
			const struct measure *measure = &comparison->measures[j];
			struct change change = change_of(comparison, subject, j);

			if (gate_verdict_of(gate, change) == VERDICT_REGRESSION &&
			    nr_listed++ < MAX_LISTED_REGRESSIONS)
				print_paragraph("Worse", MARGIN, "%s %s in the %s%s, above %g%%",
						measure->name, as_change(change).text,
						subject->is_operator ? "operator " :
						subject->name ? "span " : "totals",
						subject->name ?: "", measure->limit_percent);
		}
	}
}

static void print_verdict(const struct comparison *comparison, const struct gate *gate)
{
	if (gate->verdict || gate->nr_problems)
		putchar('\n');
	print_regressions(comparison, gate);
	for (size_t i = 0; i < gate->nr_problems; i++)
		print_paragraph(gate->verdict ? "Problem" : "Warning", MARGIN, "%s",
				gate->problems[i].text);

	if (gate->verdict == VERDICT_REFUSED)
		print_paragraph("REFUSED", MARGIN,
				"These captures cannot show that B is no worse.");
	else if (gate->verdict)
		print_paragraph(gate->nr_regressions ? "FAILED" : "PASSED", MARGIN,
				"Figures above their limit: %zu of %zu.", gate->nr_regressions,
				gate->nr_compared);
}

void diff_print_text(const struct comparison *comparison, const struct gate *gate, bool all)
{
	struct printer printer = { comparison, gate };

	print_side(comparison, SIDE_A);
	print_side(comparison, SIDE_B);
	putchar('\n');
	print_subjects(&printer, all);
	print_changed_functions(comparison, all);
	print_verdict(comparison, gate);
}
