// SPDX-License-Identifier: MIT
#include "ending.h"
#include "util/memory.h"

static bool ended_by_signal(const struct description *description)
{
	return !strcmp(description_note(description, ENDED_BY_NOTE) ?: "", "signal");
}

struct ending ending_of(const struct description *description)
{
	return (struct ending) {
		(int)description_number(description, EXIT_STATUS_NOTE, UINT8_MAX, NO_EXIT_STATUS),
		(int)description_number(description, EXIT_SIGNAL_NOTE, UINT8_MAX, 0),
		description_number(description, ELAPSED_NOTE, INT64_MAX, 0),
		ended_by_signal(description) && description_note(description, ARGUMENT_NOTE) &&
		!description_note(description, EXIT_STATUS_NOTE),
	};
}

char *ending_describe_failure(struct ending ending)
{
	if (ending.exit_status <= 0)
		return NULL;
	if (ending.signal)
		return format("was killed by signal %d (%s)", ending.signal,
			      strsignal(ending.signal));
	return format("exited with status %d", ending.exit_status);
}

enum fate ending_fate(const struct description *description, uint32_t pid)
{
	const char *running;
	size_t next = 0;

	if (!description_note(description, ENDED_BY_NOTE) || !pid)
		return FATE_UNKNOWN;
	/* The Ctrl-C that ended the recording may have ended the program a moment sooner. */
	if (ended_by_signal(description))
		return FATE_RUNNING;
	while ((running = description_next_note(description, RUNNING_NOTE, &next)))
		if (strtoul(running, NULL, 10) == pid)
			return FATE_RUNNING;
	return FATE_EXITED;
}

char *ending_describe_left_running(const struct description *description)
{
	size_t next = 0, nr_more = 0;
	const char *first = description_next_note(description, LEFT_RUNNING_NOTE, &next);
	unsigned long pid;
	char *comm;

	if (!first)
		return NULL;
	while (description_next_note(description, LEFT_RUNNING_NOTE, &next))
		nr_more++;
	pid = strtoul(first, &comm, 10);
	comm += *comm == ' ';
	return nr_more ? format("%s (pid %lu) and %zu more", comm, pid, nr_more) :
			 format("%s (pid %lu)", comm, pid);
}
