// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "names.h"
#include "util/text.h"

struct function_id {
	uint64_t id;
	const struct function *function;
};

static const struct function *intern(struct names *names, const char *object, const char *name,
				     uint32_t flags)
{
	char *valid_object = valid_utf8(object), *valid_name = valid_utf8(name);
	char *key = format("%s%c%s", valid_object, '\0', valid_name);
	size_t name_at = strlen(valid_object) + 1;
	struct function *function = map_get_key(&names->functions, key,
						name_at + strlen(valid_name) + 1,
						sizeof(*function));

	function->object = map_key(function);
	function->name = function->object + name_at;
	function->lacks_frame |= flags & PMUPIPE_FUNCTION_NO_FRAME;
	function->is_unbounded |= flags & PMUPIPE_FUNCTION_UNBOUNDED;
	free(valid_object);
	free(valid_name);
	free(key);
	return function;
}

static void add_function(struct names *names, struct pmupipe_reader *body)
{
	uint32_t id = pmupipe_get_u32(body), flags = pmupipe_get_u32(body);
	const char *object = pmupipe_get_text(body), *name = pmupipe_get_text(body);
	struct function_id *entry = map_get(&names->functions_by_id, id, sizeof(*entry));

	if (!body->failed)
		entry->function = intern(names, object, name, flags);
}

/* One whose function went missing with a chunk is unknown. */
static void add_range(struct names *names, struct pmupipe_reader *body)
{
	const void *bytes = pmupipe_get(body, sizeof(struct pmupipe_range));
	const struct function_id *entry;
	struct pmupipe_range range;

	if (!bytes)
		return;
	memcpy(&range, bytes, sizeof(range));
	entry = map_find(&names->functions_by_id, range.function);
	*append(names->ranges, names->nr_ranges) = (struct named_range) {
		range.pid, range.since_ns, range.start, entry && entry->function ? range.size : 0,
		entry ? entry->function : NULL,
	};
}

static void add_cgroup(struct names *names, struct pmupipe_reader *body)
{
	struct cgroup *cgroup = map_get(&names->cgroups, pmupipe_get_u64(body), sizeof(*cgroup));
	const char *path = pmupipe_get_text(body);

	if (!cgroup->path)
		cgroup->path = valid_utf8(path);
}

bool names_add(struct names *names, struct pmupipe_reader packets)
{
	struct pmupipe_packet packet;

	while (pmupipe_get_packet(&packets, &packet)) {
		if (packet.type == PMUPIPE_PKT_FUNCTION)
			add_function(names, &packet.body);
		else if (packet.type == PMUPIPE_PKT_RANGE)
			add_range(names, &packet.body);
		else if (packet.type == PMUPIPE_PKT_CGROUP)
			add_cgroup(names, &packet.body);
		if (packet.body.failed)
			return false;
	}
	return !pmupipe_left(&packets);
}

static int compare_ranges(const void *a, const void *b)
{
	const struct named_range *left = a, *right = b;

	return compare_u64(&left->pid, &right->pid) ?:
	       compare_u64(&left->since_ns, &right->since_ns) ?:
	       compare_u64(&left->start, &right->start);
}

void names_sort(struct names *names)
{
	sort(names->ranges, names->nr_ranges, compare_ranges);
	names->unknown = intern(names, "[unknown]", "[unknown]", PMUPIPE_FUNCTION_UNBOUNDED);
	names->hidden_user = intern(names, "[hidden]", "[hidden]", 0);
	names->hidden_kernel = intern(names, "[kernel]", "[kernel]", 0);
}

void names_forget_ranges(struct names *names)
{
	map_free(&names->functions_by_id);
	free(names->ranges);
	names->ranges = NULL;
	names->nr_ranges = 0;
}

void names_free(struct names *names)
{
	names_forget_ranges(names);
	map_for_each(struct cgroup, cgroup, &names->cgroups)
		free(cgroup->path);
	map_free(&names->cgroups);
	map_free(&names->functions);
}

