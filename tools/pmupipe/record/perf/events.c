// SPDX-License-Identifier: MIT
#include <sys/mman.h>
#include <unistd.h>

#include "events.h"
#include "records.h"
#include "util/memory.h"
#include "util/parse.h"

/* While a child exits, its copy of a group is incomplete for a moment. */
#define READ_TRIES	1000

struct attachment {
	struct cpu_events *events;
	const struct plan *plan;
	pid_t tid;
	bool is_gone;
};

static void refuse(const struct attachment *to, int err)
{
	if (err == -EMFILE || err == -ENFILE)
		errx(EXIT_FAILURE,
		     "perf events need a descriptor for each thread, CPU and event: raise ulimit -n, or choose threads with -t");
	if ((err == -EACCES || err == -EPERM) && to->tid > 0)
		errx(EXIT_FAILURE, "thread %d is not this user's to count: run this as its user, or as root",
		     to->tid);
	errx(EXIT_FAILURE, "cannot open a perf event on CPU %u: %s: run 'pmupipe doctor'",
	     to->events->cpu, strerror(-err));
}

static int open_event(struct attachment *to, struct perf_event_attr attr, int group_fd)
{
	struct cpu_events *events = to->events;
	int fd = to->is_gone ? -ESRCH : perf_open(&attr, to->tid, (int)events->cpu, group_fd);

	to->is_gone = fd == -ESRCH;
	if (fd >= 0)
		*append(events->fds, events->nr_fds) = fd;
	if (fd >= 0 && (attr.sample_period || attr.task))
		ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, events->ring_fd);
	return fd;
}

/* The first member is the leader. */
static void add_member(struct attachment *to, struct group *group, struct perf_event_attr attr,
		       unsigned int column)
{
	int fd;

	/* The time would cost each sample a reading of the clock. */
	attr.read_format = PERF_FORMAT_GROUP |
			   (attr.sample_period ? 0 : PERF_FORMAT_TOTAL_TIME_RUNNING);
	attr.sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	attr.sample_id_all = true;
	attr.inherit = to->tid >= 0 && to->plan->inherits;
	attr.disabled = !group->nr_members;
	attr.enable_on_exec = !group->nr_members && !to->tid;
	fd = open_event(to, attr, group->nr_members ? group->fd : -1);
	/* The small cores of a hybrid x86 take no generic event. */
	if (fd == -ENOENT && is_event_column(column))
		to->events->present &= ~(UINT64_C(1) << (column - FIRST_EVENT_COLUMN));
	else if (fd < 0 && !to->is_gone)
		refuse(to, fd);
	if (fd < 0)
		return;
	group->fd = group->nr_members ? group->fd : fd;
	group->read_fd = attr.sample_period ? group->read_fd : fd;
	group->columns[group->nr_members++] = column;
}

static struct perf_event_attr clock_attr(const struct plan *plan)
{
	struct perf_event_attr attr = machine_software_attr(plan->machine, PERF_COUNT_SW_CPU_CLOCK);

	attr.sample_period = plan->period_ns;
	attr.sample_type = sample_type_of(plan);
	/* The kernel would soon throttle it there, and with it all of its group. */
	attr.exclude_idle = true;
	if (plan->has_stacks) {
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN |
				    (USER_REGISTERS ? PERF_SAMPLE_REGS_USER : 0);
		attr.sample_regs_user = USER_REGISTERS;
		attr.exclude_callchain_kernel = true;
	}
	return attr;
}

static void add_clock(struct attachment *to, struct group *group)
{
	const struct plan *plan = to->plan;
	const struct machine *machine = plan->machine;
	struct perf_event_attr attr =
		machine_software_attr(machine, PERF_COUNT_SW_CONTEXT_SWITCHES);

	add_member(to, group, clock_attr(plan), NO_COLUMN);
	if (!plan->has_switches)
		return;
	add_member(to, group, machine_software_attr(machine, PERF_COUNT_SW_PAGE_FAULTS_MIN),
		   COLUMN_MINOR_FAULTS);
	attr.sample_period = 1;
	attr.sample_type = sample_type_of(plan) | PERF_SAMPLE_PERIOD;
	if (plan->ticks_have_counts && !plan->is_of_program)
		add_member(to, group, attr, NO_COLUMN);
}

static void keep(struct cpu_events *events, const struct group *group)
{
	if (group->nr_members)
		*append(events->groups, events->nr_groups) = *group;
}

/*
 * The kernel swaps the events of a parent and a child that has inherited all of them, and then
 * the child's exec would enable ours. The ring's event prevents that, but before Linux 6.2 the
 * PMU's events are swapped by themselves.
 */
static void prevent_swapping(struct attachment *to)
{
	struct perf_event_attr attr = machine_attr(to->plan->machine, to->plan->events.events);

	attr.disabled = true;
	open_event(to, attr, -1);
}

