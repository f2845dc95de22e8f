// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "base/clock.h"
#include "cgroups.h"
#include "codec/names.h"
#include "record/signals.h"
#include "scan.h"
#include "symbolizer.h"
#include "util/buffer.h"

/* Reading symbols disturbs the machine, so a short recording does it only once it has stopped. */
#define WRITE_EVERY_NS		(10 * NS_PER_S)
#define MAX_NEW_ADDRESSES	(1U << 16)
/* Of one space. Any one address of a function is enough to name all of it. */
#define MAX_UNNAMED		(1U << 18)
/* Past this, what has been written is forgotten, and may be written again. */
#define MAX_RANGES		(1U << 18)
/* Between two wake-ups for processes that come and go. */
#define QUIET_NS		(50 * NS_PER_MS)
/* The longest that packets wait in a ring, with much to spare. */
#define UNREAD_NS		(5 * NS_PER_S)
#define FIRST_LOOK_NS		(10 * NS_PER_MS)
#define MAX_NAME_BYTES		4096
#define INSTRUCTION_BYTES	4

struct symbolizer {
	struct source *source;
	uint64_t keep_ns;
	uint64_t quiet_ns;
	uint64_t start_ns;	/* these four are monotonic */
	uint64_t written_ns;
	uint64_t pruned_ns;
	uint64_t quiet_until_ns;
	struct buffer packets;
	uint32_t nr_functions;
	struct map cgroup_paths;
	struct symbol last_of_kernel;
	/* What has been written. */
	struct map functions;	/* by object and name: a uint32_t id */
	struct map ranges;	/* by space and start */
	struct map cgroups;	/* of uint64_t */
	struct scan scan;
};

struct symbolizer *symbolizer_new(struct source *source, uint64_t history_ns, const pid_t *pids)
{
	struct symbolizer *symbolizer = zeroed(1, sizeof(*symbolizer));
	struct scan *scan = &symbolizer->scan;

	symbolizer->source = source;
	symbolizer->keep_ns = 2 * history_ns + UNREAD_NS;
	symbolizer->quiet_ns = history_ns ? 0 : QUIET_NS;
	symbolizer->start_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);
	symbolizer->written_ns = symbolizer->start_ns;
	symbolizer->pruned_ns = symbolizer->start_ns;
	scan->has_ips = source->has_ips;
	scan->events.fd = -1;
	/* So that its page faults come now, and not during the recording. */
	if (scan->has_ips)
		memset(scan->seen, 0, sizeof(scan->seen));
	/* A flight recorder sleeps while it can, even if some file may be gone by then. */
	if (scan->has_ips)
		mmap_events_open(&scan->events, !history_ns);
	for (; scan->has_ips && pids && *pids; pids++)
		spaces_look(&scan->spaces, spaces_at(&scan->spaces, *pids, 0));
	return symbolizer;
}

void symbolizer_restart(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	map_free(&symbolizer->functions);
	map_free(&symbolizer->ranges);
	map_free(&symbolizer->cgroups);
	map_free(&symbolizer->cgroup_paths);
	memset(symbolizer->scan.seen, 0, sizeof(symbolizer->scan.seen));
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	symbolizer_restart(symbolizer);
	mmap_events_close(&symbolizer->scan.events);
	spaces_free(&symbolizer->scan.spaces);
	map_free(&symbolizer->scan.cgroup_ids);
	free(symbolizer->scan.addresses);
	free(symbolizer->scan.kernel_addresses);
	free(symbolizer->packets.data);
	free(symbolizer);
}

void symbolizer_scan(void *context, unsigned int cpu, struct pmupipe_reader packets)
{
	struct symbolizer *symbolizer = context;

	if (symbolizer)
		scan_ring(&symbolizer->scan, cpu, packets);
}

static void put_packet(struct symbolizer *symbolizer, uint32_t type, const void *fields,
		       size_t field_bytes, const char *texts, size_t text_bytes)
{
	const struct pmupipe_pkt_header header = { type, field_bytes + text_bytes };

	buffer_add(&symbolizer->packets, &header, sizeof(header));
	buffer_add(&symbolizer->packets, fields, field_bytes);
	buffer_add(&symbolizer->packets, texts, text_bytes);
}

static uint32_t put_function(struct symbolizer *symbolizer, const char *object, const char *name,
			     uint32_t flags)
{
	char *texts = format("%s%c%.*s", object, '\0', MAX_NAME_BYTES, name);
	size_t bytes = strlen(object) + 1 + strnlen(name, MAX_NAME_BYTES) + 1;
	uint32_t *id = map_get_key(&symbolizer->functions, texts, bytes, sizeof(*id));

	if (!*id) {
		*id = ++symbolizer->nr_functions;
		put_packet(symbolizer, PMUPIPE_PKT_FUNCTION, (uint32_t[]) { *id, flags },
			   2 * sizeof(uint32_t), texts, bytes);
	}
	free(texts);
	return *id;
}

