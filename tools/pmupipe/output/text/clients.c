// SPDX-License-Identifier: MIT
/* The programs that were recorded, and the counters that they publish. */
#include <math.h>

#include "report.h"

void print_clients(const struct output *output)
{
	const struct reader *reader = output->model->reader;

	if (reader->nr_clients)
		putchar('\n');
	for (size_t i = 0; i < reader->nr_clients; i++) {
		const struct client *client = reader->clients[i];

		if (client->process)
			print_line("Client", "%s, pid %u, with %s", client->process,
				   client->pid, client->software);
		if (client->clock && !strcmp(client->clock, "other"))
			print_line("Warning", "its clock is unknown, and was aligned by arrival");
		if (client->is_malformed)
			print_line("Warning",
				   "it sent a malformed packet, and its data ends there");
		if (client->missing_bytes)
			print_line("Warning", "the file lacks %s of what pid %u sent",
				   as_size(client->missing_bytes).text, client->pid);
		if (client->overflowed)
			print_line("Warning", "%s of its spans were too many or too deep, and lost their names",
				   as_count(client->overflowed).text);
		if (client_drops(client))
			print_line("Warning",
				   "it dropped %s packets or spans, so its totals are short",
				   as_count(client_drops(client)).text);
	}
}

static struct short_text as_counter_value(const struct counter *counter, double value)
{
	struct short_text result;

	value *= counter->multiplier;
	if (value >= 0 && value < 0x1p63 && (value == floor(value) || value >= 1e6))
		return as_count((uint64_t)round(value));
	snprintf(result.text, sizeof(result.text), "%g", value);
	return result;
}

static void add_row(struct table *table, const struct counter *counter,
		    const struct counter_total *summary)
{
	table_cell(table, "%s%s%s%s", counter->name, counter->device ? " (" : "",
		   counter->device ?: "", counter->device ? ")" : "");
	table_cell(table, "%s", counter->category);
	if (counter->absolute) {
		table_cell(table, "%s", as_counter_value(counter, summary->min).text);
		table_cell(table, "%s",
			   as_counter_value(counter,
					    (double)summary->sum / (double)summary->samples)
				   .text);
		table_cell(table, "%s", as_counter_value(counter, summary->max).text);
	} else if (counter->multiplier == 1) {
		table_cell(table, "%s", as_count(summary->sum).text);
	} else {
		table_cell(table, "%s", as_counter_value(counter, (double)summary->sum).text);
	}
	table_cell(table, "%s", counter->units ?: "");
}

static void add_columns(struct table *table, bool absolute)
{
	table_column(table, ALIGN_LEFT, absolute ? "Level" : "Counter");
	table_column(table, ALIGN_LEFT, "category");
	if (absolute) {
		table_column(table, ALIGN_RIGHT, "min");
		table_column(table, ALIGN_RIGHT, "mean");
	}
	table_column(table, ALIGN_RIGHT, absolute ? "max" : "total");
	table_column(table, ALIGN_LEFT, "units");
}

static void print_table(const struct client *client, bool absolute, bool name_client)
{
	struct table table = {};

	for (size_t i = 0; i < client->nr_counters; i++) {
		const struct counter *counter = client->counters[i];
		struct counter_total summary = counter_summary(counter);

		if (counter->absolute != absolute || !summary.samples)
			continue;
		if (!table.nr_columns)
			add_columns(&table, absolute);
		add_row(&table, counter, &summary);
	}
	if (!table.nr_columns)
		return;
	putchar('\n');
	if (name_client)
		printf("Of pid %u\n", client->pid);
	table_print(&table);
}

void print_counters(const struct output *output)
{
	const struct reader *reader = output->model->reader;
	size_t unsampled = 0;

	for (size_t i = 0; i < reader->nr_clients; i++) {
		const struct client *client = reader->clients[i];

		print_table(client, false, reader->nr_clients > 1);
		print_table(client, true, reader->nr_clients > 1);
		for (size_t j = 0; j < client->nr_counters; j++)
			unsampled += !counter_summary(client->counters[j]).samples;
	}
	if (unsampled)
		printf("\nCounters that were declared but never sampled: %zu.\n", unsampled);
}

size_t count_counters(const struct model *model)
{
	const struct reader *reader = model->reader;
	size_t nr = 0;

	for (size_t i = 0; i < reader->nr_clients; i++)
		for (size_t j = 0; j < reader->clients[i]->nr_counters; j++)
			nr += !!counter_summary(reader->clients[i]->counters[j]).samples;
	return nr;
}

static void add_brief_row(struct table *table, const struct client *client,
			  const struct counter *counter, struct counter_total summary)
{
	double value = (double)summary.sum / (counter->absolute ? (double)summary.samples : 1);

	table_cell(table, "%s", counter->name);
	table_cell(table, "%s%s", counter->absolute ? "mean " : "",
		   as_counter_value(counter, value).text);
	table_cell(table, "%s", counter->units ?: "");
	table_cell(table, "%s %u", client->process ?: "?", client->pid);
}

void print_first_counters(const struct model *model, size_t most)
{
	const struct reader *reader = model->reader;
	struct table table = { .will_be_fitted = true };
	size_t nr = 0;

	table_columns(&table, "Counter", "total", NULL);
	table_column(&table, ALIGN_LEFT, "units");
	table_column(&table, ALIGN_LEFT, "of");
	for (size_t i = 0; i < reader->nr_clients; i++) {
		for (size_t j = 0; j < reader->clients[i]->nr_counters; j++) {
			const struct counter *counter = reader->clients[i]->counters[j];
			struct counter_total summary = counter_summary(counter);

			if (summary.samples && nr++ < most)
				add_brief_row(&table, reader->clients[i], counter, summary);
		}
	}
	table_fit(&table, 2);
	putchar('\n');
	table_print(&table);
	if (nr > most)
		printf("(%s more)\n", as_count(nr - most).text);
}
