// SPDX-License-Identifier: MIT
/* The short tables of operators, spans, functions and threads. */
#include <math.h>

#include "listing.h"

#define MAX_OBJECT_WIDTH	18

/* Under --group, the names that match one pattern share an entry. */
static struct entry *add_named(struct listing *listing, const char *name, const void *subject,
			       bool is_merged)
{
	const char *group = listing_group_of(listing, name);
	struct entry *entry = listing_add(listing, group ?: name, subject, group || is_merged);

	entry->shows_members |= !!group;
	return entry;
}

static void add_time(struct entry *entry, uint64_t time_ns, uint64_t count)
{
	entry->time_ns += time_ns;
	entry->self_ns += time_ns;
	entry->count += count;
}

static char *as_percent(double share)
{
	return isnan(share) ? NULL : format("%.0f%%", 100 * share);
}

/* What one entry says of its subject, a group does not. */
static const void *only(const struct entry *entry)
{
	return entry->nr_members == 1 ? entry->subject : NULL;
}

static void fill_operators(struct listing *listing, size_t most)
{
	const struct model *model = listing->output->model;

	listing->whole_ns = model->operators.time_ns;
	for (size_t i = 0; i < model->operators.nr; i++) {
		const struct operator *operator = model->operators.all[i];
		struct entry *entry = add_named(listing, operator->sum->name, operator, false);

		add_time(entry, operator_time_ns(operator), operator->sum->total.times.count);
		entry_add_row(listing, entry, row_of_span(model, operator->sum));
		entry->is_too_short |= span_is_too_short(operator->sum);
	}
}

static char *describe_type(const struct listing *listing, const struct entry *entry)
{
	enum operator_grouping grouping = listing->output->model->operators.grouping;
	const struct operator *operator = only(entry);

	if (!operator || !operator->sum->type || grouping == BY_TYPE || grouping == BY_SHAPE)
		return NULL;
	return format("%s", operator->sum->type);
}

static char *describe_waiting(const struct listing *listing, const struct entry *entry)
{
	return only(entry) ? as_percent(operator_imbalance(entry->subject)) : NULL;
}

static char *describe_rate(const struct entry *entry, const char *unit)
{
	const struct operator *operator = only(entry);
	double amount = operator ? span_values_find(&operator->sum->total.values, unit) : NAN;

	return isnan(amount) ? NULL : format("%.2f", amount / (double)(entry->time_ns ?: 1));
}

static char *describe_flops(const struct listing *listing, const struct entry *entry)
{
	return describe_rate(entry, "flops");
}

static char *describe_bytes(const struct listing *listing, const struct entry *entry)
{
	return describe_rate(entry, "bytes");
}

const struct listing_kind operator_listing = {
	"Operator", "runs", fill_operators, {
		{ "type", describe_type, .is_text = true }, { "waiting", describe_waiting },
		{ "GFLOP/s", describe_flops, true }, { "GB/s", describe_bytes, true },
	},
};

/* Unless it @is_outermost, its time and counts are in the entry already. */
static void add_span(struct listing *listing, struct entry *entry, const struct span_node *node,
		     bool is_outermost)
{
	entry->count += node->total.times.count;
	entry->self_ns += node->total.self_ns;
	entry->is_too_short |= span_is_too_short(node);
	histogram_merge(&entry->times, &node->total.times);
	if (!is_outermost)
		return;
	entry->time_ns += node->total.time_ns;
	entry_add_row(listing, entry, row_of_span(listing->output->model, node));
}

/* One that never ended has no totals to hold those within it. */
static bool is_within(struct entry *const *entries, const struct span_node *node,
		      const struct entry *entry)
{
	for (const struct span_node *outer = node->parent; outer->parent; outer = outer->parent)
		if (outer->total.times.count && (!entry || entries[outer->place] == entry))
			return true;
	return false;
}

