// SPDX-License-Identifier: MIT
#include <endian.h>
#include <math.h>

#include "budget.h"
#include "data.h"
#include "points.h"
#include "util/buffer.h"

#define MAX_CLOSEUP_CELLS	400
/* Of the budget. The rest is for long samples, which get points of their own. */
#define CELLS_SHARE		0.75
#define CLOSEUPS_SHARE		0.15

/* A point is its head and a value for each track; with several samples, a range after each. */
struct point_head {
	double start_ns;
	double end_ns;
	float gap_ns;		/* of its time: in no sample, or in one after absent ticks */
	uint32_t nr_samples;
} __attribute__((packed));

struct point_value {
	float mean;
	uint8_t estimated;
} __attribute__((packed));

/* The places are those of the samples' middles, from 0 to 65535 across the point. */
struct point_range {
	float low;
	float high;
	uint16_t low_place;
	uint16_t high_place;
} __attribute__((packed));

_Static_assert(__BYTE_ORDER == __LITTLE_ENDIAN, "the page reads these as little-endian");

struct extremes {
	double low;
	double high;
	uint64_t low_ns;
	uint64_t high_ns;
};

struct cpu_points {
	struct buffer bytes;
	/* The rest is of the open point. */
	const struct closeup *closeup;
	uint64_t cell_end_ns;
	uint64_t gap_ns;
	uint32_t nr_samples;
	struct reading sum;
	struct extremes extremes[];	/* by track */
};

static size_t point_bytes(const struct points *points, bool has_ranges)
{
	return sizeof(struct point_head) +
	       points->nr_tracks *
	       (sizeof(struct point_value) + has_ranges * sizeof(struct point_range));
}

/* So that a point for each CPU always fits. */
static size_t count_tracks(const struct model *model, size_t nr_events, size_t nr_cpus)
{
	size_t room = (MAX_POINT_BYTES / nr_cpus - sizeof(struct point_head)) /
		      (sizeof(struct point_value) + sizeof(struct point_range));

	room = MIN(room, MAX_TRACKS);
	return MIN(nr_events + model->metrics.nr, room);
}

void points_init(struct points *points, const struct model *model, const struct closeups *closeups,
		 double coarseness)
{
	double duration_ns = (double)(model->cpus.end_ns - model->cpus.start_ns), per_cpu, cells;
	uint64_t nr_samples = cpu_totals_sum(&model->cpus).samples;
	size_t nr_events = nr_event_tracks(model->description), nr_cpus = model->cpus.nr;

	*points = (struct points) {
		model, nr_events, closeups, count_tracks(model, nr_events, nr_cpus ?: 1),
		.by_cpu = zeroed(PMUPIPE_MAX_CPUS, sizeof(struct cpu_points *)),
	};
	points->values = zeroed(points->nr_tracks, sizeof(*points->values));
	if (nr_samples <= MAX_POINT_BYTES / point_bytes(points, false) && coarseness == 1)
		return;

	per_cpu = MAX_POINT_BYTES / (double)((nr_cpus ?: 1) * point_bytes(points, true));
	per_cpu /= coarseness;
	cells = CELLS_SHARE * per_cpu;
	points->cell_ns = cells < 1 ? UINT64_MAX : rounded_count(duration_ns / cells) + 1;
	points->closeup_cells = (uint64_t)fmin(CLOSEUPS_SHARE * per_cpu /
					       (double)(closeups->nr ?: 1), MAX_CLOSEUP_CELLS);
}

static void put(struct points *points, struct cpu_points *cpu, const void *bytes, size_t length)
{
	points->nr_bytes += length;
	if (points->nr_bytes <= MAX_POINT_BYTES)
		buffer_add(&cpu->bytes, bytes, length);
}

static float as_float(double value)
{
	return fabs(value) <= 0x1p127 ? (float)value : NAN;
}

static uint16_t place_of(const struct reading *sum, uint64_t time_ns)
{
	double share = data_time(time_ns, sum->start_ns) / (double)(sum->end_ns - sum->start_ns);

	return (uint16_t)lround(fmin(fmax(share, 0), 1) * UINT16_MAX);
}

static void evaluate(struct points *points, const struct reading *reading)
{
	reading_evaluate(reading, points->model->description, &points->model->metrics,
			 points->values, points->nr_tracks);
}

static void close_point(struct points *points, struct cpu_points *cpu)
{
	const struct reading *sum = &cpu->sum;
	struct point_head head = {
		data_time(sum->start_ns, points->model->origin_ns),
		data_time(sum->end_ns, points->model->origin_ns),
		(float)cpu->gap_ns, cpu->nr_samples,
	};

	if (!cpu->nr_samples)
		return;
	put(points, cpu, &head, sizeof(head));
	evaluate(points, sum);
	for (size_t i = 0; i < points->nr_tracks; i++) {
		struct point_value value = {
			as_float(points->values[i].value), points->values[i].estimated,
		};
		const struct extremes *extremes = &cpu->extremes[i];
		struct point_range range = {
			as_float(extremes->low), as_float(extremes->high),
			place_of(sum, extremes->low_ns), place_of(sum, extremes->high_ns),
		};

		put(points, cpu, &value, sizeof(value));
		if (cpu->nr_samples > 1)
			put(points, cpu, &range, sizeof(range));
	}
	cpu->nr_samples = 0;
}

