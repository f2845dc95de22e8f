// SPDX-License-Identifier: MIT
#include <glob.h>
#include <libgen.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "machine.h"
#include "profiler/thread_counters.h"
#include "util/memory.h"
#include "util/process.h"

#define CPU_DIRECTORY	"/sys/devices/system/cpu"
#define COMMON_EVENTS	0x40
#define LL_CACHE	0x32
#define LL_CACHE_MISS	0x33

#define CACHE(cache, result) \
	(PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16)

/* Away from Arm, an event's code only says which of perf's generic events it is. */
static const struct {
	uint32_t code, type;
	uint64_t config;
} generic_events[] = {
	{ 0x11, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ 0x08, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	{ 0x21, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ 0x10, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
	{ 0x22, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
	{ 0x1d, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES },
	{ 0x23, PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND },
	{ 0x24, PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND },
	{ LL_CACHE, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES },
	{ LL_CACHE_MISS, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
	{ 0x04, PERF_TYPE_HW_CACHE, CACHE(L1D, ACCESS) },
	{ 0x03, PERF_TYPE_HW_CACHE, CACHE(L1D, MISS) },
	{ 0x14, PERF_TYPE_HW_CACHE, CACHE(L1I, ACCESS) },
	{ 0x01, PERF_TYPE_HW_CACHE, CACHE(L1I, MISS) },
	{ 0x36, PERF_TYPE_HW_CACHE, CACHE(LL, ACCESS) },
	{ 0x37, PERF_TYPE_HW_CACHE, CACHE(LL, MISS) },
	{ 0x25, PERF_TYPE_HW_CACHE, CACHE(DTLB, ACCESS) },
	{ 0x05, PERF_TYPE_HW_CACHE, CACHE(DTLB, MISS) },
	{ 0x26, PERF_TYPE_HW_CACHE, CACHE(ITLB, ACCESS) },
	{ 0x02, PERF_TYPE_HW_CACHE, CACHE(ITLB, MISS) },
	{ 0x12, PERF_TYPE_HW_CACHE, CACHE(BPU, ACCESS) },
};

static const bool is_arm = PMUPIPE_HAS_COUNTERS;

int perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd)
{
	int fd = (int)syscall(SYS_perf_event_open, attr, pid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

/* Returns 0 or the errno. */
static int try_open(struct perf_event_attr attr, pid_t pid, int cpu)
{
	int fd = perf_open(&attr, pid, cpu, -1);

	if (fd >= 0)
		close(fd);
	return fd < 0 ? -fd : 0;
}

struct perf_event_attr machine_software_attr(const struct machine *machine, uint64_t config)
{
	return (struct perf_event_attr) {
		PERF_TYPE_SOFTWARE, sizeof(struct perf_event_attr), config,
		.exclude_kernel = machine->access < ACCESS_KERNEL,
		.exclude_hv = machine->access < ACCESS_KERNEL,
		/* All that share a group or a ring must have one clock. */
		.use_clockid = true, .clockid = CLOCK_MONOTONIC_RAW,
	};
}

struct perf_event_attr machine_attr(const struct machine *machine,
				    const struct pmupipe_event *event)
{
	struct perf_event_attr attr = machine_software_attr(machine, event->code);

	attr.type = is_arm ? PERF_TYPE_RAW : PERF_TYPE_MAX;
	for (size_t i = 0; !is_arm && !event->is_raw && i < ARRAY_SIZE(generic_events); i++) {
		if (generic_events[i].code == event->code) {
			attr.type = generic_events[i].type;
			attr.config = generic_events[i].config;
		}
	}
	attr.exclude_user = !!(event->flags & PMUPIPE_EVENT_EXCLUDE_USER);
	attr.exclude_kernel |= !!(event->flags & PMUPIPE_EVENT_EXCLUDE_KERNEL);
	attr.exclude_hv |= !!event->flags;
	return attr;
}

static void probe_access(struct machine *machine)
{
	for (machine->access = ACCESS_CPUS; machine->access; machine->access--) {
		bool is_whole = machine->access == ACCESS_CPUS;

		machine->refusal = try_open(machine_software_attr(machine, PERF_COUNT_SW_DUMMY),
					    is_whole ? -1 : 0, is_whole ? sched_getcpu() : -1);
		if (!machine->refusal)
			return;
	}
}

/* Takes over @path. The number follows any "=". */
static uint64_t read_number(char *path, uint64_t otherwise)
{
	char line[LINE_BYTES];

	first_line(path, line);
	free(path);
	return *line ? strtoull(strchr(line, '=') ? strchr(line, '=') + 1 : line, NULL, 0) :
		       otherwise;
}

static void read_events(struct pmupipe_ioc_pmu *pmu, const char *directory)
{
	char *pattern = format("%s/events/*", directory);
	glob_t found = {};

	glob(pattern, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		uint64_t code = read_number(format("%s", found.gl_pathv[i]), UINT64_MAX);

		if (code < COMMON_EVENTS)
			pmu->out_common_events |= UINT64_C(1) << code;
		else if (code - PMUPIPE_EXTENDED_EVENT_BASE < COMMON_EVENTS)
			pmu->out_extended_events |= UINT64_C(1) << code % COMMON_EVENTS;
	}
	globfree(&found);
	free(pattern);
}

static uint32_t midr_of(unsigned int cpu)
{
	return read_number(format(CPU_DIRECTORY "/cpu%u/regs/identification/midr_el1", cpu), 0);
}

/* One driver may serve cores of several types. @directory is NULL if there is no Arm PMU. */
static void add_pmus(struct machine *machine, const char *name, const char *cpus_path,
		     const char *directory)
{
	size_t first = machine->nr_pmus;
	struct pmupipe_error error;
	struct pmupipe_cpus cpus;
	char line[LINE_BYTES];

	if (pmupipe_cpus_parse(&cpus, first_line(cpus_path, line), PMUPIPE_MAX_CPUS, &error))
		return;
	for (unsigned int cpu = 0; cpu < machine->nr_cpus; cpu++) {
		uint32_t midr = pmupipe_cpus_has(&cpus, cpu) ? midr_of(cpu) : 0;
		size_t i = first;

		if (!pmupipe_cpus_has(&cpus, cpu))
			continue;
		while (i < machine->nr_pmus && midr && machine->pmus[i].public.midr != midr)
			i++;
		if (i == machine->nr_pmus) {
			*append(machine->pmus, machine->nr_pmus) = (struct pmupipe_core_pmu) {
				.public.midr = midr, .raw.out_midr = midr,
				.public.name = i == first ? format("%s", name) :
							    format("%s#%zu", name, i - first + 1),
			};
			if (directory)
				read_events(&machine->pmus[i].raw, directory);
		}
		pmupipe_cpus_add(&machine->pmus[i].cpus, cpu);
	}
}

static void find_arm_pmus(struct machine *machine)
{
	glob_t found = {};

	glob(PMUPIPE_CORE_PMUS "/cpus", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *directory = format("%s", found.gl_pathv[i]);

		dirname(directory);
		add_pmus(machine, strrchr(directory, '/') + 1, found.gl_pathv[i], directory);
		free(directory);
	}
	globfree(&found);
}

/* perf refuses to sample with a PMU for which the firmware names no interrupt. */
static bool lacks_interrupt(const struct machine *machine, const struct pmupipe_event *event)
{
	struct perf_event_attr attr = machine_attr(machine, event);

	attr.sample_period = INT32_MAX;
	attr.disabled = true;
	return try_open(attr, 0, -1) == EOPNOTSUPP;
}

void machine_probe(struct machine *machine)
{
	const struct pmupipe_event cycles = { .code = PMUPIPE_CPU_CYCLES };

	*machine = (struct machine) {
		.nr_cpus = MIN(sysconf(_SC_NPROCESSORS_CONF), PMUPIPE_MAX_CPUS),
	};
	probe_access(machine);
	find_arm_pmus(machine);
	machine->has_pmu = is_arm ? machine->nr_pmus :
				    !try_open(machine_attr(machine, &cycles), 0, -1);
	machine->lacks_interrupt = is_arm && lacks_interrupt(machine, &cycles);
	if (!machine->nr_pmus)
		add_pmus(machine, machine->has_pmu ? "cpu" : "no_pmu", CPU_DIRECTORY "/online",
			 NULL);
	for (size_t i = 0; i < machine->nr_pmus; i++)
		machine->pmus[i].public.cpus = checked(pmupipe_cpus_format(&machine->pmus[i].cpus));
}

void machine_free(struct machine *machine)
{
	for (size_t i = 0; i < machine->nr_pmus; i++) {
		free((char *)machine->pmus[i].public.name);
		free((char *)machine->pmus[i].public.cpus);
	}
	free(machine->pmus);
}

char *machine_explain(const struct machine *machine, enum perf_access needed)
{
	static const int levels[] = { [ACCESS_USER] = 2, [ACCESS_KERNEL] = 1, [ACCESS_CPUS] = 0 };
	int level = (int)read_number(format("/proc/sys/kernel/perf_event_paranoid"), INT32_MAX);

	if (level == INT32_MAX && machine->refusal != EPERM && machine->refusal != EACCES)
		return format("this kernel has no perf events: use one with CONFIG_PERF_EVENTS");
	if (level == INT32_MAX || level <= levels[needed])
		return format("a sandbox forbids perf_event_open(): give the container CAP_PERFMON, as with 'docker run --cap-add PERFMON'");
	return format("kernel.perf_event_paranoid is %d: run 'sudo sysctl kernel.perf_event_paranoid=%d'",
		      level, levels[needed]);
}

void machine_resolve(const struct machine *machine, struct pmupipe_event *event)
{
	bool is_there = !is_arm;

	for (size_t i = 0; i < machine->nr_pmus; i++)
		is_there |= pmupipe_pmu_has(&machine->pmus[i], event->code);
	if (!is_there)
		event->code = event->fallback_code;
	/* Elsewhere, perf means the last level by these. */
	if (!is_arm && !strncasecmp(event->name, "cache-", strlen("cache-")))
		event->code = strcasestr(event->name, "misses") ? LL_CACHE_MISS : LL_CACHE;
}

enum pmupipe_support machine_supports(const struct machine *machine, size_t core_type,
				      const struct pmupipe_event *event)
{
	struct perf_event_attr attr = machine_attr(machine, event);

	if (machine->has_pmu && is_arm)
		return pmupipe_pmu_support(&machine->pmus[core_type], event);
	if (!machine->has_pmu || attr.type == PERF_TYPE_MAX || try_open(attr, 0, -1))
		return PMUPIPE_EVENT_ABSENT;
	return PMUPIPE_EVENT_PRESENT;
}

static bool fits_on(const struct machine *machine, int cpu,
		    const struct pmupipe_event *const *events, size_t nr)
{
	struct { uint64_t value, running_ns; } reading = {};
	int fds[PMUPIPE_MAX_EVENTS];
	size_t nr_open = 0;

	for (; nr_open < nr; nr_open++) {
		struct perf_event_attr attr = machine_attr(machine, events[nr_open]);

		attr.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;
		attr.disabled = !nr_open;
		fds[nr_open] = perf_open(&attr, 0, cpu, nr_open ? fds[0] : -1);
		if (fds[nr_open] < 0)
			break;
	}
	if (nr && nr_open == nr && !ioctl(fds[0], PERF_EVENT_IOC_ENABLE, 0))
		(void)!read(fds[0], &reading, sizeof(reading));
	while (nr_open)
		close(fds[--nr_open]);
	return !nr || reading.running_ns;
}

/* On the CPU that we are on, whichever type that is. We must stay there meanwhile. */
bool machine_fits(const struct machine *machine, const struct pmupipe_event *const *events,
		  size_t nr)
{
	struct pmupipe_cpus usual = {}, here = {};
	int cpu = sched_getcpu();
	bool fits;

	sched_getaffinity(0, sizeof(usual), (void *)&usual);
	pmupipe_cpus_add(&here, cpu);
	sched_setaffinity(0, sizeof(here), (void *)&here);
	fits = fits_on(machine, cpu, events, nr);
	sched_setaffinity(0, sizeof(usual), (void *)&usual);
	return fits;
}
