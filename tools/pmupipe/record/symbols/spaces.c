// SPDX-License-Identifier: MIT
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "spaces.h"
#include "util/process.h"

struct history {
	uint64_t pid;
	struct space *latest;
	uint64_t gone_ns;	/* when the process was first found to have ended, or 0 */
};

static struct space *new_space(struct spaces *spaces, pid_t pid, uint64_t since_ns,
			       uint64_t until_ns)
{
	struct space *space = zeroed(1, sizeof(*space));

	*space = (struct space) { pid, 0, ++spaces->nr_made, since_ns, until_ns };
	return space;
}

struct space *spaces_at(struct spaces *spaces, pid_t pid, uint64_t time_ns)
{
	struct history *history = map_get(&spaces->by_pid, pid, sizeof(*history));
	struct space **link = &history->latest;
	uint64_t until_ns = UINT64_MAX;

	for (; *link && (*link)->since_ns > time_ns; link = &(*link)->older)
		until_ns = (*link)->since_ns;
	return *link ?: (*link = new_space(spaces, pid, 0, until_ns));
}

const struct mapping *space_mapping(const struct space *space, uint64_t address)
{
	for (size_t i = 0; i < space->nr_mappings; i++)
		if (address >= space->mappings[i].start && address < space->mappings[i].end)
			return &space->mappings[i];
	return NULL;
}

static bool overlap(const struct mapping *one, const struct mapping *other)
{
	return one->start < other->end && other->start < one->end;
}

/* Whether an address would mean something else in each. */
static bool conflict(const struct mapping *one, const struct mapping *other)
{
	return overlap(one, other) && (one->object != other->object ||
				       one->start - one->offset != other->start - other->offset);
}

static bool has_conflict(const struct space *space, const struct mapping *mapping)
{
	for (size_t i = 0; i < space->nr_mappings; i++)
		if (conflict(&space->mappings[i], mapping))
			return true;
	return false;
}

static void add_mapping(struct space *space, struct mapping mapping)
{
	const struct mapping *first = space_mapping(space, mapping.start);

	if (mapping.object && (!first || first->end < mapping.end))
		*append(space->mappings, space->nr_mappings) = mapping;
}

static void add_line(struct spaces *spaces, struct space *space, char *line)
{
	unsigned int major, minor;
	struct mapping mapping;
	char protection[5];
	uint64_t inode;
	int path_at;

	line[strcspn(line, "\n")] = '\0';
	/* NOLINTNEXTLINE(cert-err34-c): the kernel wrote it */
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
		   &mapping.start, &mapping.end, protection, &mapping.offset, &major, &minor,
		   &inode, &path_at) < 7 ||
	    !strchr(protection, 'x') || (!inode && strcmp(line + path_at, "[vdso]") != 0))
		return;
	mapping.object = objects_get(&spaces->objects, line + path_at, makedev(major, minor),
				     inode);
	if (!has_conflict(space, &mapping))
		add_mapping(space, mapping);
}

struct look {
	struct spaces *spaces;
	struct space *space;
};

static bool add_if_executable(char *line, void *context)
{
	struct look *look = context;

	if (strstr(line, "xp ") || strstr(line, "xs "))
		add_line(look->spaces, look->space, line);
	return false;
}

void spaces_look(struct spaces *spaces, struct space *space)
{
	if (space->until_ns == UINT64_MAX)
		process_visit_maps(space->pid, add_if_executable, &(struct look) { spaces, space });
}

/* The kernel first maps a loader whole, and may later put the vDSO between its segments. */
static void add_rest(struct space *space, const struct mapping *old, const struct mapping *new)
{
	struct mapping before = *old, after = *old;

	before.end = new->start;
	after.start = new->end;
	after.offset += new->end - old->start;
	if (before.start < before.end)
		*append(space->mappings, space->nr_mappings) = before;
	if (after.start < after.end)
		*append(space->mappings, space->nr_mappings) = after;
}