void cpu_events_attach(struct cpu_events *events, const struct plan *plan, pid_t tid)
{
	struct perf_event_attr attr = machine_software_attr(plan->machine, PERF_COUNT_SW_DUMMY);
	struct attachment to = { events, plan, tid };
	struct group sideband = { .number = SIDEBAND };

	attr.context_switch = plan->has_switches;
	attr.task = plan->has_switches;
	attr.comm = plan->has_switches;
	attr.comm_exec = plan->has_switches;
	add_member(&to, &sideband, attr, NO_COLUMN);
	/* These are rare and slow, so a sample of each costs less than a count in every tick. */
	attr = machine_software_attr(plan->machine, PERF_COUNT_SW_PAGE_FAULTS_MAJ);
	attr.sample_period = 1;
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD;
	if (plan->has_switches)
		add_member(&to, &sideband, attr, NO_COLUMN);
	keep(events, &sideband);

	for (unsigned int number = 0; number < plan->nr_groups; number++) {
		struct group group = { .read_fd = -1, number };

		if (!number)
			add_clock(&to, &group);
		for (unsigned int i = 0; i < plan->events.nr; i++)
			if (plan->groups[i] == number && events->present >> i & 1)
				add_member(&to, &group,
					   machine_attr(plan->machine, &plan->events.events[i]),
					   FIRST_EVENT_COLUMN + i);
		keep(events, &group);
	}
	if (!tid && plan->events.nr)
		prevent_swapping(&to);
}

static uint64_t present_on(const struct plan *plan, unsigned int cpu)
{
	const struct machine *machine = plan->machine;
	uint64_t present = 0;

	for (size_t type = 0; type < machine->nr_pmus; type++)
		for (unsigned int i = 0; i < plan->events.nr; i++)
			if (pmupipe_cpus_has(&machine->pmus[type].cpus, cpu) &&
			    machine_supports(machine, type, &plan->events.events[i]) !=
			    PMUPIPE_EVENT_ABSENT)
				present |= UINT64_C(1) << i;
	return present;
}

/* The ring is that of an event of our own, since one of a thread that has exited polls ready. */
bool cpu_events_open(struct cpu_events *events, const struct plan *plan, unsigned int cpu,
		     size_t ring_bytes)
{
	struct perf_event_attr attr = machine_software_attr(plan->machine, PERF_COUNT_SW_DUMMY);
	struct attachment to = { events, plan, plan->is_of_program ? 0 : -1 };

	*events = (struct cpu_events) {
		cpu, .ring_bytes = ring_bytes, .present = present_on(plan, cpu),
	};
	attr.disabled = true;
	attr.watermark = true;
	attr.wakeup_watermark = ring_bytes / 2;
	events->ring_fd = open_event(&to, attr, -1);
	if (events->ring_fd == -ENODEV)
		return false;
	if (events->ring_fd < 0)
		refuse(&to, events->ring_fd);
	events->ring = mmap(NULL, getpagesize() + ring_bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
			    events->ring_fd, 0);
	if (events->ring == MAP_FAILED)
		errx(EXIT_FAILURE,
		     "perf's rings exceed the memory that this user may lock: lower --buffer-size, or raise ulimit -l or kernel.perf_event_mlock_kb");
	return true;
}

/* The sideband is first on and last off, so that nothing is counted of an unknown thread. */
void cpu_events_control(const struct cpu_events *events, unsigned long request)
{
	for (size_t i = 0; i < events->nr_groups; i++) {
		size_t nth = request == PERF_EVENT_IOC_ENABLE ? i : events->nr_groups - 1 - i;

		ioctl(events->groups[nth].fd, request, 0);
	}
}

static void add_group(const struct group *group, struct cpu_reading *reading)
{
	struct { uint64_t nr, running_ns, counts[MAX_COLUMNS + 2]; } values;
	int tries = 0;

	while (read(group->read_fd, &values, sizeof(values)) <= 0) {
		if (errno != ECHILD || ++tries == READ_TRIES)
			return;
		usleep(tries);
	}
	reading->running_ns[group->number] += values.running_ns;
	for (unsigned int i = 0; i < MIN(values.nr, group->nr_members); i++)
		if (group->columns[i] != NO_COLUMN)
			reading->counts[group->columns[i]] += values.counts[i];
}

void cpu_events_read(const struct cpu_events *events, struct cpu_reading *reading)
{
	*reading = (struct cpu_reading) {};
	for (size_t i = 0; i < events->nr_groups; i++)
		if (events->groups[i].read_fd >= 0)
			add_group(&events->groups[i], reading);
}

void cpu_events_close(struct cpu_events *events)
{
	while (events->nr_fds)
		close(events->fds[--events->nr_fds]);
	munmap(events->ring, getpagesize() + events->ring_bytes);
	free(events->fds);
	free(events->groups);
}
