// SPDX-License-Identifier: MIT
#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "meter.h"
#include "read/suspects.h"
#include "util/memory.h"

/* The changes between turns take about half a percent, which deserves no mark. */
#define NEARLY_ALL	0.98

/* What a line is made from. */
struct sum {
	struct figure figures[PMUPIPE_MAX_EVENTS];
	double rates[PMUPIPE_MAX_EVENTS];	/* per second */
	size_t core_type;
	struct cell busy;
	bool lacks_runs;
};

static struct cell event_cell(const struct sum *sum, size_t event)
{
	struct figure figure = sum->figures[event];
	bool is_whole = figure_scaled_coverage(figure) >= (figure.scaled ? NEARLY_ALL : 1);

	if (!figure.counted)
		return (struct cell) { NAN };
	return (struct cell) { sum->rates[event], figure.scaled, !is_whole || sum->lacks_runs };
}

static struct cell cell_of(const struct meter *meter, const struct sum *sum,
			   const struct column *column)
{
	struct metric_value metric;

	if (column->kind == COLUMN_BUSY)
		return sum->busy;
	if (column->kind == COLUMN_EVENT)
		return event_cell(sum, column->index);
	metric = metric_evaluate(&meter->metrics.all[column->index], sum->core_type, sum->figures);
	return (struct cell) { metric.value, metric.estimated || sum->lacks_runs };
}

/* Takes over @name. */
static struct line make_line(const struct meter *meter, const struct sum *sum, char *name,
			     size_t place)
{
	struct cell *cells = zeroed(meter->nr_columns, sizeof(*cells));

	for (size_t i = 0; i < meter->nr_columns; i++)
		cells[i] = cell_of(meter, sum, &meter->columns[i]);
	return (struct line) { name, .place = place, .cells = cells };
}

static void add_counts(const struct meter *meter, struct sum *sum, const struct work *work,
		       uint64_t window_ns)
{
	for (size_t i = 0; i < meter->description.nr_events; i++) {
		struct figure figure = work_figure(&meter->description, work, i);

		if (is_silent(&meter->description, i, sum->core_type))
			continue;
		figure_add(&sum->figures[i], figure);
		sum->rates[i] += (double)figure.total * NS_PER_S / (double)window_ns;
	}
}

static uint64_t sampled_ns(const struct cpu_meter *cpu)
{
	return cpu->work.total ? cpu->work.total->time_ns : 0;
}

/* Of those among @nr CPUs that are of @type. Each one's rates are over its own time. */
static struct sum sum_of_cpus(const struct meter *meter, const struct cpu_meter *cpus, size_t nr,
			      size_t type)
{
	struct sum sum = { .core_type = type };
	double all_ns = 0, known_ns = 0, idle_ns = 0;
	bool is_mixed = false;

	for (const struct cpu_meter *cpu = cpus; cpu < cpus + nr; cpu++) {
		if (!sampled_ns(cpu) || (type != ANY_CORE_TYPE && cpu->core_type != type))
			continue;
		is_mixed |= all_ns && sum.core_type != cpu->core_type;
		sum.core_type = is_mixed ? ANY_CORE_TYPE : cpu->core_type;
		add_counts(meter, &sum, &cpu->work, sampled_ns(cpu));
		all_ns += (double)sampled_ns(cpu);
		known_ns += (double)(sampled_ns(cpu) - cpu->unattributed_ns);
		idle_ns += (double)cpu->idle_ns;
	}
	sum.busy = (struct cell) {
		known_ns ? 100 * (1 - idle_ns / known_ns) : NAN, known_ns < NEARLY_ALL * all_ns,
	};
	return sum;
}

/* The time that the rings have covered, which the clock on the wall does not tell. */
static uint64_t window_ns(const struct meter *meter)
{
	uint64_t longest_ns = 1;

	for (size_t i = 0; i < meter->nr_cpus; i++)
		longest_ns = MAX(longest_ns, sampled_ns(&meter->cpus[i]));
	return longest_ns;
}

static struct sum sum_of_work(const struct meter *meter, const struct work *work, uint64_t window)
{
	struct sum sum = { .core_type = ANY_CORE_TYPE, .lacks_runs = meter->runs.lost_records };
	uint64_t time_ns = work->total->time_ns;

	for (size_t type = 0; type < meter->description.nr_cores; type++)
		if (work_on_cores(work, type) && work_on_cores(work, type)->time_ns == time_ns)
			sum.core_type = type;
	add_counts(meter, &sum, work, window);
	sum.busy = (struct cell) {
		100 * (double)time_ns / (double)window, .partial = sum.lacks_runs,
	};
	return sum;
}

