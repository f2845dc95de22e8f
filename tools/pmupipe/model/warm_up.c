// SPDX-License-Identifier: MIT
#include "util/memory.h"
#include "warm_up.h"

struct warm_up_path {
	bool holds_spans;
	struct warm_up_path *repeated;	/* itself or one around it, whose runs count; or NULL */
	unsigned int nr_begun;
	uint64_t until_ns;		/* when the last of its first runs ended */
};

void warm_up_init(struct warm_up *warm_up, const struct reader *reader, unsigned int nr_runs)
{
	struct warm_up_path *paths = nr_runs ? zeroed(reader->nr_paths, sizeof(*paths)) : NULL;

	*warm_up = (struct warm_up) { nr_runs, paths };
	for (size_t i = 0; paths && i < reader->nr_paths; i++) {
		const struct span_path *path = reader->paths[i];

		if (path->parent && (path->kind == SPAN_PLAIN || path->kind == SPAN_INFERENCE))
			paths[path->parent->index].holds_spans = true;
	}
	/* One that only surrounds the others, like main, is no warm-up of itself. */
	for (size_t i = 0; paths && i < reader->nr_paths; i++) {
		const struct span_path *path = reader->paths[i];

		paths[i].repeated = path->parent ? paths[path->parent->index].repeated : NULL;
		if (!paths[i].repeated && (path->nr_runs > 1 || !paths[i].holds_spans))
			paths[i].repeated = &paths[i];
	}
}

bool warm_up_has(struct warm_up *warm_up, const struct span *span)
{
	struct warm_up_path *own = warm_up->paths ? &warm_up->paths[span->path->index] : NULL;

	if (!own || !own->repeated)
		return false;
	if (own->repeated == own && !(span->flags & SPAN_ADOPTED)) {
		if (own->nr_begun == warm_up->nr_runs)
			return false;
		own->nr_begun++;
		own->until_ns = MAX(own->until_ns, span->end_ns);
		return true;
	}
	/* A worker's share knows no parent but by its time. */
	return span->parent && own->repeated != own ? span->parent->is_warm_up :
						      span->start_ns < own->repeated->until_ns;
}
