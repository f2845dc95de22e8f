// SPDX-License-Identifier: MIT
#include <math.h>

#include "codec/events.h"
#include "rates.h"
#include "util/memory.h"

/* At least half are in use, which makes several for each column of a plot. */
#define NR_BINS		512

struct bin {
	float count;
	float counted_ns;
};

/* Bins are 2^shift ns wide, and are merged in pairs when time runs past the last. */
struct cpu_rates {
	uint64_t start_ns;
	unsigned int shift;
	/* Not yet in its bin: a float would lose the small steps. */
	uint64_t open_bin;
	uint64_t open_count[MAX_RATE_EVENTS];
	uint64_t open_ns[MAX_RATE_EVENTS];
	struct bin bins[NR_BINS][MAX_RATE_EVENTS];
};

void rates_init(struct rates *rates, const struct description *description)
{
	for (size_t i = 0; i < description->nr_events; i++)
		if (description->events[i].code == PMUPIPE_INST_RETIRED &&
		    !strchr(description->events[i].name, '#') &&
		    rates->nr_events < MAX_RATE_EVENTS)
			rates->events[rates->nr_events++] = i;
	rates->nr_events += description->nr_events && !rates->nr_events;
}

void rates_free(struct rates *rates)
{
	free_each(rates->by_cpu);
}

static void close_bin(struct cpu_rates *cpu)
{
	for (size_t i = 0; i < MAX_RATE_EVENTS; i++) {
		cpu->bins[cpu->open_bin][i].count += (float)cpu->open_count[i];
		cpu->bins[cpu->open_bin][i].counted_ns += (float)cpu->open_ns[i];
		cpu->open_count[i] = 0;
		cpu->open_ns[i] = 0;
	}
}

static void widen(struct cpu_rates *cpu)
{
	for (size_t bin = 1; bin < NR_BINS; bin++) {
		for (size_t i = 0; i < MAX_RATE_EVENTS; i++) {
			cpu->bins[bin / 2][i].count += cpu->bins[bin][i].count;
			cpu->bins[bin / 2][i].counted_ns += cpu->bins[bin][i].counted_ns;
			cpu->bins[bin][i] = (struct bin) {};
		}
	}
	cpu->shift++;
}

/* Times are since the CPU's start. */
static double overlap_ns(const struct cpu_rates *cpu, uint64_t bin, double from_ns, double to_ns)
{
	double width_ns = (double)(UINT64_C(1) << cpu->shift);

	return MAX(MIN(to_ns, (double)(bin + 1) * width_ns) - MAX(from_ns, (double)bin * width_ns),
		   0);
}

static void spread(const struct rates *rates, struct cpu_rates *cpu, const struct slice *slice,
		   bool is_wanted)
{
	uint64_t from_ns = slice->start_ns - cpu->start_ns, to_ns = slice->end_ns - cpu->start_ns;

	close_bin(cpu);
	while (to_ns >> cpu->shift >= NR_BINS)
		widen(cpu);
	cpu->open_bin = to_ns >> cpu->shift;
	for (uint64_t bin = from_ns >> cpu->shift; bin <= cpu->open_bin; bin++) {
		double share = overlap_ns(cpu, bin, (double)from_ns, (double)to_ns) /
			       (double)(to_ns - from_ns);

		for (size_t i = 0; i < rates->nr_events; i++) {
			const struct event_count *event = &slice->events[rates->events[i]];

			cpu->bins[bin][i].count +=
				(float)(share * is_wanted * (double)event->count);
			cpu->bins[bin][i].counted_ns += (float)(share * (double)event->counted_ns);
		}
	}
}

void rates_add(struct rates *rates, const struct slice *slice, bool is_wanted)
{
	struct cpu_rates *cpu = rates->by_cpu[slice->cpu];

	if (!cpu) {
		cpu = zeroed(1, sizeof(*cpu));
		cpu->start_ns = slice->start_ns;
		rates->by_cpu[slice->cpu] = cpu;
	}
	if (slice->start_ns < cpu->start_ns || slice->start_ns == slice->end_ns)
		return;
	if ((slice->start_ns - cpu->start_ns) >> cpu->shift != cpu->open_bin ||
	    (slice->end_ns - cpu->start_ns) >> cpu->shift != cpu->open_bin) {
		spread(rates, cpu, slice, is_wanted);
		return;
	}
	for (size_t i = 0; i < rates->nr_events; i++) {
		cpu->open_count[i] += is_wanted ? slice->events[rates->events[i]].count : 0;
		cpu->open_ns[i] += slice->events[rates->events[i]].counted_ns;
	}
}

double rates_between(const struct rates *rates, unsigned int number, size_t nth,
		     uint64_t start_ns, uint64_t end_ns)
{
	struct cpu_rates *cpu = rates->by_cpu[number];
	double count = 0, counted_ns = 0;

	if (!cpu)
		return NAN;
	close_bin(cpu);
	for (uint64_t bin = (MAX(start_ns, cpu->start_ns) - cpu->start_ns) >> cpu->shift;
	     bin < NR_BINS && bin <= (end_ns - cpu->start_ns) >> cpu->shift; bin++) {
		double weight = overlap_ns(cpu, bin, (double)(int64_t)(start_ns - cpu->start_ns),
					   (double)(int64_t)(end_ns - cpu->start_ns));

		count += weight * cpu->bins[bin][nth].count;
		counted_ns += weight * cpu->bins[bin][nth].counted_ns;
	}
	return counted_ns ? count * 1e9 / counted_ns : NAN;
}
