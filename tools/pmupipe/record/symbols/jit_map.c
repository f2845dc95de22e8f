// SPDX-License-Identifier: MIT
#include <search.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <unistd.h>

#include "jit_map.h"

#define MAX_BYTES	(1 << 30)
/* Takes about 10 ms, for which the rings must wait. */
#define STEP_BYTES	(1 << 20)
#define TAIL_BYTES	256

struct code {
	struct symbol symbol;
	bool is_sampled;
	uint64_t since_ns;	/* 0 unless it replaced code that had been sampled */
	uint64_t until_ns;

	STAILQ_ENTRY(code) link;
};

struct jit_map {
	int fd;
	off_t offset;		/* of the first line that has not been read */
	bool is_behind;
	char tail[TAIL_BYTES];	/* the bytes before @offset */
	size_t tail_bytes;
	void *current;		/* a tsearch() tree of code that does not overlap */

	STAILQ_HEAD(, code) replaced;	/* the oldest first, and only what had been sampled */
};

struct jit_map *jit_map_new(int fd)
{
	struct jit_map *map = zeroed(1, sizeof(*map));

	map->fd = fd;
	STAILQ_INIT(&map->replaced);
	return map;
}

static void free_code(void *code)
{
	free(((struct code *)code)->symbol.name);
	free(code);
}

void jit_map_prune(struct jit_map *map, uint64_t time_ns)
{
	struct code *code;

	while ((code = STAILQ_FIRST(&map->replaced)) && code->until_ns <= time_ns) {
		STAILQ_REMOVE_HEAD(&map->replaced, link);
		free_code(code);
	}
}

void jit_map_free(struct jit_map *map)
{
	if (!map)
		return;
	jit_map_prune(map, UINT64_MAX);
	tdestroy(map->current, free_code);
	free(map);
}

/* Two that overlap are equal. */
static int compare_code(const void *a, const void *b)
{
	const struct symbol *left = a, *right = b;

	if (left->start < right->start)
		return right->start - left->start < left->size ? 0 : -1;
	return left->start - right->start >= right->size;
}

static struct code *overlapping(struct jit_map *map, const struct symbol *symbol)
{
	struct code **node = tfind(symbol, &map->current, compare_code);

	return node ? *node : NULL;
}

static void add_code(struct jit_map *map, uint64_t start, uint64_t end, const char *name,
		     uint64_t since_ns)
{
	struct code *code;

	if (start >= end)
		return;
	code = zeroed(1, sizeof(*code));
	code->symbol = (struct symbol) { start, end - start, checked(strdup(name)) };
	code->since_ns = since_ns;
	checked(tsearch(code, &map->current, compare_code));
}

/* What @new leaves of @old keeps its name, for the samples that have yet to be scanned. */
static void overwrite(struct jit_map *map, struct code *old, const struct symbol *new,
		      uint64_t time_ns)
{
	uint64_t since_ns = old->is_sampled ? time_ns : old->since_ns;
	const struct symbol *was = &old->symbol;

	tdelete(old, &map->current, compare_code);
	add_code(map, was->start, new->start, was->name, since_ns);
	add_code(map, new->start + new->size, was->start + was->size, was->name, since_ns);
	old->until_ns = time_ns;
	if (old->is_sampled)
		STAILQ_INSERT_TAIL(&map->replaced, old, link);
	else
		free_code(old);
}

/* A line is "START SIZE name", in hexadecimal. Returns whether it replaced sampled code. */
static bool add_line(struct jit_map *map, char *line, uint64_t time_ns)
{
	struct symbol symbol = { strtoull(line, &line, 16) };
	uint64_t since_ns = 0;
	struct code *old;

	symbol.size = strtoull(line, &line, 16);
	line += strspn(line, " \t");
	line[strcspn(line, "\r")] = '\0';
	if (!symbol.size || symbol.size > UINT64_MAX - symbol.start || !*line)
		return false;
	old = overlapping(map, &symbol);
	if (old && old->symbol.start == symbol.start && old->symbol.size == symbol.size &&
	    !strcmp(old->symbol.name, line))
		return false;

	for (; old; old = overlapping(map, &symbol)) {
		since_ns = MAX(since_ns, old->is_sampled ? time_ns : old->since_ns);
		overwrite(map, old, &symbol, time_ns);
	}
	add_code(map, symbol.start, symbol.start + symbol.size, line, since_ns);
	return since_ns == time_ns;
}

/* The JVM writes the whole file anew each time. */
static bool was_rewritten(const struct jit_map *map)
{
	char tail[TAIL_BYTES];

	return pread(map->fd, tail, map->tail_bytes, map->offset - (off_t)map->tail_bytes) !=
	       (ssize_t)map->tail_bytes || memcmp(tail, map->tail, map->tail_bytes) != 0;
}

/* A last line without its end may be half written, so it is read again next time. */
static bool read_step(struct jit_map *map, off_t size, uint64_t time_ns, bool is_whole)
{
	size_t wanted = MIN(size - map->offset, STEP_BYTES);
	char *text = zeroed(wanted + 1, 1), *line = text, *end;
	ssize_t got = pread(map->fd, text, wanted, map->offset);
	char *last = got > 0 ? memrchr(text, '\n', got) : NULL;
	size_t bytes = last ? last + 1 - text : got == STEP_BYTES ? STEP_BYTES : 0;
	bool has_replaced = false;

	map->is_behind = bytes && map->offset + got < size;
	map->offset += (off_t)bytes;
	if (bytes) {
		map->tail_bytes = MIN(bytes, TAIL_BYTES);
		memcpy(map->tail, text + bytes - map->tail_bytes, map->tail_bytes);
	}
	for (; last && line <= last; line = end + 1) {
		end = rawmemchr(line, '\n');
		*end = '\0';
		has_replaced |= add_line(map, line, time_ns);
	}
	if (is_whole && !map->is_behind && got < STEP_BYTES)
		has_replaced |= add_line(map, line, time_ns);
	free(text);
	return has_replaced;
}

bool jit_map_update(struct jit_map *map, uint64_t time_ns, bool is_whole)
{
	bool has_replaced = false;
	struct stat file;
	off_t size;

	if (fstat(map->fd, &file))
		return false;
	if (was_rewritten(map)) {
		map->offset = 0;
		map->tail_bytes = 0;
	}
	size = MIN(file.st_size, MAX_BYTES);
	map->is_behind = false;
	if (map->offset >= size)
		return false;
	do
		has_replaced |= read_step(map, size, time_ns, is_whole);
	while (is_whole && map->is_behind);
	return has_replaced;
}

const struct symbol *jit_map_find(struct jit_map *map, uint64_t address, uint64_t since_ns)
{
	const struct symbol point = { address, 1 };
	struct code *code;

	if (map->is_behind)
		return NULL;
	STAILQ_FOREACH(code, &map->replaced, link)
		if (code->until_ns > since_ns && !compare_code(&point, code))
			break;
	code = code ?: overlapping(map, &point);
	if (!code || code->since_ns > since_ns)
		return NULL;
	code->is_sampled = true;
	return &code->symbol;
}
