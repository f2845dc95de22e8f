// SPDX-License-Identifier: MIT
/* Stalls on the CPU: a tick that comes late, or a brief fall in the rate of instructions. */
#include "read/reader.h"
#include "stalls.h"

/* Samples in the moving average of a thread's pace. A fall that lasts longer is a new phase. */
#define MEMORY		MAX_COALESCED
#define FALL		4

struct cpu_pace {
	const struct thread *thread;
	uint64_t since_ns;	/* when it got the CPU */
	bool tick_excused;	/* the next sample is late by the module's own choice */
	unsigned int nr_samples;
	double count;		/* these two fade with each slice */
	double time_ns;
	unsigned int nr_slow;
	uint64_t slow_since_ns;
};

static struct cpu_pace *pace_of(struct stalls *stalls, unsigned int cpu)
{
	return get_or_zeroed(stalls->paces[cpu], sizeof(struct cpu_pace));
}

static void forget_pace(struct cpu_pace *cpu)
{
	*cpu = (struct cpu_pace) { cpu->thread, cpu->since_ns, cpu->tick_excused };
}

static void follow_pace(struct stalls *stalls, struct cpu_pace *cpu, const struct slice *slice)
{
	double count = (double)(int64_t)slice->events[stalls->instructions].count;
	double time_ns = (double)(int64_t)(slice->end_ns - slice->start_ns);
	unsigned int weight = slice->nr_samples;
	double fading = 1 - (double)weight / MEMORY;

	if (cpu->nr_samples == MEMORY && FALL * count * cpu->time_ns < cpu->count * time_ns) {
		if (!cpu->nr_slow)
			cpu->slow_since_ns = slice->start_ns;
		cpu->nr_slow += weight;
		if (cpu->nr_slow > MEMORY)
			forget_pace(cpu);
		return;
	}
	if (cpu->nr_slow)
		stalls_add(stalls, &(struct stall) {
			cpu->thread, NULL, STALL_SLOW, slice->cpu, cpu->slow_since_ns,
			slice->start_ns - cpu->slow_since_ns,
		});
	cpu->nr_slow = 0;
	cpu->nr_samples = MIN(cpu->nr_samples + weight, MEMORY);
	cpu->count = cpu->count * fading + count;
	cpu->time_ns = cpu->time_ns * fading + time_ns;
}

void on_cpu_add_slice(struct stalls *stalls, const struct slice *slice, const struct thread *thread)
{
	struct cpu_pace *cpu = pace_of(stalls, slice->cpu);

	if (slice->switched_in || thread != cpu->thread) {
		cpu->thread = thread;
		cpu->since_ns = slice->start_ns;
		forget_pace(cpu);
	}
	if (!thread || stalls->instructions == NO_EVENT)
		return;
	if (slice->events[stalls->instructions].counted_ns == slice->end_ns - slice->start_ns)
		follow_pace(stalls, cpu, slice);
	else
		cpu->nr_slow = 0;
}

static void check_tick(struct stalls *stalls, struct cpu_pace *cpu, const struct sample *sample)
{
	uint64_t time_ns = sample->end_ns - sample->start_ns;
	uint64_t late_ns = time_ns - MIN(time_ns, sample->period_ns), length_ns;

	if (!cpu->thread || cpu->tick_excused || !sample->period_ns || late_ns < MIN_STALL_NS)
		return;
	/* It began between two ticks. Of a delay shorter than the period, we see the end. */
	length_ns = late_ns + MIN(sample->period_ns, late_ns) / 2;
	length_ns = MIN(length_ns, sample->end_ns - cpu->since_ns);
	stalls_add(stalls, &(struct stall) {
		cpu->thread, NULL, STALL_LATE_TICK, sample->cpu, sample->end_ns - length_ns,
		length_ns,
	});
	cpu->nr_slow = 0;
}

void on_cpu_add_sample(struct stalls *stalls, const struct sample *sample, bool is_admitted)
{
	struct cpu_pace *cpu = pace_of(stalls, sample->cpu);

	if (is_admitted && sample->nr_samples == 1)
		check_tick(stalls, cpu, sample);
	cpu->tick_excused = false;
}

void on_cpu_add_gap(struct stalls *stalls, const struct gap *gap)
{
	if (gap->cause != GAP_LATE && gap->cause != GAP_LOST_SWITCHES)
		pace_of(stalls, gap->cpu)->tick_excused = true;
}
