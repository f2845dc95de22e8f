// SPDX-License-Identifier: MIT
#include <err.h>
#include <string.h>

#include "base/array.h"
#include "device/cpus.h"
#include "isolation.h"
#include "util/memory.h"
#include "util/process.h"

#define CPU_DIRECTORY	"/sys/devices/system/cpu/"

/* A file that is missing, is empty or says "(null)" has none. */
static struct pmupipe_cpus read_cpus(const char *path)
{
	struct pmupipe_cpus cpus = {};
	struct pmupipe_error error;
	char list[LINE_BYTES];

	if (*first_line(path, list))
		pmupipe_cpus_parse(&cpus, list, PMUPIPE_MAX_CPUS, &error);
	return cpus;
}

/* Returns the isolated ones as a list, and takes them out of @others. */
static char *find_isolated(struct pmupipe_cpus *others)
{
	static const char *const paths[] = {
		CPU_DIRECTORY "nohz_full", CPU_DIRECTORY "isolated",
		"/sys/fs/cgroup/cpuset.cpus.isolated",
	};
	struct pmupipe_cpus isolated = {};

	*others = read_cpus(CPU_DIRECTORY "present");
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		struct pmupipe_cpus more = read_cpus(paths[i]);

		for (size_t byte = 0; byte < sizeof(more.bits); byte++) {
			isolated.bits[byte] |= more.bits[byte] & others->bits[byte];
			others->bits[byte] &= ~more.bits[byte];
		}
	}
	return checked(pmupipe_cpus_format(&isolated));
}

char *isolation_spare(void)
{
	struct pmupipe_cpus others;
	char *isolated = find_isolated(&others);
	char *list = *isolated ? checked(pmupipe_cpus_format(&others)) : NULL;

	if (list && !*list)
		errx(EXIT_FAILURE, "every CPU is isolated: name those to sample with -C");
	if (list)
		warnx("the isolated CPUs %s are left alone: name them with -C to sample them",
		      isolated);
	free(isolated);
	return list;
}

void isolation_warn(void)
{
	struct pmupipe_cpus others;
	char *isolated = find_isolated(&others), *list = checked(pmupipe_cpus_format(&others));

	if (*isolated)
		warnx("each tick interrupts the isolated CPUs %s: 'record -C %s' leaves them alone",
		      isolated, list);
	free(isolated);
	free(list);
}
