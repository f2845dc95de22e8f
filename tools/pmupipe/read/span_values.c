// SPDX-License-Identifier: MIT
/* A span's values are written while it is open, and wait here for its run. */
#include "clients.h"
#include "util/text.h"

/* Of the spans that began at one moment. A coarse clock gives nested ones the same. */
#define MAX_WAITING	(16 * PMUPIPE_MAX_SPAN_UNITS)

struct waiting_value {
	uint32_t path;
	uint32_t tid;
	struct span_value value;
};

struct waiting_values {
	uint64_t start_ns;
	struct waiting_value *all;
	size_t nr;
};

static const char *unit_of(struct clients *clients, const struct pmupipe_span_value *record)
{
	char bytes[sizeof(record->unit) + 1] = {}, *text;
	const char **unit;

	memcpy(bytes, record->unit, sizeof(record->unit));
	unit = map_find_key(&clients->units, bytes, strlen(bytes) + 1);
	if (unit)
		return map_key(unit);
	text = valid_utf8(bytes);
	unit = map_get_key(&clients->units, text, strlen(text) + 1, sizeof(*unit));
	free(text);
	return map_key(unit);
}

bool span_values_add(struct client_decoder *decoder, uint32_t tid,
		     const struct pmupipe_span_value *record)
{
	struct waiting_values *waiting = map_get(&decoder->values, record->start_ns,
						 sizeof(*waiting));
	const char *unit = unit_of(decoder->clients, record);

	for (size_t i = 0; i < waiting->nr; i++) {
		struct waiting_value *one = &waiting->all[i];

		if (one->path == record->path && one->tid == tid && one->value.unit == unit) {
			one->value.amount += record->amount;
			return true;
		}
	}
	if (waiting->nr == MAX_WAITING)
		return false;
	*append(waiting->all, waiting->nr) = (struct waiting_value) {
		record->path, tid, { unit, record->amount },
	};
	return true;
}

/* A detached span may have moved to another path, and a past one is written by another thread. */
static bool belongs(const struct waiting_value *one, const struct pmupipe_span_run *run,
		    uint64_t tid)
{
	if (run->flags & PMUPIPE_RUN_DETACHED)
		return one->path == run->path || one->tid == tid;
	return one->path == run->path && one->tid == tid;
}

void span_values_take(struct client_decoder *decoder, const struct pmupipe_span_run *run,
		      struct span *span)
{
	struct waiting_values *waiting = map_find(&decoder->values, span->start_ns);
	size_t nr_left = 0;

	if (!waiting)
		return;
	for (size_t i = 0; i < waiting->nr; i++) {
		if (belongs(&waiting->all[i], run, span->thread))
			*append(span->values, span->nr_values) = waiting->all[i].value;
		else
			waiting->all[nr_left++] = waiting->all[i];
	}
	waiting->nr = nr_left;
	if (nr_left)
		return;
	free(waiting->all);
	map_remove(&decoder->values, waiting);
}

void span_values_free(struct client_decoder *decoder)
{
	map_for_each(struct waiting_values, waiting, &decoder->values)
		free(waiting->all);
	map_free(&decoder->values);
}
