// SPDX-License-Identifier: MIT
/*
 * A key is twice a node's number, plus one for adoptions. The values are the time, and for each
 * event its count and the runs that lack it.
 */
#include <math.h>

#include "data.h"
#include "ranges.h"

#define NR_BARS		40

/* All nodes of one name. */
struct span_name {
	size_t number;
	struct histogram times;
};

struct describer {
	const struct model *model;
	struct map names;
	struct map operators;
	json_t *nodes;
	json_t *texts[2];	/* of those two */
	size_t room;
};

static int compare_longest_first(const void *a, const void *b)
{
	const struct span_node *left = *(struct span_node **)a, *right = *(struct span_node **)b;

	return compare_u64(&right->total.time_ns, &left->total.time_ns) ?:
	       (int)left->place - (int)right->place;
}

const struct span_node **longest_span_nodes(const struct span_tree *tree, size_t most,
					    bool with_operators)
{
	const struct span_node **sorted = zeroed(tree->nr_nodes + 1, sizeof(void *));
	const struct span_node **chosen = zeroed(tree->nr_nodes + 1, sizeof(void *));
	bool *is_chosen = zeroed(tree->nr_nodes + 1, sizeof(*is_chosen));
	size_t nr = 0, nr_chosen = 0;

	for_each_span_node(node, tree)
		if (with_operators || !span_is_of_operators(node))
			sorted[nr++] = node;
	sort(sorted, nr, compare_longest_first);
	for (size_t i = 0; i < nr; i++) {
		const struct span_node *node = sorted[i];
		size_t nr_new = 0;

		for (; node->parent && !is_chosen[node->place]; node = node->parent)
			nr_new++;
		if (nr_chosen + nr_new > most)
			break;
		nr_chosen += nr_new;
		node = sorted[i];
		for (size_t back = 1; back <= nr_new; back++, node = node->parent) {
			chosen[nr_chosen - back] = node;
			is_chosen[node->place] = true;
		}
	}
	free(is_chosen);
	free(sorted);
	return chosen;
}

/* Bars of equal width on a logarithmic axis, from the shortest run to the longest. */
static json_t *describe_bars(const struct histogram *times)
{
	double least = (double)(times->min ?: 1), ratio = (double)times->max / least;
	uint64_t left = times->count;
	json_t *bars = json_array();

	for (int i = 1; times->max > times->min && i <= NR_BARS; i++) {
		uint64_t edge_ns = rounded_count(least * pow(ratio, (double)i / NR_BARS));
		uint64_t above = i == NR_BARS ? 0 : MAX(histogram_count_above(times, edge_ns), 1);

		json_array_append_new(bars, json_count(left - above));
		left = above;
	}
	return bars;
}

static json_t *describe_name(const char *name, const struct histogram *times)
{
	return json_pack("{s:o,s:o,s:o,s:o,s:b,s:o,s:o}", "name", data_text(name, MAX_NAME_WIDTH),
			 "runs", json_count(times->count), "least", json_count(times->min),
			 "median", json_percentile(times, 50),
			 "is_exact", histogram_is_exact(times, 50),
			 "most", json_count(times->max), "bars", describe_bars(times));
}

/* These two yield its place, or -1 if it does not fit. */
static int place_of_name(struct describer *describer, const char *text)
{
	struct span_name *name = map_find_key(&describer->names, text, strlen(text) + 1);

	if (!name->number &&
	    data_append(describer->texts[0], describe_name(text, &name->times), &describer->room))
		name->number = json_array_size(describer->texts[0]);
	return (int)name->number - 1;
}

static int place_of_operator(struct describer *describer, const struct span_node *node)
{
	char *text = operator_name(node, describer->model->operators.grouping);
	size_t *number =
		map_get_key(&describer->operators, text, strlen(text) + 1, sizeof(*number));

	if (!*number &&
	    data_append(describer->texts[1], data_text(text, MAX_NAME_WIDTH), &describer->room))
		*number = json_array_size(describer->texts[1]);
	free(text);
	return (int)*number - 1;
}