const struct cgroup *names_cgroup(struct names *names, uint64_t id)
{
	struct cgroup *cgroup = id ? map_get(&names->cgroups, id, sizeof(*cgroup)) : NULL;

	/* It was removed before the recorder looked, or is outside its namespace. */
	if (cgroup && !cgroup->path)
		cgroup->path = format("(id %" PRIu64 ")", id);
	return cgroup;
}

/* How many of the ranges come no later than @key. */
static size_t rank_of(const struct names *names, struct named_range key)
{
	size_t low = 0, high = names->nr_ranges;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_ranges(&names->ranges[middle], &key) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void seek(const struct names *names, struct name_cursor *cursor, uint32_t pid,
		 uint64_t time_ns)
{
	size_t end = rank_of(names, (struct named_range) { pid, time_ns, UINT64_MAX }), first;

	*cursor = (struct name_cursor) { pid, .until_ns = UINT64_MAX };
	if (end < names->nr_ranges && names->ranges[end].pid == pid)
		cursor->until_ns = names->ranges[end].since_ns;
	if (!end || names->ranges[end - 1].pid != pid)
		return;
	cursor->since_ns = names->ranges[end - 1].since_ns;
	first = rank_of(names, (struct named_range) { pid, cursor->since_ns });
	/* That passes over one that starts at 0, which is no function. */
	cursor->first = names->ranges + MIN(first, end);
	cursor->end = names->ranges + end;
}

static struct named_range find(const struct names *names, const struct name_cursor *cursor,
			       uint64_t address)
{
	const struct named_range *found = cursor->first;
	size_t nr = cursor->end - cursor->first;

	if (pmupipe_ip_is_kernel(address)) {
		nr = rank_of(names, (struct named_range) { 0, 0, address });
		found = nr ? &names->ranges[nr - 1] : NULL;
		nr = !!nr;
	}
	/* Without a branch, which could not be predicted. */
	for (; nr > 1; nr -= nr / 2)
		found += found[nr / 2].start <= address ? nr / 2 : 0;
	if (nr && address - found->start < found->size)
		return *found;
	return (struct named_range) {
		.start = address, .size = 1,
		.function = address == PMUPIPE_IP_HIDDEN_USER ? names->hidden_user :
			    pmupipe_ip_is_kernel(address) ? names->hidden_kernel : names->unknown,
	};
}

/*
 * After the function has saved the link register, that repeats the first frame's address. After
 * it has made a call, the register points into the function itself, or holds any value.
 */
static bool link_names_caller(const struct function *link, const struct function *running,
			      const uint64_t *addresses, size_t nr)
{
	return link != running && !link->is_unbounded && !pmupipe_ip_is_kernel(addresses[1]) &&
	       (nr == 2 || addresses[1] != addresses[2]);
}

unsigned int names_of_stack(const struct names *names, struct name_cursor *cursor, uint32_t pid,
			    const struct pmupipe_ring_item *sample, const struct function **stack)
{
	uint64_t addresses[PMUPIPE_MAX_STACK_DEPTH], time_ns = sample->sample.timestamp_ns;
	size_t nr = pmupipe_get_stack(sample->stack, sample->ip, addresses);
	unsigned int depth = 1;

	if (cursor->pid != pid || time_ns < cursor->since_ns || time_ns >= cursor->until_ns)
		seek(names, cursor, pid, time_ns);
	if (sample->ip - cursor->last.start >= cursor->last.size)
		cursor->last = find(names, cursor, sample->ip);
	stack[0] = cursor->last.function;
	/* The first address repeats one of user space. A return address of 0 ends the chain. */
	for (size_t i = !pmupipe_ip_is_kernel(sample->ip); i < nr; i++) {
		const struct function *function = find(names, cursor, addresses[i]).function;

		if (i > 1 && pmupipe_ip_is_kernel(addresses[i]))
			break;
		if (i != 1 || link_names_caller(function, stack[depth - 1], addresses, nr))
			stack[depth++] = function;
	}
	return depth;
}
