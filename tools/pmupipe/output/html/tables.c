// SPDX-License-Identifier: MIT
/* A cell is text, a number, null for not known, or [number, is an estimate, coverage]. */
#include <math.h>

#include "budget.h"
#include "data.h"

struct page_table {
	const struct model *model;
	json_t *object;
	size_t nr_events;
	size_t nr_metrics;
	size_t room;
	size_t left_out;
};

static void add_column(struct page_table *table, const char *title, const char *kind,
		       const char *hint)
{
	data_append(json_object_get(table->object, "columns"),
		    json_pack("[o,s,o]", data_text(title, MAX_NAME_WIDTH), kind,
			      data_text(hint, MAX_NAME_WIDTH)), &table->room);
}

/* @columns has a title and a kind for each of the first, and ends with NULL. */
static struct page_table begin_table(const struct model *model, const char *title,
				     size_t nr_events, size_t nr_metrics,
				     const char *const *columns)
{
	struct page_table table = {
		model, json_pack("{s:s,s:[],s:[]}", "title", title, "columns", "rows"),
		MIN(nr_events, MAX_TRACKS), MIN(nr_metrics, MAX_TRACKS), MAX_TABLE_BYTES,
	};

	for (; *columns; columns += 2)
		add_column(&table, columns[0], columns[1], "");
	for (size_t i = 0; i < table.nr_events; i++)
		add_column(&table, model->flat_spans.events[i].name, "count", "");
	for (size_t i = 0; i < table.nr_metrics; i++)
		add_column(&table, model->metrics.all[i].name, "metric",
			   model->metrics.all[i].units);
	return table;
}

static json_t *end_table(struct page_table *table)
{
	json_object_set_new(table->object, "left_out", json_count(table->left_out));
	return table->object;
}

static json_t *describe_cell(json_t *number, bool is_estimate, double coverage)
{
	if (!is_estimate && coverage >= 1)
		return number;
	return json_pack("[o,b,f]", number, is_estimate, floor(100 * fmin(coverage, 1)) / 100);
}

static json_t *describe_metric(struct metric_value value)
{
	char digits[32];

	if (!isfinite(value.value))
		return json_null();
	snprintf(digits, sizeof(digits), "%.5g", value.value);
	return describe_cell(json_real(strtod(digits, NULL)), value.estimated, 1);
}

static void add_cells(struct page_table *table, json_t *cells)
{
	if (!data_append(json_object_get(table->object, "rows"), cells, &table->room))
		table->left_out++;
}

/* Takes over @cells and @row. */
static void add_row(struct page_table *table, json_t *cells, struct row row)
{
	const struct metric *metrics = table->model->metrics.all;

	for (size_t i = 0; i < table->nr_events; i++) {
		struct scaled_count count = row.counts[i];

		json_array_append_new(cells, !count.counted ? json_null() :
				      describe_cell(json_count(count.total),
						    count.scaled || row.interpolated,
						    count_coverage(count)));
	}
	for (size_t i = 0; i < table->nr_metrics; i++)
		json_array_append_new(cells, describe_metric(row_metric(row, &metrics[i])));
	free(row.counts);
	add_cells(table, cells);
}

/* Once a row is left out, so are all after it. */
static bool wants_row(struct page_table *table)
{
	table->left_out += !!table->left_out;
	return !table->left_out;
}

static json_t *describe_cpu_table(const struct model *model)
{
	static const char *const columns[] = {
		"CPU", "id", "PMU", "text", "samples", "count", "lost", "count",
		"missed", "count", NULL,
	};
	struct page_table table = begin_table(model, "CPUs", model->description->nr_events,
					      model->metrics.nr, columns);

	for_each_cpu_total(total, &model->cpus)
		if (wants_row(&table))
			add_row(&table,
				json_pack("[i,o,o,o,o]", total->cpu,
					  data_text(description_pmu(model->description,
								    total->cpu) ?: "",
						    MAX_NAME_WIDTH),
					  json_count(total->samples), json_count(total->lost),
					  json_count(total->missed)),
				row_of_cpu(model, total));
	return end_table(&table);
}

