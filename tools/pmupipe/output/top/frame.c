// SPDX-License-Identifier: MIT
#include <math.h>

#include "base/clock.h"
#include "frame.h"
#include "model/rows.h"

/* What a line is made from. */
struct sum {
	struct row row;
	double rates[PMUPIPE_MAX_EVENTS];	/* per second */
	struct cell busy;
	bool lacks_slices;
};

struct framer {
	const struct model *model;
	const struct columns *columns;
	struct frame *frame;
	uint64_t window_ns;	/* that the rings have covered, which no clock on the wall tells */
};

static void add_column(struct columns *columns, enum column_kind kind, size_t index, char *title)
{
	*append(columns->all, columns->nr) = (struct column) { kind, index, title };
}

struct columns columns_of(const struct model *model)
{
	struct columns columns = {};

	add_column(&columns, COLUMN_BUSY, 0, format("busy"));
	for (size_t i = 0; i < model->metrics.nr; i++)
		add_column(&columns, COLUMN_METRIC, i, format("%s", model->metrics.all[i].name));
	for (size_t i = 0; i < model->description->nr_events; i++) {
		const char *name = model->description->events[i].name;

		/* A second copy, for another metric's group. */
		if (!strchr(name, '#'))
			add_column(&columns, COLUMN_EVENT, i, format("%s/s", name));
	}
	return columns;
}

static struct cell cell_of(const struct model *model, const struct sum *sum,
			   const struct column *column)
{
	struct metric_value metric;
	struct scaled_count count;

	if (column->kind == COLUMN_BUSY)
		return sum->busy;
	if (column->kind == COLUMN_METRIC) {
		metric = row_metric(sum->row, &model->metrics.all[column->index]);
		return (struct cell) { metric.value, metric.estimated || sum->lacks_slices };
	}
	count = sum->row.counts[column->index];
	return !count.counted ? (struct cell) { NAN } : (struct cell) {
		sum->rates[column->index], count.scaled,
		count_quality(count) == QUALITY_PARTIAL || sum->lacks_slices,
	};
}

/* Takes over @name, and the row of @sum. */
static struct line make_line(const struct framer *framer, struct sum sum, char *name, size_t place)
{
	struct cell *cells = zeroed(framer->columns->nr, sizeof(*cells));

	for (size_t i = 0; i < framer->columns->nr; i++)
		cells[i] = cell_of(framer->model, &sum, &framer->columns->all[i]);
	free(sum.row.counts);
	return (struct line) { name, .place = place, .cells = cells };
}

static uint64_t known_ns(const struct cpu_total *cpu)
{
	return cpu->owned_ns[OWNER_IDLE] + cpu->owned_ns[OWNER_FOREIGN] +
	       cpu->owned_ns[OWNER_THREAD];
}

/* Of one CPU, or without of all of @type. Each one's rates are over its own time. */
static struct sum sum_of_cpus(const struct model *model, const struct cpu_total *one, size_t type)
{
	struct sum sum = { one ? row_of_cpu(model, one) : row_of_core_type(model, type) };
	double unknown_ns = 0, all_known_ns = 0, idle_ns = 0;

	for_each_cpu_total(cpu, &model->cpus) {
		if (one ? cpu != one : !cpu_is_of_type(cpu, type))
			continue;
		for (size_t i = 0; cpu->usage->time_ns && i < model->description->nr_events; i++)
			sum.rates[i] += (double)cpu_totals_count(&model->cpus, cpu, i).total *
					NS_PER_S / (double)cpu->usage->time_ns;
		unknown_ns += (double)cpu->owned_ns[OWNER_UNKNOWN];
		all_known_ns += (double)known_ns(cpu);
		idle_ns += (double)cpu->owned_ns[model->description->is_of_program ? OWNER_FOREIGN :
										     OWNER_IDLE];
	}
	sum.busy = (struct cell) {
		all_known_ns ? 100 * (1 - idle_ns / all_known_ns) : NAN,
		all_known_ns < NEARLY_ALL * (all_known_ns + unknown_ns),
	};
	return sum;
}

static struct sum sum_of_work(const struct framer *framer, const struct work *work)
{
	const struct model *model = framer->model;
	struct sum sum = { row_of_work(model, work), .lacks_slices = model->cpus.lost_switches };
	double window_ns = (double)framer->window_ns;

	for (size_t i = 0; i < model->description->nr_events; i++)
		sum.rates[i] = (double)sum.row.counts[i].total * NS_PER_S / window_ns;
	sum.busy = (struct cell) {
		100 * (double)work->total->time_ns / window_ns, .partial = sum.lacks_slices,
	};
	return sum;
}

static void add_core_line(const struct framer *framer, struct sum sum, char *name)
{
	struct line line = make_line(framer, sum, name, framer->frame->nr_cores);

	*append(framer->frame->cores, framer->frame->nr_cores) = line;
}

