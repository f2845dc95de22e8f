// SPDX-License-Identifier: MIT
#include "csv.h"

static void put_titles(void *output)
{
	fputs("timestamp_ns,pid,category,name,core,class,value,units\n",
	      ((struct output *)output)->out);
}

static void put_value(void *context, const struct counter_value *value)
{
	const struct counter *counter = value->counter;
	struct output *output = context;

	fprintf(output->out, "%" PRIu64 ",%u", value->timestamp_ns, value->client->pid);
	csv_text(output->out, counter->category);
	csv_text(output->out, counter->name);
	fprintf(output->out, ",%u,%s,%.15g", value->core, counter->absolute ? "absolute" : "delta",
		value->value * counter->multiplier);
	csv_text(output->out, counter->units ?: "");
	fputc('\n', output->out);
	output->has_data = true;
}

EXPORT_FORMAT(counters, "csv", "counters", .summary = "a row for each value of a client's counter",
	      .lack = "counters of clients: choose another --table",
	      .begin = put_titles, .observer.on_value = put_value);
