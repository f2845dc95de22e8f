// SPDX-License-Identifier: MIT
#include <fnmatch.h>
#include <sys/param.h>

#include "filter.h"
#include "util/options.h"
#include "util/text.h"
#include "util/tree.h"

/* A name may have brackets in it, so it also matches itself. */
static bool matches(const char *pattern, const char *name)
{
	return !strcmp(pattern, name) || !fnmatch(pattern, name, 0);
}

static uint64_t parse_moment(const char *text, uint64_t if_empty)
{
	if (!*text)
		return if_empty;
	return strcmp(text, "0") && strcmp(text, "0s") ? parse_duration_ns("--time", text) : 0;
}

static void parse_time(struct filter *filter)
{
	char *from = checked(strdup(filter->time)), *comma = strchr(from, ',');

	if (comma) {
		*comma = '\0';
		filter->from_ns = parse_moment(from, 0);
		filter->to_ns = parse_moment(comma + 1, INT64_MAX);
	}
	if (filter->from_ns >= filter->to_ns)
		errx(EXIT_USAGE, "bad --time '%s': give FROM,TO since the start, like 1.5s,2s or 1s,",
		     filter->time);
	free(from);
}

static void survey(struct filter *filter, struct capture *capture)
{
	uint64_t first_ns = UINT64_MAX, last_ns = 0;
	bool has_cpu = false;
	struct item item;

	while (capture_next(capture, &item)) {
		const struct pmupipe_sample *sample = &item.ring.sample;

		if (item.kind != ITEM_RING)
			continue;
		has_cpu |= pmupipe_cpus_has(&filter->cpus, sample->cpu);
		if (item.ring.kind == PMUPIPE_RING_SAMPLE) {
			first_ns = MIN(first_ns, sample->timestamp_ns - sample->interval_ns);
			last_ns = MAX(last_ns, sample->timestamp_ns);
		}
		if (item.ring.kind == PMUPIPE_RING_TASK && filter->thread &&
		    matches(filter->thread, item.ring.task.comm))
			tree_get(&filter->tids, item.ring.task.tid, sizeof(uint64_t));
	}
	capture_rewind(capture);
	filter->origin_ns = last_ns ? first_ns : capture->description.first_clock.raw_ns;

	if (filter->time && !filter->origin_ns)
		errx(EXIT_FAILURE, "this capture does not say when it began: leave out --time");
	if (last_ns && filter->from_ns > last_ns - first_ns)
		errx(EXIT_FAILURE, "the capture lasts only %s: choose an earlier --time",
		     as_duration(last_ns - first_ns).text);
	if (filter->cpu_list && !has_cpu)
		errx(EXIT_FAILURE, "none of CPUs %s was sampled: leave out -C to see which were",
		     filter->cpu_list);
	if (filter->thread && !filter->id && !filter->tids)
		errx(EXIT_FAILURE, "no thread is named '%s': give an id, or a pattern like 'work*'",
		     filter->thread);
}

void filter_prepare(struct filter *filter, struct capture *capture)
{
	struct pmupipe_error error;

	if (!filter_is_set(filter))
		return;
	if (filter->time)
		parse_time(filter);
	if (filter->cpu_list &&
	    pmupipe_cpus_parse(&filter->cpus, filter->cpu_list, PMUPIPE_MAX_CPUS, &error))
		errx(EXIT_USAGE, "%s", error.text);
	if (filter->thread && !filter->thread[strspn(filter->thread, "0123456789")])
		filter->id = parse_whole("--thread", filter->thread, 1);
	survey(filter, capture);
	filter->from_ns += filter->origin_ns;
	filter->to_ns += filter->origin_ns;
}

void filter_free(struct filter *filter)
{
	tdestroy(filter->tids, free);
}

bool filter_admits_time(const struct filter *filter, uint64_t raw_ns)
{
	return !filter || !filter->time || (raw_ns >= filter->from_ns && raw_ns < filter->to_ns);
}

void filter_mark(const struct filter *filter, struct item *item)
{
	const struct pmupipe_ring_item *ring = &item->ring;

	if (!filter || item->kind != ITEM_RING)
		return;
	if (filter->cpu_list && !pmupipe_cpus_has(&filter->cpus, ring->sample.cpu))
		item->excluded = true;
	else if (ring->kind == PMUPIPE_RING_SAMPLE || ring->kind == PMUPIPE_RING_SWITCH)
		item->excluded = !filter_admits_time(filter, ring->sample.timestamp_ns -
							     ring->sample.interval_ns);
	else if (ring->kind == PMUPIPE_RING_GAP || ring->kind == PMUPIPE_RING_SWITCH_GAP)
		item->excluded = !filter_admits_time(filter, ring->sample.timestamp_ns);
}

bool filter_admits_thread(const struct filter *filter, uint32_t pid, uint64_t tid)
{
	if (!filter || !filter->thread)
		return true;
	return filter->id ? filter->id == pid || filter->id == tid : !!tree_find(filter->tids, tid);
}

bool filter_admits_span(const struct filter *filter, uint32_t pid, const struct span_run *run)
{
	if (!filter_admits_time(filter, run->start_ns) ||
	    !filter_admits_thread(filter, pid, run->thread))
		return false;
	if (!filter || !filter->span)
		return true;
	for (const struct span_node *node = run->node; node->parent; node = node->parent)
		if (matches(filter->span, node->name))
			return true;
	return false;
}