static void add_whole(const struct framer *framer)
{
	const struct model *model = framer->model;
	struct pmupipe_cpus cpus = {};
	uint64_t all_known_ns = 0;
	struct sum target;
	char *list;

	for_each_cpu_total(cpu, &model->cpus) {
		pmupipe_cpus_add(&cpus, cpu->cpu);
		all_known_ns += known_ns(cpu);
	}
	list = checked(pmupipe_cpus_format(&cpus));
	if (has_target(&model->threads)) {
		char *label = target_label(&model->threads);

		target = sum_of_work(framer, &model->threads.target);
		target.busy.value = all_known_ns ? target.busy.value : NAN;
		add_core_line(framer, target, format("of %s%s", model->threads.target_tids ? "" : "process ",
						     label));
		free(label);
	} else {
		add_core_line(framer, sum_of_cpus(model, NULL, ANY_CORE_TYPE),
			      format("of CPU%s %s", strpbrk(list, ",-") ? "s" : "", list));
	}
	free(list);
}

static void add_cores(const struct framer *framer)
{
	const struct model *model = framer->model;
	const struct description *description = model->description;

	for (size_t type = 0; description->nr_cores > 1 && type < description->nr_cores; type++) {
		bool is_sampled = false;

		for_each_cpu_total(cpu, &model->cpus)
			is_sampled |= cpu->core_type == type;
		if (is_sampled)
			add_core_line(framer, sum_of_cpus(model, NULL, type),
				      format("%s", description->cores[type].pmu));
	}
	framer->frame->first_cpu = framer->frame->nr_cores;
	for_each_cpu_total(cpu, &model->cpus)
		add_core_line(framer, sum_of_cpus(model, cpu, 0), format("CPU %u", cpu->cpu));
}

static struct line *add_thread_line(const struct framer *framer, struct sum sum, const char *name)
{
	struct line *line = append(framer->frame->threads, framer->frame->nr_threads);

	*line = make_line(framer, sum, checked(strdup(name)), framer->frame->nr_threads - 1);
	return line;
}

static void add_threads(const struct framer *framer)
{
	const struct thread_totals *totals = &framer->model->threads;
	const struct thread *thread;
	struct line *line;
	struct sum sum;

	for (size_t i = 0; (thread = busy_thread(totals, i)); i++) {
		if (!is_subject(totals, thread->process))
			continue;
		sum = sum_of_work(framer, &thread->work);
		/* The CPUs' windows differ by up to a period. */
		sum.busy.value = fmin(sum.busy.value, 100);
		line = add_thread_line(framer, sum, thread->comm);
		line->pid = thread->process->key.id;
		line->tid = thread->key.id;
	}
	if (totals->foreign.total->time_ns && !has_target(totals))
		add_thread_line(framer, sum_of_work(framer, &totals->foreign),
				"(other namespaces)");
	if (totals->unattributed.total->time_ns) {
		sum = sum_of_work(framer, &totals->unattributed);
		sum.lacks_slices = false;
		sum.busy = (struct cell) { NAN };
		add_thread_line(framer, sum, "(unattributed)");
	}
}

/* Its rates are shares of the threads', and its ratios are from its own intervals. */
static void add_function(const struct framer *framer, const struct function_total *total)
{
	const struct model *model = framer->model;
	struct sum sum = { row_of_intervals(model, total) };
	double window_ns = (double)framer->window_ns;
	struct frame *frame = framer->frame;
	struct line line;

	sum.busy = (struct cell) { 100 * (double)total->self.time_ns / window_ns, true };
	line = make_line(framer, sum, checked(strdup(total->function->name)), frame->nr_functions);
	for (size_t i = 0; i < framer->columns->nr; i++) {
		const struct column *column = &framer->columns->all[i];

		if (column->kind == COLUMN_EVENT && total->self.counts[column->index].counted)
			line.cells[i] = (struct cell) {
				(double)total->self.counts[column->index].total * NS_PER_S /
					window_ns,
				true,
			};
	}
	*append(frame->functions, frame->nr_functions) = line;
}

void frame_make(struct frame *frame, const struct model *model, const struct columns *columns)
{
	struct framer framer = { model, columns, frame, 1 };

	*frame = (struct frame) { .lost_switches = model->cpus.lost_switches };
	for_each_cpu_total(cpu, &model->cpus)
		framer.window_ns = MAX(framer.window_ns,
				       known_ns(cpu) + cpu->owned_ns[OWNER_UNKNOWN]);
	add_whole(&framer);
	add_cores(&framer);
	add_threads(&framer);
	for (size_t i = 0; i < model->functions.nr; i++)
		if (model->functions.all[i]->self.samples)
			add_function(&framer, model->functions.all[i]);
}

static void free_lines(struct line *lines, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		free(lines[i].name);
		free(lines[i].cells);
	}
	free(lines);
}

void frame_free(struct frame *frame)
{
	free_lines(frame->cores, frame->nr_cores);
	free_lines(frame->threads, frame->nr_threads);
	free_lines(frame->functions, frame->nr_functions);
	*frame = (struct frame) {};
}
