// SPDX-License-Identifier: MIT
#include "csv.h"

static void put_table(void *context)
{
	struct output *output = context;
	const struct description *description = output->model->description;
	const struct functions *functions = &output->model->functions;
	FILE *out = output->out;

	fputs("samples,name,object,self_ns,total_ns", out);
	csv_event_titles(out, description, description->nr_events, "share_of:", NULL);
	fputc('\n', out);
	for (size_t i = 0; i < functions->nr; i++) {
		const struct function_total *total = functions->all[i];

		fprintf(out, "%" PRIu64, total->self.samples);
		csv_text(out, total->function->name);
		csv_text(out, total->function->object);
		csv_number(out, true, total->self.time_ns);
		csv_number(out, description->has_stacks, total->total.time_ns);
		for (size_t event = 0; event < description->nr_events; event++)
			csv_number(out, total->total.counts[event].counted,
				   total->self.counts[event].total);
		fputc('\n', out);
		output->has_data = true;
	}
}

EXPORT_FORMAT(functions, "csv", "functions", .summary = "a row for each function",
	      .lack = "samples of functions: record without --no-pc, or choose another --table",
	      .end = put_table);
