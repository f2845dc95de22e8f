// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cpus.h"

static bool take_number(const char **text, unsigned long *number)
{
	char *end;

	*text += strspn(*text, " ");
	if (!isdigit((unsigned char)**text))
		return false;
	*number = strtoul(*text, &end, 10);
	*text = end + strspn(end, " ");
	return true;
}

static bool take_range(const char **text, unsigned long *first, unsigned long *last)
{
	if (!take_number(text, first))
		return false;
	*last = *first;
	if (**text != '-')
		return true;
	++*text;
	return take_number(text, last) && *last >= *first;
}

int pmupipe_cpus_parse(struct pmupipe_cpus *cpus, const char *list, unsigned int nr_cpus,
		       struct pmupipe_error *error)
{
	unsigned long first, last;
	const char *next = list;

	memset(cpus, 0, sizeof(*cpus));
	for (first = 0; !strcasecmp(list, "all") && first < nr_cpus; first++)
		pmupipe_cpus_add(cpus, first);
	if (first)
		return 0;
	do {
		if (!take_range(&next, &first, &last) || (*next && *next != ','))
			return pmupipe_fail(error, -EINVAL,
					    "bad CPU list '%.80s': write it like 0,2-3", list);
		if (last >= nr_cpus)
			return pmupipe_fail(error, -ENXIO,
					    "there is no CPU %lu: choose from 0-%u", last,
					    nr_cpus - 1);
		while (first <= last)
			pmupipe_cpus_add(cpus, first++);
	} while (*next++ && *next);
	return 0;
}

char *pmupipe_cpus_format(const struct pmupipe_cpus *cpus)
{
	const char *separator = "";
	char *list = NULL;
	size_t length;
	FILE *out = open_memstream(&list, &length);

	if (!out)
		return NULL;
	for (unsigned int cpu = 0; cpu < PMUPIPE_MAX_CPUS; cpu++) {
		if (!pmupipe_cpus_has(cpus, cpu))
			continue;
		if (!pmupipe_cpus_has(cpus, cpu - 1))
			fprintf(out, "%s%u", separator, cpu);
		else if (!pmupipe_cpus_has(cpus, cpu + 1))
			fprintf(out, "-%u", cpu);
		separator = ",";
	}
	if (!fclose(out))
		return list;
	free(list);
	return NULL;
}