/* @symbol starts at an address. Without a name, the range only ends those of earlier spaces. */
static void put_range(struct symbolizer *symbolizer, const struct space *space, const char *object,
		      struct symbol symbol)
{
	const uint64_t key[] = { space ? space->number : 0, symbol.start };
	bool *is_written = map_get_key(&symbolizer->ranges, key, sizeof(key), sizeof(uint64_t));
	struct pmupipe_range range = {
		space ? space->pid : 0, 0, space ? space->since_ns : 0, symbol.start, symbol.size,
	};

	if (*is_written)
		return;
	*is_written = true;
	if (symbol.name)
		range.function = put_function(symbolizer, object, symbol.name, symbol.flags);
	put_packet(symbolizer, PMUPIPE_PKT_RANGE, &range, sizeof(range), "", 0);
}

static void name_in_kernel(struct symbolizer *symbolizer, uint64_t address)
{
	struct symbol *last = &symbolizer->last_of_kernel;
	struct kernel_symbol found;

	if (address - last->start < last->size)
		return;
	if (!symbolizer->source->ops->find_kernel_symbol(symbolizer->source, address, &found))
		return;
	*last = (struct symbol) { found.start, found.size };
	put_range(symbolizer, NULL, found.object,
		  (struct symbol) { found.start, found.size, found.name });
}

static void name_in_file(struct symbolizer *symbolizer, const struct new_address *new)
{
	struct object *object = new->object;
	struct symbol symbol = objects_find(&symbolizer->scan.spaces.objects, object, new->offset);
	char *made_up = NULL;

	if (!symbol.size)
		symbol = (struct symbol) {
			new->offset, INSTRUCTION_BYTES, NULL, PMUPIPE_FUNCTION_UNBOUNDED,
		};
	if (!symbol.name) {
		made_up = format("%s+%#" PRIx64, basename(object->path), symbol.start);
		symbol.name = made_up;
	}
	symbol.start += new->address - new->offset;
	put_range(symbolizer, new->space, object->path, symbol);
	free(made_up);
}

/* Keeps the addresses that have no name yet, since some runtimes write their map as they exit. */
static void name_in_jit(void *context, struct space *space)
{
	struct symbolizer *symbolizer = context;
	struct spaces *spaces = &symbolizer->scan.spaces;
	struct object *map = space->jit_map;
	size_t nr = space->nr_unnamed;
	uint64_t *all = space->unnamed;

	if (!nr)
		return;
	put_range(symbolizer, space, "", (struct symbol) {});
	map = map ?: objects_get_jit_map(&spaces->objects, space->pid, &space->user);
	/* That of the latest space has just been read, and more of it might begin the next. */
	if (map && map != spaces_at(spaces, space->pid, UINT64_MAX)->jit_map)
		jit_map_update(map->lines, space->since_ns + 1, true);
	space->jit_map = map;
	space->unnamed = NULL;
	space->nr_unnamed = 0;
	sort(all, nr, compare_u64);
	for (size_t i = 0; i < nr; i++) {
		const struct symbol *symbol =
			map ? jit_map_find(map->lines, all[i], space->since_ns) : NULL;

		if (symbol)
			put_range(symbolizer, space, map->path, *symbol);
		else if (!i || all[i] != all[i - 1])
			*append(space->unnamed, space->nr_unnamed) = all[i];
	}
	space->nr_unnamed = MIN(space->nr_unnamed, MAX_UNNAMED);
	free(all);
}

static void name_addresses(struct symbolizer *symbolizer)
{
	struct scan *scan = &symbolizer->scan;

	for (size_t i = 0; i < scan->nr_addresses; i++) {
		struct new_address *new = &scan->addresses[i];

		if (new->object)
			name_in_file(symbolizer, new);
		else
			*append(new->space->unnamed, new->space->nr_unnamed) = new->address;
	}
	spaces_follow_jits(&scan->spaces, true);
	spaces_for_each(&scan->spaces, name_in_jit, symbolizer);
	objects_unload(&scan->spaces.objects);
	free(scan->addresses);
	scan->addresses = NULL;
	scan->nr_addresses = 0;

	/* So that those of one function come together. */
	sort(scan->kernel_addresses, scan->nr_kernel_addresses, compare_u64);
	symbolizer->last_of_kernel = (struct symbol) {};
	for (size_t i = 0; i < scan->nr_kernel_addresses; i++)
		name_in_kernel(symbolizer, scan->kernel_addresses[i]);
	free(scan->kernel_addresses);
	scan->kernel_addresses = NULL;
	scan->nr_kernel_addresses = 0;
}

