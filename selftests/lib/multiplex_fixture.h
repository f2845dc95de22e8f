/* SPDX-License-Identifier: GPL-2.0-only */
/* A capture on four CPUs, and a selection of more events than they have counters. */
#ifndef MULTIPLEX_FIXTURE_H
#define MULTIPLEX_FIXTURE_H

#include "raw_stream.h"

#include <glob.h>

#define NR_EVENTS	12

FIXTURE(turns) {
	struct capture capture;
	struct stream stream[MAX_CPUS];
	struct selection selection;
	unsigned int counters;
	int rival;
};

static inline void select_groups_of(struct selection *selection, unsigned int size)
{
	selection_init(selection, ALL_CPUS, 2 * MS, NR_EVENTS);
	for (unsigned int i = 0; i < NR_EVENTS; i++)
		selection->events[i].group = 1 + i / size;
}

FIXTURE_SETUP(turns)
{
	capture_open(&self->capture, ALL_CPUS, LARGE_RING, 0);
	self->counters = nr_counters(self->capture.fd);
	self->rival = open_device();
	select_groups_of(&self->selection, 1);
}

FIXTURE_TEARDOWN(turns)
{
	capture_close(&self->capture);
	close(self->rival);
	set_online(1, true);
}

static inline int try_selection(const struct capture *capture, struct selection *selection)
{
	return call(capture->fd, PMUPIPE_IOC_SELECT, &selection->request);
}

static inline void start_selection(const struct capture *capture, struct selection *selection)
{
	REQUIRE(!try_selection(capture, selection));
	capture_start(capture);
}

static inline unsigned int nr_rotors(void)
{
	unsigned int nr = 0;
	glob_t found;

	REQUIRE(!glob("/proc/[0-9]*/comm", 0, NULL, &found));
	for (size_t i = 0; i < found.gl_pathc; i++) {
		int fd = open(found.gl_pathv[i], O_RDONLY);
		char name[16] = "";

		nr += read(fd, name, sizeof(name) - 1) > 0 && strstr(name, "pmupipe/") == name;
		close(fd);
	}
	globfree(&found);
	return nr;
}

#endif
