// SPDX-License-Identifier: MIT
#include <math.h>
#include <sys/param.h>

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
struct cpu_profile {
	uint64_t start_ns;
	unsigned int shift;
	/* Not yet in its bin: a float would lose the small steps. */
	uint64_t open_bin;
	uint64_t open_count[MAX_PROFILE_EVENTS];
	uint64_t open_ns[MAX_PROFILE_EVENTS];
	struct bin bins[NR_BINS][MAX_PROFILE_EVENTS];
};

void profile_init(struct profile *profile, const struct description *description)
{
	*profile = (struct profile) {
		.by_cpu = zeroed(PMUPIPE_MAX_CPUS, sizeof(struct cpu_profile *)),
	};
	for (size_t i = 0; i < description->nr_events; i++)
		if (description->events[i].code == PMUPIPE_INST_RETIRED &&
		    !strchr(description->events[i].name, '#') &&
		    profile->nr_events < MAX_PROFILE_EVENTS)
			profile->events[profile->nr_events++] = i;
	profile->nr_events += description->nr_events && !profile->nr_events;
}

void profile_free(struct profile *profile)
{
	for (unsigned int cpu = 0; cpu < PMUPIPE_MAX_CPUS; cpu++)
		free(profile->by_cpu[cpu]);
	free(profile->by_cpu);
}

static void close_bin(struct cpu_profile *cpu)
{
	for (size_t i = 0; i < MAX_PROFILE_EVENTS; i++) {
		cpu->bins[cpu->open_bin][i].count += (float)cpu->open_count[i];
		cpu->bins[cpu->open_bin][i].counted_ns += (float)cpu->open_ns[i];
		cpu->open_count[i] = 0;
		cpu->open_ns[i] = 0;
	}
}

static void widen(struct cpu_profile *cpu)
{
	for (size_t bin = 1; bin < NR_BINS; bin++) {
		for (size_t i = 0; i < MAX_PROFILE_EVENTS; i++) {
			cpu->bins[bin / 2][i].count += cpu->bins[bin][i].count;
			cpu->bins[bin / 2][i].counted_ns += cpu->bins[bin][i].counted_ns;
			cpu->bins[bin][i] = (struct bin) {};
		}
	}
	cpu->shift++;
}

/* Times are since the CPU's start. */
static double overlap_ns(const struct cpu_profile *cpu, uint64_t bin, double from_ns, double to_ns)
{
	double width_ns = ldexp(1, (int)cpu->shift);

	return fmax(fmin(to_ns, (double)(bin + 1) * width_ns) -
			    fmax(from_ns, (double)bin * width_ns),
		    0);
}

static void spread(const struct profile *profile, struct cpu_profile *cpu, const struct run *run,
		   bool is_wanted)
{
	uint64_t from_ns = run->start_ns - cpu->start_ns, to_ns = run->end_ns - cpu->start_ns;

	close_bin(cpu);
	while (to_ns >> cpu->shift >= NR_BINS)
		widen(cpu);
	cpu->open_bin = to_ns >> cpu->shift;
	for (uint64_t bin = from_ns >> cpu->shift; bin <= cpu->open_bin; bin++) {
		double share = overlap_ns(cpu, bin, (double)from_ns, (double)to_ns) /
			       (double)(to_ns - from_ns);

		for (size_t i = 0; i < profile->nr_events; i++) {
			const struct run_event *event = &run->events[profile->events[i]];

			cpu->bins[bin][i].count +=
				(float)(share * is_wanted * (double)event->count);
			cpu->bins[bin][i].counted_ns += (float)(share * (double)event->counted_ns);
		}
	}
}

void profile_add(struct profile *profile, const struct run *run, bool is_wanted)
{
	struct cpu_profile *cpu = profile->by_cpu[run->cpu];

	if (!cpu) {
		cpu = zeroed(1, sizeof(*cpu));
		cpu->start_ns = run->start_ns;
		profile->by_cpu[run->cpu] = cpu;
	}
	if (run->start_ns < cpu->start_ns || run->start_ns == run->end_ns)
		return;
	if ((run->start_ns - cpu->start_ns) >> cpu->shift != cpu->open_bin ||
	    (run->end_ns - cpu->start_ns) >> cpu->shift != cpu->open_bin) {
		spread(profile, cpu, run, is_wanted);
		return;
	}
	for (size_t i = 0; i < profile->nr_events; i++) {
		cpu->open_count[i] += is_wanted ? run->events[profile->events[i]].count : 0;
		cpu->open_ns[i] += run->events[profile->events[i]].counted_ns;
	}
}

double profile_rate(const struct profile *profile, unsigned int number, size_t nth,
		    uint64_t start_ns, uint64_t end_ns)
{
	struct cpu_profile *cpu = profile->by_cpu[number];
	double count = 0, counted_ns = 0;

	if (!cpu)
		return NAN;
	close_bin(cpu);
	for (uint64_t bin = 0; bin < NR_BINS; bin++) {
		double weight = overlap_ns(cpu, bin, (double)(int64_t)(start_ns - cpu->start_ns),
					   (double)(int64_t)(end_ns - cpu->start_ns));

		count += weight * cpu->bins[bin][nth].count;
		counted_ns += weight * cpu->bins[bin][nth].counted_ns;
	}
	return counted_ns ? count * 1e9 / counted_ns : NAN;
}
