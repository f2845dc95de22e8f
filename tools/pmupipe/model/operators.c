// SPDX-License-Identifier: MIT
#include <math.h>

#include "operators.h"

const char *operator_grouping_name(enum operator_grouping grouping)
{
	static const char *const names[NR_GROUPINGS] = { "type", "node", "shape", "name" };

	return names[grouping];
}

/* "ffn_up-12" and "/layers.12/attn/q" give "ffn_up-*" and "/layers.*" with the rest. */
static char *without_numbers(const char *name)
{
	char *result = checked(strdup(name)), *to = result;

	while (*name) {
		size_t digits = strspn(name, "0123456789");

		*to++ = (char)(digits ? '*' : *name);
		name += digits ?: 1;
	}
	*to = '\0';
	return result;
}

char *operator_name(const struct span_node *node, enum operator_grouping grouping)
{
	const char *type = node->type ?: node->name;

	if (grouping == BY_SHAPE && node->shape)
		return format("%s %s", type, node->shape);
	/* The digits in PyTorch's conv2d number no layer. */
	if (grouping == BY_NAME && (!node->type || strcmp(node->name, type) != 0))
		return without_numbers(node->name);
	return checked(strdup(grouping == BY_NODE ? node->name : type));
}

static struct operator *operator_of(struct operators *operators, const struct span_node *node)
{
	enum operator_grouping grouping = operators->grouping;
	char *name = operator_name(node, grouping), *key;
	struct operator *operator;

	key = format("%s%c%s%c%d", name, 0, node->type ?: "", 0, node->kind);
	operator = map_get_key(&operators->by_key, key, strlen(name) + strlen(node->type ?: "") + 3,
			       sizeof(*operator));
	free(key);
	free(name);
	if (operator->sum)
		return operator;
	operator->sum = span_tree_add_group(&operators->sums, (struct span_node) {
		.name = map_key(operator), NULL, node->type,
		grouping == BY_SHAPE ? node->shape : NULL, node->kind,
	});
	*append(operators->all, operators->nr) = operator;
	return operator;
}

static void add_to_phase(struct map *phases, const struct span_node *node, uint64_t time_ns)
{
	const struct span_node *outer = node->parent;
	struct phase *phase;

	while (outer->parent && span_kind_is_node(outer->kind))
		outer = outer->parent;
	if (!outer->parent)
		return;
	phase = map_get_key(phases, outer->name, strlen(outer->name), sizeof(*phase));
	phase->name = outer->name;
	phase->count += node->total.times.count;
	phase->time_ns += time_ns;
}

/* A rate over all of an operator's runs needs an amount for each of its nodes. */
static void drop_values_that_lack(struct span_values *sums, const struct span_values *one)
{
	size_t nr_kept = 0;

	for (size_t i = 0; i < sums->nr; i++)
		if (!isnan(span_values_find(one, sums->all[i].unit)))
			sums->all[nr_kept++] = sums->all[i];
	sums->nr = nr_kept;
}

static void add_node(struct operators *operators, const struct span_tree *spans,
		     const struct span_node *node)
{
	struct operator *operator = operator_of(operators, node);
	uint64_t own_wait_ns = node->total.time_ns - node->total.self_ns, wait_ns = 0;

	span_node_merge_self(spans, operator->sum, node);
	/* Its barriers have the time of all threads, but its nested time is of one. */
	for (const struct span_node *child = node->first_child; child;
	     child = child->next_sibling) {
		if (child->kind == SPAN_BARRIER)
			wait_ns += child->total.time_ns;
		else
			own_wait_ns -= MIN(own_wait_ns, child->total.time_ns);
	}
	own_wait_ns = MIN(own_wait_ns, wait_ns);
	operators->has_types |= !!node->type;
	operator->wait_ns += wait_ns;
	operator->own_wait_ns += own_wait_ns;
	operators->time_ns += node->total.self_ns + own_wait_ns;
	add_to_phase(&operator->phases, node, node->total.self_ns + own_wait_ns);
	add_to_phase(&operators->phases, node, node->total.self_ns + own_wait_ns);
}

static void add_barrier(struct span_tree *barriers, const struct span_tree *spans,
			const struct span_node *node)
{
	if (!barriers->nr_nodes)
		span_tree_add_group(barriers, (struct span_node) {
			.name = "barriers", .kind = SPAN_BARRIER,
		});
	span_node_merge_self(spans, barriers->nodes[0], node);
}

static int compare_longest_first(const void *a, const void *b)
{
	const struct operator *left = *(struct operator **)a, *right = *(struct operator **)b;
	uint64_t left_ns = operator_time_ns(left), right_ns = operator_time_ns(right);

	return compare_u64(&right_ns, &left_ns) ?: (int)left->sum->place - (int)right->sum->place;
}

static bool has_run(const struct span_node *node)
{
	return span_kind_is_node(node->kind) && node->total.times.count;
}

void operators_make(struct operators *operators, const struct span_tree *spans,
		    enum operator_grouping grouping)
{
	const struct span_tree empty = { spans->events, spans->nr_events, spans->nr_pools };

	*operators = (struct operators) { grouping, empty, .barriers = empty };
	for_each_span_node(node, spans) {
		if (has_run(node))
			add_node(operators, spans, node);
		else if (node->kind == SPAN_BARRIER && node->total.times.count)
			add_barrier(&operators->barriers, spans, node);
	}
	for_each_span_node(node, spans)
		if (has_run(node))
			drop_values_that_lack(&operator_of(operators, node)->sum->total.values,
					      &node->total.values);
	sort(operators->all, operators->nr, compare_longest_first);
}

void operators_free(struct operators *operators)
{
	for (size_t i = 0; i < operators->nr; i++)
		map_free(&operators->all[i]->phases);
	span_tree_free(&operators->sums);
	span_tree_free(&operators->barriers);
	map_free(&operators->phases);
	map_free(&operators->by_key);
	free(operators->all);
}

double operator_imbalance(const struct operator *operator)
{
	if (!operator->wait_ns)
		return NAN;
	return (double)operator->wait_ns / (double)(operator->wait_ns + operator_work_ns(operator));
}
