// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/directory.h"
#include "thread_counters.h"

/* Of Arm's PMU driver, in config1. */
#define WANT_USER_ACCESS	(1U << 1)
/* The rest of the descriptors is left to the program. */
#define DESCRIPTOR_PART		4

struct group_reading {
	uint64_t nr;
	uint64_t enabled_ns;
	uint64_t running_ns;
	uint64_t values[PMUPIPE_MAX_EVENTS];
};

/* While it is off, a page looks like that of an event without a counter. */
static bool is_user_access_on(void)
{
	int fd = open("/proc/sys/kernel/perf_user_access", O_RDONLY | O_CLOEXEC);
	char setting = '0';

	if (fd < 0)
		return false;
	if (read(fd, &setting, 1) != 1)
		setting = '0';
	close(fd);
	return setting != '0';
}

static bool count_core_pmu(int directory, const char *name, void *nr_pmus)
{
	char path[NAME_MAX + sizeof("/cpus")];

	snprintf(path, sizeof(path), "%s/cpus", name);
	*(size_t *)nr_pmus += !faccessat(directory, path, F_OK, 0);
	return false;
}

static enum pmupipe_span_obstacle check_machine(void)
{
	size_t nr_pmus = 0;

	pmupipe_find_in_directory(PMUPIPE_PMU_DIRECTORY, PMUPIPE_CORE_PMU_PREFIX, count_core_pmu,
				  &nr_pmus);
	if (!nr_pmus)
		return PMUPIPE_OBSTACLE_NO_PMU;
	/* A thread that moved to another type between the page and the register would die. */
	if (nr_pmus > 1)
		return PMUPIPE_OBSTACLE_CORE_TYPES;
	return is_user_access_on() ? PMUPIPE_OBSTACLE_NONE : PMUPIPE_OBSTACLE_USER_ACCESS;
}

static struct perf_event_attr attributes_of(const struct pmupipe_event *event)
{
	return (struct perf_event_attr) {
		.type = PERF_TYPE_RAW,
		.size = sizeof(struct perf_event_attr),
		.config = event->code,
		.exclude_user = !!(event->flags & PMUPIPE_EVENT_EXCLUDE_USER),
		.exclude_kernel = !!(event->flags & PMUPIPE_EVENT_EXCLUDE_KERNEL),
		.exclude_hv = !!event->flags,
	};
}

/* Returns the descriptor, or a negative errno. The mapping keeps the event from any child. */
static int open_mapped(struct perf_event_attr *attributes, int group_fd,
		       struct perf_event_mmap_page **result)
{
	int fd = (int)syscall(SYS_perf_event_open, attributes, 0, -1, group_fd,
			      PERF_FLAG_FD_CLOEXEC);
	void *page;

	if (fd < 0)
		return errno == ENOENT ? -ENOENT : errno == EINVAL ? -EINVAL : -EPERM;
	page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED) {
		close(fd);
		return -EPERM;
	}
	*result = page;
	return fd;
}

static enum pmupipe_span_obstacle open_event(const struct pmupipe_event *event,
					     struct perf_event_mmap_page **page)
{
	struct perf_event_attr attributes = attributes_of(event);
	int fd;

	attributes.config1 = WANT_USER_ACCESS;
	attributes.pinned = true;
	fd = open_mapped(&attributes, -1, page);
	if (fd < 0)
		return fd == -ENOENT ? PMUPIPE_OBSTACLE_NO_PMU : PMUPIPE_OBSTACLE_PERMISSION;
	close(fd);
	return (*page)->cap_user_rdpmc && (*page)->pmc_width == 32 ? PMUPIPE_OBSTACLE_NONE :
								     PMUPIPE_OBSTACLE_USER_ACCESS;
}

static enum pmupipe_span_obstacle open_direct(struct pmupipe_thread_counters *counters)
{
	const struct pmupipe_span_setup *setup = &counters->setup;
	enum pmupipe_span_obstacle obstacle;
	uint64_t values[PMUPIPE_MAX_EVENTS];

	if (counters->was_outranked)
		return PMUPIPE_OBSTACLE_COUNTERS;
	if (!(setup->ways & PMUPIPE_WAY_DIRECT))
		return setup->ways >> PMUPIPE_OBSTACLE_SHIFT ?: PMUPIPE_OBSTACLE_CHOICE;

