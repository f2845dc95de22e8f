// SPDX-License-Identifier: MIT
#include "output.h"

/* The linker gathers the entries, and names their ends. */
extern const struct output_format *const first_format[] __asm__("__start_export_formats");
extern const struct output_format *const end_of_formats[] __asm__("__stop_export_formats");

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
