// SPDX-License-Identifier: MIT
/* A cell is text, a number, null for not known, or [number, its mark, coverage]. */
#include <math.h>

#include "data.h"
#include "ranges.h"

#define USUAL_ROW_BYTES		120
#define USUAL_CELL_BYTES	12

struct page_table {
	const struct model *model;
	json_t *object;
	size_t nr_events;
	size_t nr_metrics;
	size_t room;
	size_t left_out;
	unsigned int depth;	/* of the next row */
	bool is_too_short;	/* the same */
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
		model,
		json_pack("{s:s,s:[],s:[],s:[]}", "title", title, "columns", "rows", "depths"),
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

static json_t *describe_cell(json_t *number, const char *mark, double coverage)
{
	if (!*mark && coverage >= 1)
		return number;
	return json_pack("[o,s,f]", number, mark, floor(100 * fmin(coverage, 1)) / 100);
}

static const char *mark_of(const struct page_table *table, struct row row, bool is_estimate)
{
	return row.interpolated && table->is_too_short ? "?" : is_estimate ? "~" : "";
}

static json_t *describe_share(uint64_t time_ns, uint64_t whole_ns)
{
	return json_real(round(1e6 * (double)time_ns / (double)(whole_ns ?: 1)) / 1e6);
}

static json_t *describe_percentile(const struct histogram *times, unsigned int percent)
{
	return describe_cell(json_percentile(times, percent),
			     histogram_is_exact(times, percent) ? "" : "~", 1);
}

static json_t *describe_metric(const struct page_table *table, struct row row,
			       struct metric_value value)
{
	char digits[32];

	if (!isfinite(value.value))
		return json_null();
	snprintf(digits, sizeof(digits), "%.5g", value.value);
	return describe_cell(json_real(strtod(digits, NULL)), mark_of(table, row, value.estimated),
			     1);
}

static void add_cells(struct page_table *table, json_t *cells)
{
	if (data_append(json_object_get(table->object, "rows"), cells, &table->room))
		json_array_append_new(json_object_get(table->object, "depths"),
				      json_integer(table->depth));
	else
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
						    mark_of(table, row,
							    count.scaled || row.interpolated),
						    count_coverage(count)));
	}
	for (size_t i = 0; i < table->nr_metrics; i++)
		json_array_append_new(cells,
				      describe_metric(table, row, row_metric(row, &metrics[i])));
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

/* An id of 0 is none. */
static void add_work(struct page_table *table, const char *name, uint32_t pid, uint32_t tid,
		     const struct work *work)
{
	const struct model *model = table->model;
	uint64_t whole_ns = 0;

	for (enum owner_kind kind = 0; kind <= OWNER_THREAD; kind++)
		if (kind != OWNER_FOREIGN || !model->description->is_of_program)
			whole_ns += cpu_totals_owned_ns(&model->cpus, kind);
	if (work->total->time_ns && wants_row(table))
		add_row(table, json_pack("[o,o,o,o,o,o]", data_text(name, MAX_NAME_WIDTH),
					 json_count_if(pid, pid), json_count_if(tid, tid),
					 describe_share(work->total->time_ns, whole_ns),
					 json_count(work->total->time_ns),
					 json_count(work->total->switches)),
			row_of_work(model, work));
}

static void add_process(struct page_table *table, const struct process *process)
{
	bool has_one = process->nr_threads == 1;
	const struct thread *named_by = has_one ? process->threads[0] : process->named_by;

	add_work(table, named_by->comm, process->key.id, has_one ? named_by->key.id : 0,
		 &process->work);
	table->depth++;
	for (size_t i = 0; !has_one && i < process->nr_threads; i++)
		add_work(table, process->threads[i]->comm, process->key.id,
			 process->threads[i]->key.id, &process->threads[i]->work);
	table->depth--;
}

/* What is of no thread comes first, so that it is never crowded out. The page sorts them. */
static json_t *describe_thread_table(const struct model *model)
{
	static const char *const columns[] = {
		"thread", "text", "pid", "id", "tid", "id", "share", "share", "time", "time",
		"switches", "count", NULL,
	};
	const struct thread_totals *threads = &model->threads;
	struct page_table table = begin_table(model, "Threads", model->description->nr_events,
					      model->metrics.nr, columns);
	const struct process *process;

	if (!model->description->has_switches)
		return end_table(&table);
	add_work(&table, name_of_rest(OWNER_IDLE), 0, 0, &threads->idle);
	add_work(&table, name_of_rest(OWNER_UNKNOWN), 0, 0, &threads->unattributed);
	if (!model->description->is_of_program)
		add_work(&table, name_of_rest(OWNER_FOREIGN), 0, 0, &threads->foreign);
	for (size_t i = 0; (process = busy_process(threads, i)); i++)
		add_process(&table, process);
	return end_table(&table);
}

static json_t *describe_function_table(const struct model *model)
{
	static const char *const columns[] = {
		"function", "text", "object", "text", "share", "share", "self", "time",
		"samples", "count", NULL,
	};
	struct page_table table = begin_table(model, "Functions", model->description->nr_events, 0,
					      columns);

	table.room = MAX_SMALL_TABLE_BYTES;
	for (size_t i = 0; i < model->functions.nr; i++) {
		const struct function_total *total = model->functions.all[i];

		if (total->self.time_ns && wants_row(&table))
			add_row(&table,
				json_pack("[o,o,o,o,o]",
					  data_text(total->function->name, MAX_NAME_WIDTH),
					  data_text(total->function->object, MAX_NAME_WIDTH),
					  describe_share(total->self.time_ns,
							 model->functions.time_ns),
					  describe_cell(json_count(total->self.time_ns), "~", 1),
					  json_count(total->self.samples)),
				row_of_function(model, total));
	}
	return end_table(&table);
}

