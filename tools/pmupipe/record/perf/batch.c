// SPDX-License-Identifier: MIT
#include <sys/stat.h>

#include "batch.h"

#define INITIAL_PID_NAMESPACE	0xeffffffc

static struct account *new_account(const struct plan *plan)
{
	return zeroed(1, sizeof(struct account) + plan_columns(plan) * sizeof(uint64_t));
}

struct account *batch_account(const struct batch *batch, struct perf_task *task)
{
	struct account **account = &task->accounts[batch->events->cpu];

	return *account ?: (*account = new_account(batch->plan));
}

void batch_init(struct batch *batch, const struct plan *plan, const struct cpu_events *events,
		struct tasks *tasks)
{
	*batch = (struct batch) {
		plan, events, tasks,
		sizeof(struct perf_slice) + plan_columns(plan) * sizeof(uint64_t), .number = 1,
		.id = plan->is_of_program ? PMUPIPE_ID_FOREIGN : PMUPIPE_ID_UNKNOWN,
		.of_cpu = plan->is_of_program ? NULL : new_account(plan), new_account(plan),
	};
	batch->account = batch->of_cpu;
}

void batch_free(struct batch *batch)
{
	free(batch->slices.data);
	free(batch->of_cpu);
	free(batch->unattributed);
}

static struct perf_slice *nth_slice(const struct batch *batch, uint32_t number)
{
	return (void *)(batch->slices.data + (number - 1) * batch->slice_bytes);
}

static struct perf_slice *end_slice(struct batch *batch, uint64_t end_ns, enum slice_end end)
{
	struct perf_slice *slice = (void *)buffer_end(&batch->slices, batch->slice_bytes);
	struct account *account = batch->account;

	batch->slices.used += batch->slice_bytes;
	end_ns = MAX(end_ns, batch->last_ns);
	memset(slice, 0, batch->slice_bytes);
	slice->end_ns = end_ns;
	slice->time_ns = end_ns - batch->last_ns;
	slice->end = end;
	slice->account = account;
	slice->major_faults = batch->major_faults;
	batch->major_faults = 0;
	slice->is_idle = !batch->task && batch->id == PMUPIPE_ID_IDLE;
	batch->last_ns = end_ns;
	if (!account)
		return slice;
	if (account->batch != batch->number) {
		account->batch = batch->number;
		account->last_open = 0;
		account->open_ns = 0;
	}
	slice->earlier_open = account->last_open;
	account->last_open = batch->slices.used / batch->slice_bytes;
	account->open_ns += slice->time_ns;
	return slice;
}

/* Takes its share out of @left, of which @left_ns is the time. The last gets all that remains. */
static void take_share(struct batch *batch, struct perf_slice *slice, uint64_t *left,
		       uint64_t *left_ns)
{
	size_t nr_columns = plan_columns(batch->plan);
	bool takes_all = slice->time_ns >= *left_ns;
	double share = takes_all ? 1 : (double)slice->time_ns / (double)*left_ns;

	for (size_t i = 0; i < nr_columns; i++) {
		uint64_t count = takes_all ? left[i] : (uint64_t)(share * (double)left[i] + 0.5);

		slice->counts[i] += count;
		slice->account->given[i] += count;
		left[i] -= count;
	}
	*left_ns -= slice->time_ns;
	slice->account = NULL;
}

/* For the slice that has just ended. What the last batch gave in advance is not given again. */
static void settle(struct batch *batch, const struct group_values *values)
{
	const struct group *group = &batch->events->groups[1];
	struct account *account = batch->account;
	uint64_t left[MAX_COLUMNS];

	if (!account || values->nr != group->nr_members)
		return;
	memset(left, 0, plan_columns(batch->plan) * sizeof(*left));
	for (unsigned int i = 1; i < group->nr_members; i++) {
		unsigned int column = group->columns[i];

		if (column != NO_COLUMN && values->counts[i] > account->given[column])
			left[column] = values->counts[i] - account->given[column];
	}
	while (account->last_open) {
		struct perf_slice *slice = nth_slice(batch, account->last_open);

		account->last_open = slice->earlier_open;
		take_share(batch, slice, left, &account->open_ns);
	}
}

/*
 * A user who may not see the kernel gets no tick that lands there, so they are made up from the
 * thread's time. Threads may share one timer, hence a period's margin.
 */
static void add_withheld_ticks(struct batch *batch, uint64_t end_ns, bool ends_with_tick)
{
	int64_t period_ns = (int64_t)batch->plan->period_ns, nr;
	uint64_t start_ns = batch->last_ns, time_ns = MAX(end_ns, start_ns) - start_ns;
	struct account *account = batch->account;

	if (!account || batch->plan->machine->access != ACCESS_USER || batch->throttled_ns)
		return;
	account->unsampled_ns += (int64_t)time_ns - (ends_with_tick ? period_ns : 0);
	nr = account->unsampled_ns / period_ns - 1;
	for (int64_t i = 1; i <= nr; i++) {
		end_slice(batch, start_ns + i * (time_ns / (nr + 1)), END_TICK);
		account->unsampled_ns -= period_ns;
	}
}