static bool describe_node(struct describer *describer, const struct span_node *node, int parent)
{
	bool is_node = span_kind_is_node(node->kind);
	int name = place_of_name(describer, node->name);
	int operator = is_node ? place_of_operator(describer, node) : -1;
	struct row row = row_of_span(describer->model, node);
	bool is_estimate = row.interpolated || describer->model->description->is_multiplexed;
	const char *mark = row.interpolated && span_is_too_short(node) ? "?" :
			   is_estimate ? "~" : "";

	free(row.counts);
	return name >= 0 && (operator >= 0 || !is_node) &&
	       data_append(describer->nodes,
			   json_pack("[i,i,i,b,b,s]", parent, name, operator,
				     node->kind == SPAN_BARRIER, span_is_of_operators(node), mark),
			   &describer->room);
}

static void describe_nodes(struct range_spans *spans, struct describer *describer)
{
	const struct span_tree *tree = &spans->model->spans;
	const struct span_node **chosen = longest_span_nodes(tree, bins_max_keys(&spans->bins) / 2,
							     true);

	for (const struct span_node **node = chosen; *node; node++)
		map_get_key(&describer->names, (*node)->name, strlen((*node)->name) + 1,
			    sizeof(struct span_name));
	for_each_span_node(node, tree) {
		struct span_name *name = map_find_key(&describer->names, node->name,
						      strlen(node->name) + 1);

		if (name)
			histogram_merge(&name->times, &node->total.times);
	}
	for (size_t i = 0; chosen[i]; i++) {
		const struct span_node *parent = chosen[i]->parent;

		if (!describe_node(describer, chosen[i],
				   parent->parent ? (int)spans->numbers[parent->place] - 1 : -1))
			break;
		spans->numbers[chosen[i]->place] = i + 1;
	}
	map_for_each(struct span_name, name, &describer->names)
		free(name->times.buckets);
	free(chosen);
}

void range_spans_init(struct range_spans *spans, const struct model *model,
		      const struct closeups *closeups)
{
	struct describer describer = {
		model, .nodes = json_array(), { json_array(), json_array() }, MAX_SPAN_NAME_BYTES,
	};
	size_t nr_left_out = 0;

	*spans = (struct range_spans) { model, zeroed(model->spans.nr_nodes, sizeof(uint32_t)) };
	bins_init(&spans->bins, closeups, model->origin_ns,
		  1 + 2 * nr_range_events(model->spans.nr_events), MAX_RUN_BYTES);
	describe_nodes(spans, &describer);
	for_each_span_node(node, &model->spans)
		nr_left_out += !spans->numbers[node->place];
	spans->description = json_pack("{s:o,s:o,s:o,s:o}", "nodes", describer.nodes,
				       "names", describer.texts[0], "operators", describer.texts[1],
				       "left_out", json_count(nr_left_out));
	map_free(&describer.names);
	map_free(&describer.operators);
}

/* As in the tables: an operator has only what it did itself. */
static struct scaled_count count_of(const struct span_tree *tree, const struct span_run *run,
				    size_t event)
{
	const struct span_count *own = &run->span->counts[event];
	enum span_view view = own_view(run->node, event);

	if (view == SPAN_TOTAL && run->node->kind == SPAN_OPERATOR)
		return own->counted && !own->self_unknown ?
		       span_run_count(tree, run, event, SPAN_SELF) : (struct scaled_count) {};
	return span_run_count(tree, run, event, view);
}

void range_spans_add(struct range_spans *spans, const struct span_run *run)
{
	const struct span *span = run->span;
	uint32_t number = spans->numbers[run->node->place];
	bool is_adopted = span->flags & SPAN_ADOPTED;
	uint64_t values[1 + 2 * MAX_RANGE_EVENTS] = { span->end_ns - span->start_ns };

	if (!number || span->flags & SPAN_UNFINISHED)
		return;
	for (size_t i = 0; i < nr_range_events(spans->model->spans.nr_events); i++) {
		struct scaled_count count = count_of(&spans->model->spans, run, i);

		values[1 + 2 * i] = count.counted ? count.total : 0;
		values[2 + 2 * i] = !count.counted;
	}
	bins_add(&spans->bins, &(struct bin) {
		span->start_ns, span->end_ns, span->thread, 2 * (number - 1) + is_adopted,
		!is_adopted && span->start_ns == run->node->total.longest_start_ns,
	}, values);
}

json_t *range_spans_finish(struct range_spans *spans)
{
	json_object_set_new(spans->description, "bins", bins_finish(&spans->bins));
	free(spans->numbers);
	return spans->description;
}
