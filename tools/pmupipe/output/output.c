// SPDX-License-Identifier: MIT
#include "output.h"

const struct output_format *export_format_at(size_t index)
{
	return first_format + index < end_of_formats ? first_format[index] : NULL;
}

bool output_write(const struct output_format *format, struct output output)
{
	struct output *state = zeroed(1, format->size ?: sizeof(output));

	*state = output;
	if (format->begin)
		format->begin(state);
	model_load(output.model, &format->observer, state);
	if (format->end)
		format->end(state);
	output = *state;
	free(state);
	return output.has_data;
}
