// SPDX-License-Identifier: MIT
#include "commands/live.h"
#include "device/device.h"
#include "meter.h"
#include "read/suspects.h"
#include "util/memory.h"

static void add_run(void *context, const struct run *run)
{
	struct meter *meter = context;
	const struct description *description = &meter->description;
	struct cpu_meter *cpu = meter->by_cpu[run->cpu];

	work_add_run(description, &cpu->work, run);
	switch (run->owner) {
	case RUN_THREAD:
		census_add_run(&meter->census, run);
		break;
	case RUN_IDLE:
		cpu->idle_ns += run->end_ns - run->start_ns;
		break;
	case RUN_FOREIGN:
		work_add_run(description, &meter->foreign, run);
		break;
	case RUN_UNATTRIBUTED:
		cpu->unattributed_ns += run->end_ns - run->start_ns;
		work_add_run(description, &meter->unattributed, run);
		break;
	}
}

static void add_column(struct meter *meter, enum column_kind kind, size_t index, char *title)
{
	*append(meter->columns, meter->nr_columns) = (struct column) { kind, index, title };
}

static void choose_columns(struct meter *meter)
{
	add_column(meter, COLUMN_BUSY, 0, format("busy"));
	for (size_t i = 0; i < meter->metrics.nr; i++)
		add_column(meter, COLUMN_METRIC, i, format("%s", meter->metrics.all[i].name));
	for (size_t i = 0; i < meter->description.nr_events; i++) {
		const char *name = meter->description.events[i].name;

		/* A second copy, for another metric's group. */
		if (!strchr(name, '#'))
			add_column(meter, COLUMN_EVENT, i, format("%s/s", name));
	}
}

void meter_init(struct meter *meter, const struct pmupipe_device *device,
		const struct metric_options *metrics, uint32_t target_pid)
{
	struct description *description = &meter->description;

	*meter = (struct meter) {
		.census = { description, target_pid },
		.cpus = zeroed(device->nr_rings, sizeof(*meter->cpus)),
		.nr_cpus = device->nr_rings,
		.by_cpu = zeroed(device->nr_cpus, sizeof(struct cpu_meter *)),
	};
	live_describe(description, device);
	metrics_load(&meter->metrics, description, description->events, description->nr_events,
		     metrics);
	choose_columns(meter);
	runs_init(&meter->runs, description, add_run, meter);
	for (size_t i = 0; i < meter->nr_cpus; i++) {
		unsigned int cpu = device->rings[i].cpu;

		meter->cpus[i].cpu = cpu;
		meter->cpus[i].core_type = description_core_type(description, cpu);
		meter->by_cpu[cpu] = &meter->cpus[i];
	}
}

void meter_add(void *context, const struct item *item)
{
	struct meter *meter = context;

	silence_add(&meter->description, item);
	runs_add(&meter->runs, item);
	census_add(&meter->census, item);
}

static void clear_work(const struct meter *meter, struct work *work)
{
	work_free(&meter->description, work);
	*work = (struct work) {};
}

void meter_start_interval(struct meter *meter)
{
	for (struct cpu_meter *cpu = meter->cpus; cpu < meter->cpus + meter->nr_cpus; cpu++) {
		clear_work(meter, &cpu->work);
		cpu->idle_ns = 0;
		cpu->unattributed_ns = 0;
	}
	clear_work(meter, &meter->foreign);
	clear_work(meter, &meter->unattributed);
	meter->runs.lost_records = 0;
	census_end_interval(&meter->census);
}

void meter_free(struct meter *meter)
{
	meter_start_interval(meter);
	census_free(&meter->census);
	runs_free(&meter->runs);
	for (size_t i = 0; i < meter->nr_columns; i++)
		free(meter->columns[i].title);
	free(meter->columns);
	free(meter->cpus);
	free(meter->by_cpu);
	metrics_free(&meter->metrics);
	description_free(&meter->description);
}