static void open_point(struct points *points, struct cpu_points *cpu, const struct reading *reading)
{
	cpu->gap_ns = 0;
	cpu->sum.cpu = reading->cpu;
	cpu->sum.start_ns = reading->start_ns;
	cpu->sum.end_ns = reading->start_ns;
	cpu->sum.time_ns = 0;
	memset(cpu->sum.events, 0, points->nr_events * sizeof(*cpu->sum.events));
	for (size_t i = 0; i < points->nr_tracks; i++)
		cpu->extremes[i] = (struct extremes) { INFINITY, -INFINITY };
}

/* The rate in a sliver of a rotation is mostly noise, and would pass for a spike. */
static bool is_sliver(const struct points *points, const struct reading *reading, size_t track)
{
	size_t nr_events = points->nr_events;
	size_t first = track < nr_events ? track : 0;
	size_t end = track < nr_events ? track + 1 : nr_events;

	for (size_t i = first; points->values[track].estimated && i < end; i++)
		if (reading->events[i].counted_ns &&
		    10 * reading->events[i].counted_ns < (double)reading->time_ns)
			return true;
	return false;
}

static void add_extremes(struct points *points, struct cpu_points *cpu,
			 const struct reading *reading)
{
	uint64_t middle_ns = reading->start_ns + (reading->end_ns - reading->start_ns) / 2;

	evaluate(points, reading);
	for (size_t i = 0; i < points->nr_tracks; i++) {
		struct extremes *extremes = &cpu->extremes[i];
		double value = points->values[i].value;

		if (value < extremes->low && !is_sliver(points, reading, i)) {
			extremes->low = value;
			extremes->low_ns = middle_ns;
		}
		if (value > extremes->high && !is_sliver(points, reading, i)) {
			extremes->high = value;
			extremes->high_ns = middle_ns;
		}
	}
}

/* Ends the open point where its cell ends, and before a sample that is as long as a cell. */
static void follow_cells(struct points *points, struct cpu_points *cpu,
			 const struct reading *reading)
{
	const struct closeup *closeup = NULL;
	uint64_t width_ns = points->cell_ns;

	if (points->cell_ns == UINT64_MAX)
		return;
	if (points->closeup_cells)
		closeup = closeups_find(points->closeups, reading->start_ns, reading->end_ns);
	if (closeup)
		width_ns = MIN(width_ns, (closeup->end_ns - closeup->start_ns) /
					 points->closeup_cells);
	if (closeup == cpu->closeup && reading->start_ns < cpu->cell_end_ns &&
	    reading->start_ns >= cpu->sum.end_ns && reading->end_ns - cpu->sum.end_ns < width_ns)
		return;
	close_point(points, cpu);
	cpu->closeup = closeup;
	cpu->cell_end_ns = reading->start_ns + width_ns;
}

void points_add(struct points *points, const struct reading *reading)
{
	size_t extremes_bytes = points->nr_tracks * sizeof(struct extremes);
	struct cpu_points *cpu = get_or_zeroed(points->by_cpu[reading->cpu],
					       sizeof(*cpu) + extremes_bytes);

	follow_cells(points, cpu, reading);
	if (!cpu->nr_samples)
		open_point(points, cpu, reading);
	cpu->nr_samples += cpu->nr_samples < UINT32_MAX;
	cpu->gap_ns += reading->start_ns - MIN(reading->start_ns, cpu->sum.end_ns);
	cpu->gap_ns += reading->absent_ticks ? reading->end_ns - reading->start_ns : 0;
	cpu->sum.end_ns = MAX(cpu->sum.end_ns, reading->end_ns);
	cpu->sum.time_ns += reading->time_ns;
	for (size_t i = 0; i < points->nr_events; i++)
		mux_pool_add(&cpu->sum.events[i], &reading->events[i], 1);
	add_extremes(points, cpu, reading);
}

bool points_finish(struct points *points)
{
	for (unsigned int cpu = 0; cpu < PMUPIPE_MAX_CPUS; cpu++)
		if (points->by_cpu[cpu])
			close_point(points, points->by_cpu[cpu]);
	return points->nr_bytes <= MAX_POINT_BYTES || points->cell_ns == UINT64_MAX;
}

json_t *points_describe(const struct points *points, unsigned int cpu)
{
	const struct cpu_points *own = points->by_cpu[cpu];

	return own ? data_bytes(own->bytes.data, own->bytes.used) : json_string("");
}

void points_free(struct points *points)
{
	for (unsigned int cpu = 0; cpu < PMUPIPE_MAX_CPUS; cpu++) {
		if (points->by_cpu[cpu])
			free(points->by_cpu[cpu]->bytes.data);
		free(points->by_cpu[cpu]);
	}
	free(points->by_cpu);
	free(points->values);
}