static void switch_to(struct batch *batch, uint64_t time_ns, struct perf_task *task, uint32_t id,
		      enum pmupipe_departure departure)
{
	struct perf_slice *slice;

	add_withheld_ticks(batch, time_ns, false);
	slice = end_slice(batch, time_ns, END_SWITCH);
	slice->next = task;
	slice->next_id = id;
	slice->departure = batch->task && batch->task->exit_ns &&
			   batch->task->exit_ns <= time_ns && departure == PMUPIPE_DEPARTURE_OTHER ?
			   PMUPIPE_DEPARTURE_EXITED : departure;
	if (batch->at_switch)
		settle(batch, batch->at_switch);
	batch->at_switch = NULL;
	batch->nr_switches++;

	if (batch->task)
		batch->task->nr_running--;
	if (task)
		task->nr_running++;
	batch->task = task;
	batch->id = id;
	batch->is_known = true;
	batch->account = batch->of_cpu ?: task ? batch_account(batch, task) : NULL;
}

void batch_assume(struct batch *batch, struct perf_task *task, uint32_t id)
{
	switch_to(batch, batch->last_ns, task, id, PMUPIPE_DEPARTURE_NONE);
}

/* In a container, perf gives the id 0 to the tasks outside it as well. */
static uint32_t id_of_no_task(uint32_t tid)
{
	static ino_t namespace;
	struct stat file;

	if (!namespace)
		namespace = stat("/proc/self/ns/pid", &file) ? INITIAL_PID_NAMESPACE : file.st_ino;
	if (tid)
		return PMUPIPE_ID_UNKNOWN;
	return namespace == INITIAL_PID_NAMESPACE ? PMUPIPE_ID_IDLE : PMUPIPE_ID_FOREIGN;
}

static void arrive(struct batch *batch, struct sample_id id, uint64_t since_ns,
		   enum pmupipe_departure departure)
{
	bool is_task = pmupipe_id_is_task(id.pid) && pmupipe_id_is_task(id.tid);

	switch_to(batch, since_ns, is_task ? tasks_get(batch->tasks, id) : NULL,
		  is_task ? id.tid : id_of_no_task(id.tid), departure);
}

/* A task that has been reaped has no id any more, but runs on until its last switch. */
static void make_current(struct batch *batch, struct sample_id id, bool has_just_come)
{
	if (!batch->plan->has_switches ||
	    (batch->is_known && (id.tid == batch->id || !pmupipe_id_is_task(id.tid))))
		return;
	arrive(batch, id, batch->is_known || has_just_come ? id.time_ns : batch->last_ns,
	       batch->task ? PMUPIPE_DEPARTURE_OTHER : PMUPIPE_DEPARTURE_NONE);
}

static void add_sample(struct batch *batch, const struct sample_record *sample)
{
	make_current(batch, sample->id, false);
	if (!is_tick(sample)) {
		if (sample->header.size == sizeof(*sample) + sizeof(*sample->rest))
			batch->major_faults++;
		else
			batch->at_switch = (const void *)(sample->rest + 1);
		return;
	}
	add_withheld_ticks(batch, sample->id.time_ns, true);
	end_slice(batch, sample->id.time_ns, END_TICK)->tick = sample;
	if (batch->plan->ticks_have_counts)
		settle(batch, values_of(sample));
}

/* Most records are of these, so they are spared the cost of a slice each. */
size_t batch_add_ticks(struct batch *batch, const struct perf_event_header *record, const void *end,
		       uint64_t until_ns)
{
	const struct sample_record *first = (const void *)record, *last = first, *next;
	const struct plan *plan = batch->plan;
	uint64_t longest_ns = plan->machine->access == ACCESS_USER ? plan->period_ns * 3 / 2 :
								     UINT64_MAX;
	bool has_faults = plan->has_switches;
	struct perf_slice *slice;
	uint64_t nr = 0;

	if (record->type != PERF_RECORD_SAMPLE || !plan->ticks_have_counts || !is_tick(first) ||
	    !batch->account || values_of(first)->nr != batch->events->groups[1].nr_members)
		return 0;
	for (next = next_sample(last); (const void *)next < end; next = next_sample(last), nr++) {
		if (next->header.type != PERF_RECORD_SAMPLE ||
		    (const void *)next_sample(next) > end || next->id.tid != first->id.tid ||
		    values_of(next)->nr == 1 || next->id.time_ns > until_ns ||
		    next->id.time_ns - last->id.time_ns > longest_ns ||
		    (has_faults && values_of(next)->counts[1] != values_of(first)->counts[1]))
			break;
		last = next;
	}
	if (!nr)
		return 0;
	slice = end_slice(batch, last->id.time_ns, END_TICKS);
	slice->tick = first;
	slice->nr_ticks = nr;
	slice->last_tick = last;
	batch->account->unsampled_ns += (int64_t)(slice->time_ns - nr * plan->period_ns);
	settle(batch, values_of(last));
	return (const char *)next - (const char *)next_sample(first);
}

