// SPDX-License-Identifier: MIT
#include <sys/param.h>

#include "codec/events.h"
#include "on_cpu.h"
#include "read/coalesce.h"
#include "util/memory.h"

/* Samples in the moving average of a thread's pace. A fall that lasts longer is a new phase. */
#define MEMORY		MAX_STRETCH
#define FALL		4

struct cpu_pace {
	const struct thread *thread;
	uint64_t since_ns;	/* when it got the CPU */
	bool tick_excused;	/* the next sample is late by the module's own choice */
	unsigned int nr_runs;
	double count;		/* these two fade with each run */
	double time_ns;
	unsigned int nr_slow_runs;
	uint64_t slow_since_ns;
};

void hitches_init(struct hitches *hitches, struct stalls *stalls,
		  const struct description *description)
{
	*hitches = (struct hitches) {
		stalls, NO_EVENT, zeroed(PMUPIPE_MAX_CPUS, sizeof(struct cpu_pace)),
	};
	/* With :u or :k, each system call would look like a fall. */
	for (size_t i = description->nr_events; i--;)
		if (description->events[i].code == PMUPIPE_INST_RETIRED &&
		    !description->events[i].flags)
			hitches->instructions = (int)i;
}

void hitches_free(struct hitches *hitches)
{
	free(hitches->by_cpu);
}

static void forget_pace(struct cpu_pace *cpu)
{
	*cpu = (struct cpu_pace) { cpu->thread, cpu->since_ns, cpu->tick_excused };
}

static void follow_pace(struct hitches *hitches, struct cpu_pace *cpu, const struct run *run)
{
	double count = (double)(int64_t)run->events[hitches->instructions].count;
	double time_ns = (double)(int64_t)(run->end_ns - run->start_ns);
	unsigned int weight = 1 + run->more_samples;
	double fading = 1 - (double)weight / MEMORY;

	if (cpu->nr_runs == MEMORY && FALL * count * cpu->time_ns < cpu->count * time_ns) {
		if (!cpu->nr_slow_runs)
			cpu->slow_since_ns = run->start_ns;
		cpu->nr_slow_runs += weight;
		if (cpu->nr_slow_runs > MEMORY)
			forget_pace(cpu);
		return;
	}
	if (cpu->nr_slow_runs)
		stalls_add(hitches->stalls, (struct stall) {
			cpu->thread, NULL, STALL_SLOW, run->cpu, cpu->slow_since_ns,
			run->start_ns - cpu->slow_since_ns,
		});
	cpu->nr_slow_runs = 0;
	cpu->nr_runs = MIN(cpu->nr_runs + weight, MEMORY);
	cpu->count = cpu->count * fading + count;
	cpu->time_ns = cpu->time_ns * fading + time_ns;
}

void hitches_add_run(struct hitches *hitches, const struct run *run, const struct thread *thread)
{
	struct cpu_pace *cpu = &hitches->by_cpu[run->cpu];

	if (run->switched_in || thread != cpu->thread) {
		cpu->thread = thread;
		cpu->since_ns = run->start_ns;
		forget_pace(cpu);
	}
	if (!thread || hitches->instructions == NO_EVENT)
		return;
	if (run->events[hitches->instructions].counted)
		follow_pace(hitches, cpu, run);
	else
		cpu->nr_slow_runs = 0;
}

static void check_tick(struct hitches *hitches, struct cpu_pace *cpu, const struct item *item)
{
	const struct pmupipe_sample *sample = &item->ring.sample;
	uint64_t late_ns = sample->interval_ns - item->period_ns, length_ns;

	if (!cpu->thread || cpu->tick_excused || !item->period_ns || item->excluded ||
	    item->more_samples || sample->interval_ns < item->period_ns || late_ns < MIN_STALL_NS)
		return;
	/* It began between two ticks. Of a delay shorter than the period, we see the end. */
	length_ns = late_ns + MIN(item->period_ns, late_ns) / 2;
	length_ns = MIN(length_ns, sample->timestamp_ns - cpu->since_ns);
	stalls_add(hitches->stalls, (struct stall) {
		cpu->thread, NULL, STALL_LATE_TICK, sample->cpu, sample->timestamp_ns - length_ns,
		length_ns,
	});
	cpu->nr_slow_runs = 0;
}

void hitches_add_item(struct hitches *hitches, const struct item *item)
{
	struct cpu_pace *cpu;

	if (item->kind != ITEM_RING)
		return;
	cpu = &hitches->by_cpu[item->ring.sample.cpu];
	if (item->ring.kind == PMUPIPE_RING_SAMPLE) {
		check_tick(hitches, cpu, item);
		cpu->tick_excused = false;
	} else if (item->ring.kind == PMUPIPE_RING_GAP) {
		cpu->tick_excused |= item->ring.why != PMUPIPE_GAP_LATE;
	}
}
