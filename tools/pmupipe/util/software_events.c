// SPDX-License-Identifier: MIT
#include <string.h>

#include "memory.h"
#include "parse.h"
#include "software_events.h"

const struct software_name software_names[] = {
	{ "task-clock", SOFTWARE_TASK_CLOCK, "nanoseconds for which threads ran" },
	{ "cpu-clock", SOFTWARE_CPU_CLOCK, "task-clock, and for a whole CPU its idle time too" },
	{ "page-faults", SOFTWARE_PAGE_FAULTS, "minor and major page faults" },
	{ "faults", SOFTWARE_PAGE_FAULTS, "the same as page-faults" },
	{ "minor-faults", SOFTWARE_MINOR_FAULTS, "page faults that needed no I/O" },
	{ "major-faults", SOFTWARE_MAJOR_FAULTS, "page faults that waited for I/O" },
	{ "context-switches", SOFTWARE_CONTEXT_SWITCHES, "times that a task got a CPU" },
	{ "cs", SOFTWARE_CONTEXT_SWITCHES, "the same as context-switches" },
	{ "cpu-migrations", SOFTWARE_CPU_MIGRATIONS, "moves of a thread to another CPU" },
	{ "migrations", SOFTWARE_CPU_MIGRATIONS, "the same as cpu-migrations" },
	{},
};

/* Returns false for an event of another kind. */
static bool add(struct pmupipe_event_list *list, const char *text, size_t length)
{
	const struct software_name *known = software_names;
	size_t stem = strcspn(text, ":,{} \t");
	struct pmupipe_event event = {};
	struct pmupipe_error error;

	while (known->name && (strlen(known->name) != stem || strncasecmp(known->name, text, stem)))
		known++;
	while (length && strchr(" \t", text[length - 1]))
		length--;
	if (!known->name || length >= sizeof(event.name) || (length > stem && text[stem] != ':'))
		return false;
	memcpy(event.name, text, length);
	if (length > stem && pmupipe_event_parse_modifiers(&event, event.name + stem + 1, &error))
		errx(EXIT_USAGE, "%s", error.text);
	if (event.flags & PMUPIPE_EVENT_EXCLUDE_USER)
		errx(EXIT_USAGE, "'%s' cannot tell the kernel apart: leave out :k", event.name);
	for (unsigned int i = 0; i < list->nr; i++)
		if (!strcmp(list->events[i].name, event.name))
			errx(EXIT_USAGE, "'%s' is selected twice: name it once", event.name);
	if (list->nr == PMUPIPE_MAX_EVENTS)
		errx(EXIT_USAGE, "too many events: select at most %d", PMUPIPE_MAX_EVENTS);
	event.code = known->code;
	event.flags = 0;
	list->events[list->nr++] = event;
	return true;
}

/* With the comma after it, or else that before it, and braces that are left empty. */
static char *cut(char *all, char *start, char *end)
{
	if (start > all && start[-1] == '{' && *end == '}') {
		start--;
		end += strcspn(end, ",");
	}
	if (*end == ',')
		end++;
	else if (start > all && start[-1] == ',')
		start--;
	return memmove(start, end, strlen(end) + 1);
}

void software_events_take(struct pmupipe_event_list *list, char **events)
{
	unsigned int nr_before = list->nr;

	for (char *at = *events; at && *at;) {
		char *name = at + strspn(at, " \t"), *end = name + pmupipe_event_length(name);

		at = add(list, name, end - name) ? cut(*events, at, end) : end + !!*end;
	}
	if (list->nr > nr_before && !(*events)[strspn(*events, ", \t")]) {
		free(*events);
		*events = NULL;
	}
}