/* At once, since a container's may soon be gone. */
static void name_cgroups(struct symbolizer *symbolizer)
{
	bool has_looked = false;

	map_for_each(uint64_t, id, &symbolizer->scan.cgroup_ids) {
		const struct cgroup_path *found;

		if (!*id || map_find(&symbolizer->cgroups, *id))
			continue;
		map_get(&symbolizer->cgroups, *id, sizeof(*id));
		if (!has_looked && !map_find(&symbolizer->cgroup_paths, *id)) {
			cgroups_read(&symbolizer->cgroup_paths);
			has_looked = true;
		}
		found = map_find(&symbolizer->cgroup_paths, *id);
		if (found)
			put_packet(symbolizer, PMUPIPE_PKT_CGROUP, id, sizeof(*id), found->path,
				   strlen(found->path) + 1);
	}
	map_free(&symbolizer->scan.cgroup_ids);
}

static int write_packets(struct buffer *buffer, struct pmupipe_stream *stream)
{
	struct pmupipe_chunk_header header = { .type = PMUPIPE_CHUNK_NAMES };
	struct pmupipe_reader packets = { buffer->data, buffer->used };
	struct buffer chunks = {};
	int err;

	while ((header.length = pmupipe_chunk_share(packets))) {
		const void *payload = pmupipe_get(&packets, header.length);

		pmupipe_chunk_seal(&header, payload);
		buffer_add(&chunks, &header, sizeof(header));
		buffer_add(&chunks, payload, header.length);
	}
	err = chunks.used ? pmupipe_stream_append(stream, chunks.data, chunks.used) : 0;
	buffer->used = 0;
	free(chunks.data);
	return err;
}

static void prune_if_due(struct symbolizer *symbolizer, uint64_t now_ns)
{
	if (symbolizer->scan.nr_addresses || now_ns < symbolizer->pruned_ns + WRITE_EVERY_NS)
		return;
	symbolizer->pruned_ns = now_ns;
	spaces_prune(&symbolizer->scan.spaces, pmupipe_clock_ns(CLOCK_MONOTONIC_RAW),
		     symbolizer->keep_ns);
	if (map_count(&symbolizer->ranges) + map_count(&symbolizer->cgroup_paths) > MAX_RANGES)
		symbolizer_restart(symbolizer);
}

int symbolizer_write(struct symbolizer *symbolizer, struct pmupipe_stream *stream, bool is_urgent)
{
	uint64_t now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);
	size_t nr_new;

	if (!symbolizer)
		return 0;
	name_cgroups(symbolizer);
	nr_new = symbolizer->scan.nr_addresses + symbolizer->scan.nr_kernel_addresses;
	if (is_urgent || now_ns >= symbolizer->written_ns + WRITE_EVERY_NS ||
	    nr_new > MAX_NEW_ADDRESSES) {
		name_addresses(symbolizer);
		symbolizer->written_ns = now_ns;
		prune_if_due(symbolizer, now_ns);
	}
	return write_packets(&symbolizer->packets, stream);
}

void symbolizer_sleep(struct symbolizer *symbolizer, struct pollfd *fds, nfds_t nr_fds,
		      uint64_t deadline_ns)
{
	bool is_woken = !symbolizer || symbolizer->scan.events.fd < 0;

	if (is_woken)
		signals_poll(fds, nr_fds, deadline_ns);
	while (!is_woken) {
		uint64_t now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);
		bool is_quiet = now_ns < symbolizer->quiet_until_ns;

		fds[nr_fds].fd = is_quiet ? -1 : symbolizer->scan.events.fd;
		fds[nr_fds].events = POLLIN;
		is_woken = signals_poll(fds, nr_fds + 1,
					is_quiet ? MIN(deadline_ns, symbolizer->quiet_until_ns) :
						   deadline_ns);
		now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);
		is_woken |= now_ns >= deadline_ns;
		for (nfds_t i = 0; i < nr_fds; i++)
			is_woken |= fds[i].revents != 0;
		if (!fds[nr_fds].revents)
			continue;
		mmap_events_read(&symbolizer->scan.events, &symbolizer->scan.spaces);
		prune_if_due(symbolizer, now_ns);
		symbolizer->quiet_until_ns = now_ns + symbolizer->quiet_ns;
	}
}

/* Without perf, a process's mappings are known only while it lives. */
uint64_t symbolizer_interval_ns(const struct symbolizer *symbolizer, uint64_t interval_ns)
{
	if (!symbolizer || !symbolizer->scan.has_ips || symbolizer->scan.events.fd >= 0)
		return interval_ns;
	return MIN(interval_ns,
		   FIRST_LOOK_NS + (pmupipe_clock_ns(CLOCK_MONOTONIC) - symbolizer->start_ns) / 2);
}
