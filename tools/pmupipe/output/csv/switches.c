// SPDX-License-Identifier: MIT
#include "csv.h"

struct switches {
	struct output output;
	struct running {
		struct owner owner;
		const struct thread *thread;
	} by_cpu[PMUPIPE_MAX_CPUS];
};

static void put_titles(void *output)
{
	fputs("timestamp_ns,cpu,prev_pid,prev_tid,prev_comm,prev_state,next_pid,next_tid,next_comm\n",
	      ((struct output *)output)->out);
}

static void put_task(FILE *out, struct running task)
{
	static const char *const names[] = { "(unattributed)", "(idle)", "(other namespaces)" };

	csv_owner(out, task.owner);
	csv_text(out, task.thread ? task.thread->comm : names[task.owner.kind]);
}

static void put_switch(void *context, const struct slice *slice, const struct thread *thread)
{
	struct switches *switches = context;
	struct running *previous = &switches->by_cpu[slice->cpu];
	FILE *out = switches->output.out;

	if (!slice->switched_in)
		return;
	fprintf(out, "%" PRIu64 ",%u", slice->start_ns, slice->cpu);
	put_task(out, *previous);
	fprintf(out, ",%s", prev_state_name(slice->prev_state) ?: "");
	*previous = (struct running) { slice->owner, thread };
	put_task(out, *previous);
	fputc('\n', out);
	switches->output.has_data = true;
}

EXPORT_FORMAT(switches, "csv", "switches", .summary = "a row for each task switch",
	      .lack = "task switches: record without --no-pmu and --no-threads",
	      .size = sizeof(struct switches), put_titles, .observer.on_slice = put_switch);