static void add_span(struct page_table *table, const struct span_node *node, uint64_t whole_ns)
{
	const struct span_total *total = &node->total;

	table->depth = node->depth - 1;
	table->is_too_short = span_is_too_short(node);
	add_row(table,
		json_pack("[o,o,o,o,o,o,o,o]", data_text(node->name, MAX_NAME_WIDTH),
			  describe_share(total->time_ns, whole_ns), json_count(total->time_ns),
			  json_count(total->self_ns), json_count(total->times.count),
			  describe_percentile(&total->times, 50),
			  describe_percentile(&total->times, 99),
			  json_percentile(&total->times, 100)),
		row_of_span(table->model, node));
}

static json_t *describe_span_table(const struct model *model)
{
	static const char *const columns[] = {
		"span", "text", "share", "share", "time", "time", "self", "time", "runs", "count",
		"median", "time", "p99", "time", "max", "time", NULL,
	};
	const struct span_tree *spans = &model->spans;
	struct page_table table = begin_table(model, "Spans", spans->nr_events,
					      model->metrics.nr, columns);
	size_t row_bytes =
		USUAL_ROW_BYTES + USUAL_CELL_BYTES * (table.nr_events + table.nr_metrics);
	const struct span_node **chosen = longest_span_nodes(spans, table.room / row_bytes, false);
	bool *is_chosen = zeroed(spans->nr_nodes + 1, sizeof(*is_chosen));
	size_t nr_unchosen = 0;
	uint64_t whole_ns = 0;

	for (const struct span_node **node = chosen; *node; node++)
		is_chosen[(*node)->place] = true;
	for_each_span_node(node, spans)
		if (node->depth == 1 || !node->parent->total.times.count)
			whole_ns += node->total.time_ns;
	for_each_span_node(node, spans) {
		nr_unchosen += !is_chosen[node->place] && !span_is_of_operators(node);
		if (is_chosen[node->place] && wants_row(&table))
			add_span(&table, node, whole_ns);
	}
	table.left_out += nr_unchosen;
	free(is_chosen);
	free(chosen);
	return end_table(&table);
}

static json_t *describe_operator_table(const struct model *model)
{
	static const char *const columns[] = {
		"operator", "text", "share", "share", "time", "time", "runs", "count",
		"waiting", "time", NULL,
	};
	struct page_table table = begin_table(model, "Operators", model->spans.nr_events,
					      model->metrics.nr, columns);

	table.room = MAX_SMALL_TABLE_BYTES;
	for (size_t i = 0; i < model->operators.nr; i++) {
		const struct operator *operator = model->operators.all[i];
		uint64_t time_ns = operator_time_ns(operator);

		table.is_too_short = span_is_too_short(operator->sum);
		if (wants_row(&table))
			add_row(&table,
				json_pack("[o,o,o,o,o]",
					  data_text(operator->sum->name, MAX_NAME_WIDTH),
					  describe_share(time_ns, model->operators.time_ns),
					  json_count(time_ns),
					  json_count(operator->sum->total.times.count),
					  json_count(operator->wait_ns)),
				row_of_span(model, operator->sum));
	}
	return end_table(&table);
}

static void add_counter(struct page_table *table, const struct client *client,
			const struct counter *counter)
{
	struct counter_total total = counter_summary(counter);
	double scale = counter->multiplier, level = counter->absolute ? scale : NAN;

	if (total.samples && wants_row(table))
		add_cells(table,
			  json_pack("[o,o,o,o,o,o,o,o]", data_text(counter->name, MAX_NAME_WIDTH),
				    data_text(counter->category, MAX_NAME_WIDTH),
				    json_count(client->pid),
				    json_finite(counter->absolute ? NAN :
								    scale * (double)total.sum),
				    json_finite(level * total.min),
				    json_finite(level * (double)total.sum / (double)total.samples),
				    json_finite(level * total.max),
				    data_text(counter->units ?: "", MAX_NAME_WIDTH)));
}

static json_t *describe_counter_table(const struct model *model)
{
	static const char *const columns[] = {
		"counter", "text", "category", "text", "pid", "id", "total", "number",
		"min", "number", "mean", "number", "max", "number", "units", "text", NULL,
	};
	struct page_table table = begin_table(model, "Counters", 0, 0, columns);
	const struct reader *reader = model->reader;

	table.room = MAX_SMALL_TABLE_BYTES;
	for (size_t i = 0; i < reader->nr_clients; i++)
		for (size_t j = 0; j < reader->clients[i]->nr_counters; j++)
			add_counter(&table, reader->clients[i], reader->clients[i]->counters[j]);
	return end_table(&table);
}

static json_t *describe_unfinished_table(const struct model *model)
{
	static const char *const columns[] = {
		"span", "text", "pid", "id", "tid", "id", "start", "moment", "open for", "time",
		NULL,
	};
	struct page_table table = begin_table(model, "Unfinished", 0, 0, columns);

	table.room = MAX_SMALL_TABLE_BYTES;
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
	return json_pack("[o,o,o,o,o,o,o]", describe_operator_table(model),
			 describe_span_table(model), describe_function_table(model),
			 describe_thread_table(model), describe_cpu_table(model),
			 describe_counter_table(model), describe_unfinished_table(model));
}