static json_t *describe_thread_table(const struct model *model)
{
	static const char *const columns[] = {
		"thread", "text", "pid", "id", "tid", "id", "time", "time", "switches", "count",
		NULL,
	};
	struct page_table table = begin_table(model, "Threads", model->description->nr_events,
					      model->metrics.nr, columns);
	const struct thread *thread;

	for (size_t i = 0; (thread = busy_thread(&model->threads, i)); i++)
		if (wants_row(&table))
			add_row(&table,
				json_pack("[o,o,o,o,o]", data_text(thread->comm, MAX_NAME_WIDTH),
					  json_count(thread->process->key.id),
					  json_count(thread->key.id),
					  json_count(thread->work.total->time_ns),
					  json_count(thread->work.total->switches)),
				row_of_work(model, &thread->work));
	return end_table(&table);
}

static json_t *describe_function_table(const struct model *model)
{
	static const char *const columns[] = {
		"function", "text", "object", "text", "samples", "count", "self", "time", NULL,
	};
	struct page_table table = begin_table(model, "Functions", model->description->nr_events, 0,
					      columns);

	table.room = MAX_FUNCTION_BYTES;
	for (size_t i = 0; i < model->functions.nr; i++) {
		const struct function_total *total = model->functions.all[i];

		if (total->self.time_ns && wants_row(&table))
			add_row(&table,
				json_pack("[o,o,o,o]",
					  data_text(total->function->name, MAX_NAME_WIDTH),
					  data_text(total->function->object, MAX_NAME_WIDTH),
					  json_count(total->self.samples),
					  describe_cell(json_count(total->self.time_ns), true, 1)),
				row_of_function(model, total));
	}
	return end_table(&table);
}

static json_t *describe_span_table(const struct model *model)
{
	static const char *const columns[] = {
		"span", "text", "runs", "count", "time", "time", "self", "time", "median", "time",
		"p99", "time", NULL,
	};
	const struct span_tree *spans = &model->flat_spans;
	struct page_table table = begin_table(model, "Spans", spans->nr_events,
					      model->metrics.nr, columns);

	for_each_span_node(node, spans) {
		const struct span_total *total = &node->total;

		if (wants_row(&table))
			add_row(&table,
				json_pack("[o,o,o,o,o,o]", data_text(node->name, MAX_NAME_WIDTH),
					  json_count(total->times.count),
					  json_count(total->time_ns), json_count(total->self_ns),
					  json_percentile(&total->times, 50),
					  json_percentile(&total->times, 99)),
				row_of_span(model, node));
	}
	return end_table(&table);
}

static json_t *describe_unfinished_table(const struct model *model)
{
	static const char *const columns[] = {
		"span", "text", "pid", "id", "tid", "id", "start", "moment", "open for", "time",
		NULL,
	};
	struct page_table table = begin_table(model, "Unfinished", 0, 0, columns);

	table.room = MAX_UNFINISHED_BYTES;
	for (size_t i = 0; i < model->nr_unfinished; i++) {
		const struct unfinished_span *span = &model->unfinished[i];

		if (wants_row(&table))
			add_cells(&table,
				  json_pack("[o,o,o,o,o]",
					    data_text(span->node->name, MAX_NAME_WIDTH),
					    json_count(span->client->pid),
					    json_count(span->thread),
					    json_count(model_time_ns(model, span->start_ns)),
					    json_count(span->open_ns)));
	}
	return end_table(&table);
}

json_t *describe_tables(const struct model *model)
{
	return json_pack("[o,o,o,o*,o*]", describe_span_table(model), describe_thread_table(model),
			 describe_cpu_table(model),
			 model->nr_unfinished ? describe_unfinished_table(model) : NULL,
			 model->functions.nr ? describe_function_table(model) : NULL);
}