static void add_switch(struct batch *batch, const struct switch_record *record)
{
	bool is_preempted = record->header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
	enum pmupipe_departure departure = is_preempted ? PMUPIPE_DEPARTURE_PREEMPTED :
							  PMUPIPE_DEPARTURE_OTHER;
	bool leaves = record->header.misc & PERF_RECORD_MISC_SWITCH_OUT;
	struct sample_id id = *id_of(&record->header);

	make_current(batch, id, !leaves);
	if (leaves && batch->plan->is_of_program)
		switch_to(batch, id.time_ns, NULL, PMUPIPE_ID_FOREIGN, departure);
	else if (leaves)
		arrive(batch, (struct sample_id) { record->pid, record->tid, id.time_ns },
		       id.time_ns, departure);
}

/* Whoever has the CPU may have left it, so the next record must say. */
static void add_loss(struct batch *batch, const struct lost_record *record)
{
	batch->at_switch = NULL;
	if (batch->plan->has_switches)
		switch_to(batch, batch->last_ns, NULL, PMUPIPE_ID_UNKNOWN, PMUPIPE_DEPARTURE_NONE);
	/* Its counts are not lost, but nobody's. */
	batch->account = batch->of_cpu ?: batch->unattributed;
	end_slice(batch, id_of(&record->header)->time_ns, END_LOST)->nr_missing = record->nr;
	batch->account = batch->of_cpu;
	if (batch->plan->is_of_program)
		batch_assume(batch, NULL, PMUPIPE_ID_FOREIGN);
}

static void end_throttling(struct batch *batch, uint64_t time_ns)
{
	uint64_t nr_ticks = (time_ns - MIN(batch->throttled_ns, time_ns)) / batch->plan->period_ns;

	if (batch->throttled_ns && nr_ticks)
		end_slice(batch, time_ns, END_THROTTLED)->nr_missing = nr_ticks;
	batch->throttled_ns = 0;
}

void batch_add(struct batch *batch, const struct perf_event_header *record)
{
	const struct sample_id *id = id_of(record);

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		add_sample(batch, (const void *)record);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		add_switch(batch, (const void *)record);
		break;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
		make_current(batch, *id, false);
		/* Again, for its new name. */
		if (batch->task && record->type == PERF_RECORD_COMM)
			switch_to(batch, id->time_ns, batch->task, batch->id,
				  PMUPIPE_DEPARTURE_NONE);
		break;
	case PERF_RECORD_EXIT:
		/* A thread's own events end here, and tell of no last switch. */
		if (batch->plan->is_of_program && (!batch->is_known || id->tid == batch->id)) {
			make_current(batch, *id, false);
			switch_to(batch, id->time_ns, NULL, PMUPIPE_ID_FOREIGN,
				  PMUPIPE_DEPARTURE_OTHER);
		}
		break;
	case PERF_RECORD_LOST:
		add_loss(batch, (const void *)record);
		break;
	case PERF_RECORD_THROTTLE:
		batch->throttled_ns = batch->throttled_ns ?: id->time_ns;
		break;
	case PERF_RECORD_UNTHROTTLE:
		end_throttling(batch, id->time_ns);
		break;
	default:
		break;
	}
}

/* An idle CPU counts next to nothing, so it gets a share only if nothing else ran. */
static void share_rest(struct batch *batch, uint64_t *left)
{
	uint64_t busy_ns = 0, idle_ns = 0;

	for_each_slice(slice, batch) {
		if (slice->account)
			*(slice->is_idle ? &idle_ns : &busy_ns) += slice->time_ns;
	}
	if (busy_ns)
		idle_ns = 0;
	for_each_slice(slice, batch) {
		uint64_t *left_ns = slice->is_idle ? &idle_ns : &busy_ns;

		if (slice->account && *left_ns)
			take_share(batch, slice, left, left_ns);
	}
}

void batch_close(struct batch *batch, uint64_t end_ns, const uint64_t *counts)
{
	size_t nr_columns = plan_columns(batch->plan);
	uint64_t left[MAX_COLUMNS];

	add_withheld_ticks(batch, end_ns, false);
	end_slice(batch, end_ns, END_BATCH);
	for (size_t i = 0; i < nr_columns; i++)
		left[i] = counts[i] - MIN(counts[i], batch->given[i]);
	/* One thread may have got in advance what now turns out to be another's. */
	for_each_slice(slice, batch) {
		for (size_t i = 0; i < nr_columns; i++) {
			slice->counts[i] = MIN(slice->counts[i], left[i]);
			left[i] -= slice->counts[i];
		}
	}
	share_rest(batch, left);
	for (size_t i = 0; i < nr_columns; i++)
		batch->given[i] = MAX(batch->given[i], counts[i] - left[i]);
}

void batch_restart(struct batch *batch)
{
	batch->slices.used = 0;
	batch->number++;
	batch->start_ns = batch->last_ns;
	batch->nr_switches = 0;
	batch->at_switch = NULL;
}