/* With the mappings of @from, unless that is NULL, but for what @replacing covers. */
static struct space *begin_space(struct spaces *spaces, pid_t pid, uint64_t time_ns,
				 const struct space *from, const struct mapping *replacing)
{
	struct history *history = map_get(&spaces->by_pid, pid, sizeof(*history));
	struct space *space = new_space(spaces, pid, time_ns, UINT64_MAX);

	space->older = history->latest;
	if (space->older) {
		space->since_ns = MAX(time_ns, space->older->since_ns + 1);
		space->older->until_ns = space->since_ns;
		space->parent = space->older->parent;
	}
	if (from && from->pid == pid) {
		space->jit_map = from->jit_map;
		space->user = from->user;
	}
	for (size_t i = 0; from && i < from->nr_mappings; i++)
		if (!replacing || !conflict(&from->mappings[i], replacing))
			*append(space->mappings, space->nr_mappings) = from->mappings[i];
		else
			add_rest(space, &from->mappings[i], replacing);
	*history = (struct history) { pid, space };
	return space;
}

void spaces_fork(struct spaces *spaces, pid_t pid, pid_t parent, uint64_t time_ns)
{
	struct space *from = parent ? spaces_at(spaces, parent, time_ns) : NULL;

	/* Of a process that is older than the capture, we have been told only a part. */
	if (from && !from->since_ns && !from->looked_ns) {
		from->looked_ns = time_ns;
		spaces_look(spaces, from);
	}
	begin_space(spaces, pid, time_ns, from, NULL)->parent = parent;
}

void spaces_exec(struct spaces *spaces, pid_t pid, uint64_t time_ns)
{
	begin_space(spaces, pid, time_ns, NULL, NULL);
}

void spaces_map(struct spaces *spaces, pid_t pid, struct mapping mapping, uint64_t time_ns)
{
	struct space *space = spaces_at(spaces, pid, UINT64_MAX);

	if (has_conflict(space, &mapping))
		space = begin_space(spaces, pid, time_ns, space, &mapping);
	add_mapping(space, mapping);
	if (mapping.object)
		objects_open(&spaces->objects, mapping.object, pid, space->parent, false);
}

void spaces_doubt(struct spaces *spaces, uint64_t time_ns)
{
	map_for_each(struct history, history, &spaces->by_pid)
		if (history->latest->nr_mappings)
			spaces_exec(spaces, (pid_t)history->pid, time_ns);
}

void spaces_follow_jits(struct spaces *spaces, bool is_whole)
{
	if (!spaces->objects.nr_jit_maps)
		return;
	map_for_each(struct history, history, &spaces->by_pid) {
		struct space *space = history->latest;
		/* The earliest that it can be: code is freed only after it has stopped running. */
		uint64_t time_ns = MAX(space->sampled_ns, space->since_ns) + 1;

		if (space->jit_map && jit_map_update(space->jit_map->lines, time_ns, is_whole))
			begin_space(spaces, space->pid, time_ns, space, NULL);
	}
}

void spaces_for_each(struct spaces *spaces, void (*visit)(void *context, struct space *space),
		     void *context)
{
	map_for_each(struct history, history, &spaces->by_pid)
		for (struct space *space = history->latest; space; space = space->older)
			visit(context, space);
}

static void free_from(struct space **link)
{
	while (*link) {
		struct space *space = *link;

		*link = space->older;
		free(space->mappings);
		free(space->unnamed);
		free(space);
	}
}

static void mark_objects(const struct space *space)
{
	for (size_t i = 0; i < space->nr_mappings; i++)
		space->mappings[i].object->is_in_use = true;
	if (space->jit_map)
		space->jit_map->is_in_use = true;
}

void spaces_prune(struct spaces *spaces, uint64_t now_ns, uint64_t keep_ns)
{
	uint64_t horizon_ns = now_ns - MIN(now_ns, keep_ns);

	map_for_each(struct history, history, &spaces->by_pid) {
		struct space **link = &history->latest;

		if (!history->gone_ns && kill((pid_t)history->pid, 0) && errno == ESRCH)
			history->gone_ns = now_ns;
		for (;
		     *link && MIN((*link)->until_ns, history->gone_ns ?: UINT64_MAX) >= horizon_ns;
		     link = &(*link)->older)
			mark_objects(*link);
		free_from(link);
		if (!history->latest)
			map_remove(&spaces->by_pid, history);
		else if (history->latest->jit_map)
			jit_map_prune(history->latest->jit_map->lines, horizon_ns);
	}
	objects_sweep(&spaces->objects);
}

void spaces_free(struct spaces *spaces)
{
	map_for_each(struct history, history, &spaces->by_pid)
		free_from(&history->latest);
	map_free(&spaces->by_pid);
	objects_sweep(&spaces->objects);
}
