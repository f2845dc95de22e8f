// SPDX-License-Identifier: MIT
/* A line for each CPU, with an event's rate over time. */
#include <math.h>

#include "report.h"
#include "util/terminal.h"

#define CPU_WIDTH	8
/* Past this, neighbouring CPUs share a line, which shows the busiest at each time. */
#define MAX_LINES	16

struct plot {
	struct line {
		unsigned int first_cpu;
		unsigned int last_cpu;
		double rates[MAX_TERMINAL_WIDTH];
	} *lines;
	size_t nr_lines;
	size_t nr_columns;
	double peak;
};

static uint64_t edge_ns(const struct cpu_totals *cpus, const struct plot *plot, size_t column)
{
	return cpus->start_ns + (cpus->end_ns - cpus->start_ns) / plot->nr_columns * column;
}

static void fill(struct plot *plot, const struct model *model, size_t nth, bool all)
{
	size_t nr_cpus = model->cpus.nr, index = 0;
	size_t per_line = all || !nr_cpus ? 1 : howmany(nr_cpus, MAX_LINES);

	plot->lines = zeroed(nr_cpus, sizeof(*plot->lines));
	for_each_cpu_total(total, &model->cpus) {
		bool is_first = index++ % per_line == 0;
		struct line *line = &plot->lines[(plot->nr_lines += is_first) - 1];

		line->first_cpu = is_first ? total->cpu : line->first_cpu;
		line->last_cpu = total->cpu;
		for (size_t i = 0; i < plot->nr_columns; i++) {
			double rate = rates_between(&model->rates, total->cpu, nth,
						   edge_ns(&model->cpus, plot, i),
						   edge_ns(&model->cpus, plot, i + 1));

			line->rates[i] = is_first ? rate : fmax(line->rates[i], rate);
			plot->peak = fmax(plot->peak, rate);
		}
	}
}

static void print_rates(const struct plot *plot, const struct line *line, bool utf8)
{
	char *label = line->first_cpu == line->last_cpu ?
			      format("CPU %u", line->first_cpu) :
			      format("%u-%u", line->first_cpu, line->last_cpu);
	int owed = CPU_WIDTH - printf("%.*s", LABEL_WIDTH, label);

	for (size_t i = 0; i < plot->nr_columns; i++) {
		if (isnan(line->rates[i])) {
			owed++;
			continue;
		}
		printf("%*s%s", owed, "",
		       plot_level(line->rates[i] / plot->peak, utf8));
		owed = 0;
	}
	putchar('\n');
	free(label);
}

static void print_plot(const struct model *model, const struct plot *plot, const char *event)
{
	bool utf8 = terminal_has_utf8();
	char *name = cut_to_width(for_terminal(event), terminal_width() / 3);
	struct short_text start = as_moment(model->cpus.start_ns - model->origin_ns);

	printf("\n%s%s per second%s, from 0 (%s) to %s (%s)\n", style(STYLE_BOLD), name,
	       style(STYLE_END), plot_level(0, utf8), as_rounded(plot->peak).text,
	       plot_level(1, utf8));
	for (size_t i = 0; i < plot->nr_lines; i++)
		print_rates(plot, &plot->lines[i], utf8);
	printf("%*s%s %*s\n", CPU_WIDTH, "", start.text,
	       MAX((int)plot->nr_columns - 1 - (int)strlen(start.text), 0),
	       as_moment(model->cpus.end_ns - model->origin_ns).text);
	free(name);
}

void print_plots(const struct output *output)
{
	const struct model *model = output->model;
	const struct cpu_totals *cpus = &model->cpus;
	uint64_t nr_periods = (cpus->end_ns - cpus->start_ns) / (cpus->max_period_ns ?: 1);

	for (size_t nth = 0; nr_periods > 1 && nth < model->rates.nr_events; nth++) {
		struct plot plot = { .nr_columns = MIN(nr_periods, terminal_width() - CPU_WIDTH) };

		fill(&plot, model, nth, output->all);
		if (plot.peak > 0)
			print_plot(model, &plot,
				   model->description->events[model->rates.events[nth]].name);
		free(plot.lines);
	}
}
