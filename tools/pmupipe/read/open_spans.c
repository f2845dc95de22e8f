// SPDX-License-Identifier: MIT
#include <string.h>

#include "open_spans.h"

/* With a coarse clock, several threads can begin one path at the same time. */
struct detached_spans {
	struct open_span *open;
	size_t nr_open;
	size_t nr_early_ends;
};

struct stacked_span *open_spans_stacked(struct open_spans *spans, uint32_t ring, uint32_t path)
{
	return map_get(&spans->stacked, (uint64_t)ring << 32 | path, sizeof(struct stacked_span));
}

void open_spans_add_stacked(struct open_spans *spans, uint32_t ring, struct open_span open)
{
	struct stacked_span *stacked = open_spans_stacked(spans, ring, open.path);

	if (open.start_ns < stacked->gone_before_ns)
		return;
	/* A path is on a stack only once, but the ring may have gone to another thread. */
	if (stacked->open.path && stacked->open.tid != open.tid)
		*append(spans->left, spans->nr_left) = stacked->open;
	stacked->open = open;
}

void stacked_span_remove(struct stacked_span *stacked, uint64_t start_ns)
{
	stacked->gone_before_ns = MAX(stacked->gone_before_ns, start_ns + 1);
	if (stacked->open.start_ns <= start_ns)
		stacked->open.path = 0;
}

static struct detached_spans *detached_like(struct open_spans *spans, struct open_span span)
{
	const uint64_t key[] = { span.start_ns, span.path };

	return map_get_key(&spans->detached, key, sizeof(key), sizeof(struct detached_spans));
}

static void forget_if_settled(struct open_spans *spans, struct detached_spans *alike)
{
	if (alike->nr_open || alike->nr_early_ends)
		return;
	free(alike->open);
	map_remove(&spans->detached, alike);
}

void open_spans_add_detached(struct open_spans *spans, struct open_span open)
{
	struct detached_spans *alike = detached_like(spans, open);

	if (alike->nr_early_ends) {
		alike->nr_early_ends--;
	} else {
		alike->open = checked(reallocarray(alike->open, alike->nr_open + 1, sizeof(open)));
		alike->open[alike->nr_open++] = open;
	}
	forget_if_settled(spans, alike);
}

void open_spans_end_detached(struct open_spans *spans, struct open_span ended)
{
	struct detached_spans *alike = detached_like(spans, ended);
	size_t i = 0;

	while (i + 1 < alike->nr_open && alike->open[i].tid != ended.tid)
		i++;
	if (alike->nr_open)
		alike->open[i] = alike->open[--alike->nr_open];
	else
		alike->nr_early_ends++;
	forget_if_settled(spans, alike);
}

/* A parent's id is the lower. */
static int compare_starts(const void *a, const void *b)
{
	const struct open_span *left = a, *right = b;

	return compare_u64(&left->start_ns, &right->start_ns) ?:
	       (left->path > right->path) - (left->path < right->path);
}

void open_spans_finish(struct open_spans *spans)
{
	map_for_each(struct stacked_span, stacked, &spans->stacked)
		if (stacked->open.path)
			*append(spans->left, spans->nr_left) = stacked->open;
	map_for_each(struct detached_spans, alike, &spans->detached) {
		for (size_t i = 0; i < alike->nr_open; i++)
			*append(spans->left, spans->nr_left) = alike->open[i];
		free(alike->open);
	}
	map_free(&spans->stacked);
	map_free(&spans->detached);
	sort(spans->left, spans->nr_left, compare_starts);
}