static struct sum sum_of_target(struct meter *meter, const struct sum *machine)
{
	struct work work = {};
	struct sum sum;

	work_total(&meter->description, &work);
	for (struct live_thread *thread = meter->census.first; thread; thread = thread->next)
		if (thread->work.total && census_in_target(&meter->census, thread))
			work_add(&meter->description, &work, &thread->work);
	sum = sum_of_work(meter, &work, window_ns(meter));
	/* Where nothing ran, zero is the exact count of whatever was being counted. */
	for (size_t i = 0; !work.total->time_ns && i < meter->description.nr_events; i++)
		sum.figures[i].counted = machine->figures[i].counted;
	if (isnan(machine->busy.value))
		sum.busy.value = NAN;
	work_free(&meter->description, &work);
	return sum;
}

static void add_core_line(struct frame *frame, const struct meter *meter, struct sum sum,
			  char *name)
{
	struct line line = make_line(meter, &sum, name, frame->nr_cores);

	*append(frame->cores, frame->nr_cores) = line;
}

static bool samples_type(const struct meter *meter, size_t type)
{
	for (size_t i = 0; i < meter->nr_cpus; i++)
		if (meter->cpus[i].core_type == type)
			return true;
	return false;
}

static char *name_sampled_cpus(const struct meter *meter)
{
	struct pmupipe_cpus cpus = {};
	char *list, *name;

	for (size_t i = 0; i < meter->nr_cpus; i++)
		pmupipe_cpus_add(&cpus, meter->cpus[i].cpu);
	list = checked(pmupipe_cpus_format(&cpus));
	name = format("of CPU%s %s", meter->nr_cpus > 1 ? "s" : "", list);
	free(list);
	return name;
}

static void add_cores(struct frame *frame, struct meter *meter)
{
	struct sum machine = sum_of_cpus(meter, meter->cpus, meter->nr_cpus, ANY_CORE_TYPE);
	const struct description *description = &meter->description;

	if (meter->census.target_pid)
		add_core_line(frame, meter, sum_of_target(meter, &machine),
			      format("of process %u and its children", meter->census.target_pid));
	else
		add_core_line(frame, meter, machine, name_sampled_cpus(meter));
	for (size_t type = 0; description->nr_cores > 1 && type < description->nr_cores; type++)
		if (samples_type(meter, type))
			add_core_line(frame, meter,
				      sum_of_cpus(meter, meter->cpus, meter->nr_cpus, type),
				      format("%s", description->cores[type].pmu));
	frame->first_cpu = frame->nr_cores;
	for (const struct cpu_meter *cpu = meter->cpus; cpu < meter->cpus + meter->nr_cpus; cpu++)
		add_core_line(frame, meter, sum_of_cpus(meter, cpu, 1, cpu->core_type),
			      format("CPU %u", cpu->cpu));
}

static struct line *add_thread_line(struct frame *frame, const struct meter *meter,
				    const struct sum *sum, const char *name)
{
	struct line *line = append(frame->threads, frame->nr_threads);

	*line = make_line(meter, sum, checked(strdup(name)), frame->nr_threads - 1);
	return line;
}

static void add_threads(struct frame *frame, struct meter *meter)
{
	uint64_t window = window_ns(meter);
	struct line *line;
	struct sum sum;

	for (struct live_thread *thread = meter->census.first; thread; thread = thread->next) {
		if (!thread->work.total || !census_in_target(&meter->census, thread))
			continue;
		sum = sum_of_work(meter, &thread->work, window);
		/* The CPUs' windows differ by up to a period. */
		sum.busy.value = fmin(sum.busy.value, 100);
		line = add_thread_line(frame, meter, &sum, thread->comm);
		line->pid = thread->pid;
		line->tid = thread->tid;
	}
	if (meter->foreign.total && !meter->census.target_pid) {
		sum = sum_of_work(meter, &meter->foreign, window);
		add_thread_line(frame, meter, &sum, "(other namespaces)");
	}
	if (meter->unattributed.total) {
		sum = sum_of_work(meter, &meter->unattributed, window);
		sum.lacks_runs = false;
		sum.busy = (struct cell) { NAN };
		add_thread_line(frame, meter, &sum, "(unattributed)");
	}
}

void frame_make(struct frame *frame, struct meter *meter)
{
	*frame = (struct frame) { .lost_switches = meter->runs.lost_records };
	add_cores(frame, meter);
	add_threads(frame, meter);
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
	*frame = (struct frame) {};
}