	obstacle = check_machine();
	while (!obstacle && counters->nr_pages < setup->events.nr) {
		size_t i = counters->nr_pages++;

		counters->pages[i] = NULL;
		if (setup->countable >> i & 1)
			obstacle = open_event(&setup->events.events[i], &counters->pages[i]);
	}
	if (!obstacle && !pmupipe_read_pages(counters, values))
		return PMUPIPE_OBSTACLE_COUNTERS;
	return obstacle;
}

void pmupipe_thread_counters_open(struct pmupipe_thread_counters *counters)
{
	const struct pmupipe_span_setup *setup = &counters->setup;

	counters->obstacle = setup->events.nr ? open_direct(counters) : PMUPIPE_OBSTACLE_NONE;
	counters->was_outranked = false;
	if (!setup->events.nr)
		return;
	if (counters->obstacle)
		pmupipe_thread_counters_close(counters);
	else
		counters->way = PMUPIPE_WAY_DIRECT;
}

/* The program may have closed the descriptor, and have a file of its own there. */
static bool has_group(const struct pmupipe_thread_counters *counters)
{
	uint64_t id = 0;

	pmupipe_quiet_ioctl(counters->group_fd, PERF_EVENT_IOC_ID, &id);
	return id && id == counters->group_id;
}

bool pmupipe_thread_counters_read_group(struct pmupipe_thread_counters *counters,
					struct pmupipe_reading *reading)
{
	struct group_reading group;
	uint64_t nr = 0;

	reading->counted = 0;
	reading->epoch = 0;
	group.nr = 0;
	if (has_group(counters))
		pmupipe_quiet_read(counters->group_fd, &group, sizeof(group));
	/* A pinned group that once found no counters reads as empty. */
	if (!group.nr)
		return false;
	for (size_t i = 0; i < counters->nr_pages; i++)
		if (counters->pages[i] && nr < group.nr)
			reading->values[i] = group.values[nr++];
	reading->counted = counters->setup.countable;
	/* It grows while the thread is on cores of another type. */
	reading->epoch = group.enabled_ns - group.running_ns;
	return true;
}

static bool add_to_group(struct pmupipe_thread_counters *counters, size_t event)
{
	struct perf_event_attr attributes = attributes_of(&counters->setup.events.events[event]);
	bool leads = !counters->way;
	int fd;

	attributes.pinned = leads;
	attributes.disabled = leads;
	attributes.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
				 PERF_FORMAT_TOTAL_TIME_RUNNING;
	fd = open_mapped(&attributes, leads ? -1 : counters->group_fd, &counters->pages[event]);
	if (fd < 0) {
		counters->obstacle = fd == -EINVAL ? PMUPIPE_OBSTACLE_COUNTERS :
						     PMUPIPE_OBSTACLE_PERMISSION;
	} else if (leads) {
		counters->way = PMUPIPE_WAY_PERF;
		counters->group_fd = fd;
		ioctl(fd, PERF_EVENT_IOC_ID, &counters->group_id);
	} else {
		close(fd);
	}
	return fd >= 0;
}

void pmupipe_thread_counters_open_group(struct pmupipe_thread_counters *counters)
{
	const struct pmupipe_span_setup *setup = &counters->setup;
	struct pmupipe_reading reading;
	struct rlimit files = {};
	bool is_open = true;

	while (is_open && counters->nr_pages < setup->events.nr) {
		size_t i = counters->nr_pages++;

		counters->pages[i] = NULL;
		is_open = !(setup->countable >> i & 1) || add_to_group(counters, i);
	}
	getrlimit(RLIMIT_NOFILE, &files);
	if (is_open && counters->way) {
		if ((rlim_t)counters->group_fd >= files.rlim_cur / DESCRIPTOR_PART)
			counters->obstacle = PMUPIPE_OBSTACLE_DESCRIPTORS;
		else if (ioctl(counters->group_fd, PERF_EVENT_IOC_ENABLE, 0) ||
			 !pmupipe_thread_counters_read_group(counters, &reading))
			counters->obstacle = PMUPIPE_OBSTACLE_COUNTERS;
		else
			return;
	}
	pmupipe_thread_counters_close(counters);
}

void pmupipe_thread_counters_close(struct pmupipe_thread_counters *counters)
{
	if (PMUPIPE_HAS_COUNTERS && counters->way == PMUPIPE_WAY_PERF && has_group(counters))
		close(counters->group_fd);
	while (counters->nr_pages)
		if (counters->pages[--counters->nr_pages])
			munmap(counters->pages[counters->nr_pages], getpagesize());
	counters->way = PMUPIPE_WAY_NONE;
}
