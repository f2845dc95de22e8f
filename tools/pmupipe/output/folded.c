// SPDX-License-Identifier: MIT
/* Stacks as flame graph tools take them. */
#include <inttypes.h>

#include "output.h"

/* The separator must not be in a name, and neither may the end of a line. */
static void add_frame(char **line, const struct function *function)
{
	char *name = for_terminal(function->name), *inner = *line;

	for (char *at = name; (at = strchr(at, ';'));)
		*at = ':';
	*line = format("%s%s%s", name, inner ? ";" : "", inner ?: "");
	free(inner);
	free(name);
}

static void put_stacks(void *context)
{
	struct output *output = context;
	const struct model *model = output->model;
	struct map counts = {};

	map_for_each(const struct call, call, &model->calls.calls) {
		char *line = NULL;

		if (!call->samples || !is_subject(&model->threads, call->thread->process))
			continue;
		add_frame(&line, call->function);
		for (const struct call *frame = call->caller; frame; frame = frame->caller)
			add_frame(&line, frame->function);
		*(uint64_t *)map_get_key(&counts, line, strlen(line) + 1, sizeof(uint64_t)) +=
			call->samples;
		free(line);
	}
	map_for_each(const uint64_t, count, &counts)
		fprintf(output->out, "%s %" PRIu64 "\n", (const char *)map_key(count), *count);
	output->has_data = map_count(&counts);
	map_free(&counts);
}

EXPORT_FORMAT(folded, "folded", .summary = "a line for each stack, for flame graph tools",
	      .lack = "samples of functions: record without --no-pc, and with -g for their callers",
	      .end = put_stacks);