static void fill_spans(struct listing *listing, size_t most)
{
	const struct output *output = listing->output;
	const struct span_tree *spans = &output->model->spans;
	struct entry **entries = zeroed(spans->nr_nodes, sizeof(void *));

	listing->is_tree = !output->flat && !output->sort && !output->nr_groups;
	for_each_span_node(node, spans) {
		const struct entry *parent = node->depth > 1 ? entries[node->parent->place] : NULL;
		struct entry *entry;

		if (span_is_of_operators(node) || node->kind == SPAN_LAYER)
			continue;
		entry = add_named(listing, node->name, node, !listing->is_tree);
		entries[node->place] = entry;
		entry->place = listing->nr - 1;
		if (listing->is_tree && parent) {
			entry->parent = parent->place;
			entry->depth = parent->depth + 1;
		}
		add_span(listing, entry, node,
			 listing->is_tree || !is_within(entries, node, entry));
		listing->whole_ns += is_within(entries, node, NULL) ? 0 : node->total.time_ns;
	}
	free(entries);
}

static char *describe_values(const struct listing *listing, const struct entry *entry)
{
	const struct span_node *node = only(entry);
	const struct span_value *value = node ? node->total.values.all : NULL;

	if (!value || !entry->time_ns)
		return NULL;
	return format("%s %s",
		      as_rounded(1e9 * (double)value->amount / (double)entry->time_ns).text,
		      value->unit);
}

const struct listing_kind span_listing = {
	"Span", "runs", fill_spans, { { "a second", describe_values } },
};

static void fill_functions(struct listing *listing, size_t most)
{
	const struct model *model = listing->output->model;
	const struct functions *functions = &model->functions;

	listing->whole_ns = functions->time_ns;
	listing->is_statistical = true;
	for (size_t i = 0; functions->samples && i < functions->nr; i++) {
		const struct function_total *total = functions->all[i];
		struct entry *entry;

		if (!total->self.time_ns)
			continue;
		entry = add_named(listing, total->function->name, total, false);
		add_time(entry, total->self.time_ns, total->self.samples);
		entry_add_row(listing, entry, row_of_function(model, total));
	}
}

static char *describe_object(const struct listing *listing, const struct entry *entry)
{
	const struct function_total *total = only(entry);

	if (!total || strstr(entry->name, "+0x"))
		return NULL;
	return cut_to_width(for_terminal(basename(total->function->object)), MAX_OBJECT_WIDTH);
}

static char *describe_caller(const struct listing *listing, const struct entry *entry)
{
	const struct function_total *total = only(entry);

	if (!total || !total->nr_callers)
		return NULL;
	return cut_to_width(for_terminal(total->callers[0]->function->name), MAX_OBJECT_WIDTH);
}

const struct listing_kind function_listing = {
	"Function", "samples", fill_functions, {
		{ "mostly from", describe_caller, .is_text = true },
		{ "object", describe_object, .is_text = true },
	},
};

/* If they do not all fit, those of one name share a row. */
static void fill_threads(struct listing *listing, size_t most)
{
	const struct model *model = listing->output->model;
	const struct thread *thread;
	size_t nr = 0;

	for (size_t i = 0; (thread = busy_thread(&model->threads, i)); i++)
		nr += is_subject(&model->threads, thread->process);
	for (size_t i = 0; (thread = busy_thread(&model->threads, i)); i++) {
		const struct usage *usage = thread->work.total;
		struct entry *entry;

		if (!is_subject(&model->threads, thread->process))
			continue;
		entry = add_named(listing, thread_name(thread), thread, nr > most);
		entry->id = thread->key.id;
		entry->shows_members = true;
		add_time(entry, usage->time_ns, usage->switches);
		entry_add_row(listing, entry, row_of_work(model, &thread->work));
		listing->whole_ns += usage->time_ns;
	}
}

static char *describe_delay(const struct listing *listing, const struct entry *entry)
{
	const struct thread *thread = only(entry);

	if (!thread || thread->states.is_unknown)
		return NULL;
	return format("%s", as_duration(state_ns(thread, STATE_RUNNABLE) +
					state_ns(thread, STATE_THROTTLED)).text);
}

const struct listing_kind thread_listing = {
	"Thread", "switches", fill_threads, { { "queued", describe_delay } },
};
