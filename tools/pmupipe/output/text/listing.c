// SPDX-License-Identifier: MIT
#include <math.h>

#include "listing.h"
#include "util/parse.h"
#include "util/terminal.h"

#define BAR_WIDTH	10
#define EIGHTHS		8
#define MAX_INDENT	8
/* The name, the share, the bar and the time, which are never dropped. */
#define NR_FIRST_COLUMNS	4

struct column {
	enum {
		COLUMN_TIME, COLUMN_NAME, COLUMN_SELF, COLUMN_COUNT, COLUMN_MEDIAN, COLUMN_P99,
		COLUMN_LONGEST, COLUMN_IPC, COLUMN_METRIC, COLUMN_EVENT, COLUMN_DETAIL, NO_COLUMN
	} kind;
	size_t index;
};

static const char *const titles[] = {
	"time", "name", "self", "count", "median", "p99", "max", "IPC",
};

static bool names_column(const char *key, const char *name)
{
	size_t length = strlen(key);

	return !strncasecmp(key, name, length) && (!name[length] || name[length] == ':');
}

static struct column sort_column(const struct output *output)
{
	static const char *const others[][2] = {
		{ "share", "time" }, { "overhead", "time" }, { "runs", "count" },
		{ "samples", "count" }, { "switches", "count" }, { "sym", "time" },
		{ "symbol", "time" }, { "comm", "time" },
	};
	const struct model *model = output->model;
	const char *key = output->sort ?: "time";

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		key = strcasecmp(key, others[i][0]) ? key : others[i][1];
	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		if (!strcasecmp(key, titles[i]) &&
		    (i != COLUMN_IPC || has_ipc(model->description, model->spans.nr_events)))
			return (struct column) { i };
	for (size_t i = 0; i < model->spans.nr_events; i++)
		if (names_column(key, model->spans.events[i].name))
			return (struct column) { COLUMN_EVENT, i };
	for (size_t i = 0; i < model->metrics.nr; i++)
		if (names_column(key, model->metrics.all[i].name))
			return (struct column) { COLUMN_METRIC, i };
	return (struct column) { NO_COLUMN };
}

void listing_check_sort(const struct output *output)
{
	const struct model *model = output->model;
	char *keys;

	if (sort_column(output).kind != NO_COLUMN)
		return;
	keys = format("time, self, count, name, median, p99, max");
	for (size_t i = 0; i < model->spans.nr_events; i++)
		extend_text(&keys, ", %s", model->spans.events[i].name);
	for (size_t i = 0; i < model->metrics.nr; i++)
		extend_text(&keys, ", %s", model->metrics.all[i].name);
	errx(EXIT_USAGE, "bad --sort '%s': choose one of %s", output->sort, for_terminal(keys));
}

const char *listing_group_of(const struct listing *listing, const char *name)
{
	for (size_t i = 0; i < listing->output->nr_groups; i++)
		if (name_matches(listing->output->groups[i], name))
			return listing->output->groups[i];
	return NULL;
}

struct entry *listing_add(struct listing *listing, const char *name, const void *subject,
			  bool is_merged)
{
	struct entry **known = is_merged ? map_get_key(&listing->by_name, name, strlen(name) + 1,
						       sizeof(void *)) : &(struct entry *) { NULL };

	if (!*known) {
		*known = zeroed(1, sizeof(**known));
		**known = (struct entry) { name, .parent = NO_PARENT, .subject = subject };
		*append(listing->entries, listing->nr) = *known;
	}
	(*known)->nr_members++;
	return *known;
}

void entry_add_row(const struct listing *listing, struct entry *entry, struct row row)
{
	if (!entry->row.counts) {
		entry->row = row;
		return;
	}
	for (size_t i = 0; i < listing->nr_events; i++)
		count_add(&entry->row.counts[i], row.counts[i]);
	if (entry->row.core_type != row.core_type)
		entry->row.core_type = ANY_CORE_TYPE;
	entry->row.interpolated |= row.interpolated;
	free(row.counts);
}

/* A function's ratios come from its own intervals, and not from its shares. */
static struct metric_value ratio_of(const struct listing *listing, const struct entry *entry,
				    struct column column)
{
	const struct model *model = listing->output->model;
	struct row row = entry->row, own = {};
	struct metric_value value = { NAN };

	if (listing->is_statistical && entry->nr_members == 1)
		own = row_of_intervals(model, entry->subject);
	row = listing->is_statistical ? own : row;
	if (row.counts && column.kind == COLUMN_METRIC)
		value = row_metric(row, &model->metrics.all[column.index]);
	else if (row.counts)
		value = counts_ipc(model->description, listing->nr_events, row.counts);
	value.estimated |= row.interpolated;
	free(own.counts);
	return value;
}

static unsigned int percent_of(struct column column)
{
	return column.kind == COLUMN_MEDIAN ? 50 : column.kind == COLUMN_P99 ? 99 : 100;
}

/* NaN if it has none. */
static double value_of(const struct listing *listing, const struct entry *entry,
		       struct column column)
{
	switch (column.kind) {
	case COLUMN_SELF:
		return (double)entry->self_ns;
	case COLUMN_COUNT:
		return (double)entry->count;
	case COLUMN_MEDIAN:
	case COLUMN_P99:
	case COLUMN_LONGEST:
		return entry->times.count ?
		       (double)histogram_percentile(&entry->times, percent_of(column)) : NAN;
	case COLUMN_IPC:
	case COLUMN_METRIC:
		return ratio_of(listing, entry, column).value;
	case COLUMN_EVENT:
		return entry->row.counts && entry->row.counts[column.index].counted ?
		       (double)entry->row.counts[column.index].total : NAN;
	default:
		return (double)entry->time_ns;
	}
}

static int compare_ranks(const void *a, const void *b)
{
	const struct entry *left = *(struct entry **)a, *right = *(struct entry **)b;

	return (left->rank < right->rank) - (left->rank > right->rank) ?:
	       (int)left->depth - (int)right->depth ?:
	       compare_u64(&right->time_ns, &left->time_ns) ?: strcmp(left->name, right->name);
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp((*(struct entry **)a)->name, (*(struct entry **)b)->name);
}

static int compare_places(const void *a, const void *b)
{
	return compare_u64(&(*(struct entry **)a)->place, &(*(struct entry **)b)->place);
}

/* A parent ranks at least as high as its children, so none is shown without it. */
void listing_init(struct listing *listing, const struct listing_kind *kind,
		  const struct output *output, size_t most)
{
	struct column column = sort_column(output);

	*listing = (struct listing) { kind, output, .nr_events = output->model->spans.nr_events };
	kind->fill(listing, most);
	for (size_t i = listing->nr; i--;) {
		struct entry *entry = listing->entries[i];

		entry->place = i;
		entry->rank = fmax(entry->rank, 1 + value_of(listing, entry, column));
		if (entry->parent != NO_PARENT)
			listing->entries[entry->parent]->rank =
				fmax(listing->entries[entry->parent]->rank, entry->rank);
	}
	sort(listing->entries, listing->nr,
	     column.kind == COLUMN_NAME ? compare_names : compare_ranks);
}

void listing_free(struct listing *listing)
{
	for (size_t i = 0; i < listing->nr; i++) {
		free(listing->entries[i]->times.buckets);
		free(listing->entries[i]->row.counts);
		free(listing->entries[i]);
	}
	free(listing->entries);
	map_free(&listing->by_name);
}

static void add_bar(struct table *table, double share)
{
	static const char *const parts[EIGHTHS] = {
		"", "▏", "▎", "▍", "▌", "▋", "▊", "▉",
	};
	long eighths = lround(fmin(share, 1) * BAR_WIDTH * EIGHTHS);
	bool utf8 = terminal_has_utf8();
	char *bar = format("%s", "");

	for (long i = 0; i < (eighths + (utf8 ? 0 : EIGHTHS / 2)) / EIGHTHS; i++)
		extend_text(&bar, "%s", utf8 ? "█" : "#");
	table_cell(table, "%s%s", bar, utf8 ? parts[eighths % EIGHTHS] : "");
	free(bar);
}

static const char *mark_of(const struct entry *entry, bool is_estimate)
{
	return entry->row.interpolated && entry->is_too_short ? "?" : is_estimate ? "~" : "";
}

static void add_count(struct table *table, const struct entry *entry, size_t event)
{
	struct scaled_count count = entry->row.counts[event];
	bool is_partial = count_quality(count) == QUALITY_PARTIAL;

	table_cell(table, "%s%s%s", is_partial ? ">" : "",
		   mark_of(entry, count.scaled || entry->row.interpolated),
		   as_rounded((double)count.total).text);
}

static void add_cell(struct table *table, const struct listing *listing, const struct entry *entry,
		     struct column column)
{
	double value = value_of(listing, entry, column);
	struct metric_value ratio;
	char *text;

	if (column.kind == COLUMN_DETAIL) {
		text = listing->kind->details[column.index].describe(listing, entry);
		table_cell(table, "%s", text ?: "-");
		free(text);
	} else if (isnan(value)) {
		table_cell(table, "-");
	} else if (column.kind == COLUMN_COUNT) {
		table_cell(table, "%s", as_count(entry->count).text);
	} else if (column.kind == COLUMN_EVENT) {
		add_count(table, entry, column.index);
	} else if (column.kind == COLUMN_IPC || column.kind == COLUMN_METRIC) {
		ratio = ratio_of(listing, entry, column);
		table_cell(table, "%s%s", mark_of(entry, ratio.estimated),
			   as_metric((struct metric_value) { value }).text);
	} else {
		bool is_estimate = column.kind < COLUMN_MEDIAN ? listing->is_statistical :
				   !histogram_is_exact(&entry->times, percent_of(column));

		table_cell(table, "%s%s", is_estimate ? "~" : "",
			   as_duration((uint64_t)value).text);
	}
}

/* Whether any row that is shown has something to say there. */
static bool is_of_use(const struct listing *listing, struct column column)
{
	bool has_any = false;

	for (size_t i = 0; !has_any && i < listing->nr_shown; i++) {
		const struct entry *entry = listing->entries[i];
		char *text = column.kind != COLUMN_DETAIL ? NULL :
			     listing->kind->details[column.index].describe(listing, entry);

		if (column.kind == COLUMN_SELF)
			has_any = entry->self_ns != entry->time_ns;
		else if (column.kind >= COLUMN_MEDIAN && column.kind <= COLUMN_LONGEST)
			has_any = entry->times.count > 1;
		else
			has_any = column.kind == COLUMN_DETAIL ?
					  !!text :
					  value_of(listing, entry, column) > 0;
		free(text);
	}
	return has_any;
}

struct columns {
	struct column *all;
	size_t nr;
};

static void offer(struct columns *columns, const struct listing *listing, struct column column)
{
	for (size_t i = 0; i < columns->nr; i++)
		if (columns->all[i].kind == column.kind && columns->all[i].index == column.index)
			return;
	if (column.kind != COLUMN_NAME && (!columns->nr || is_of_use(listing, column)))
		*append(columns->all, columns->nr) = column;
}

static void offer_details(struct columns *columns, const struct listing *listing, bool is_minor)
{
	for (size_t i = 0; i < MAX_DETAILS && listing->kind->details[i].title; i++)
		if (listing->kind->details[i].is_minor == is_minor)
			offer(columns, listing, (struct column) { COLUMN_DETAIL, i });
}

static void offer_metrics(struct columns *columns, const struct listing *listing)
{
	const struct metrics *metrics = &listing->output->model->metrics;

	for (size_t i = 0; i < metrics->nr; i++)
		if (!names_column("ipc", metrics->all[i].name))
			offer(columns, listing, (struct column) { COLUMN_METRIC, i });
}

/* The most wanted first, since those at the end go if the terminal is narrow. */
static struct columns choose_columns(const struct listing *listing)
{
	const struct model *model = listing->output->model;
	struct columns columns = {};

	offer(&columns, listing, (struct column) { COLUMN_TIME });
	offer(&columns, listing, sort_column(listing->output));
	if (!listing->is_statistical)
		offer(&columns, listing, (struct column) { COLUMN_COUNT });
	offer(&columns, listing, (struct column) { COLUMN_MEDIAN });
	offer(&columns, listing, (struct column) { COLUMN_LONGEST });
	offer_details(&columns, listing, false);
	offer(&columns, listing, (struct column) { COLUMN_IPC });
	if (listing->output->has_chosen_metrics ||
	    description_note(model->description, METRIC_NOTE))
		offer_metrics(&columns, listing);
	offer(&columns, listing, (struct column) { COLUMN_COUNT });
	offer(&columns, listing, (struct column) { COLUMN_SELF });
	for (size_t i = 0; i < listing->nr_events; i++)
		if (!is_clock(model->spans.events[i].code))
			offer(&columns, listing, (struct column) { COLUMN_EVENT, i });
	offer(&columns, listing, (struct column) { COLUMN_P99 });
	offer_details(&columns, listing, true);
	offer_metrics(&columns, listing);
	return columns;
}

static void add_title(struct table *table, const struct listing *listing, struct column column)
{
	const struct model *model = listing->output->model;
	const struct detail *detail = &listing->kind->details[column.index % MAX_DETAILS];

	if (column.kind == COLUMN_DETAIL)
		table_column(table, detail->is_text ? ALIGN_LEFT : ALIGN_RIGHT, detail->title);
	else
		table_column(table, ALIGN_RIGHT,
			     column.kind == COLUMN_METRIC ? model->metrics.all[column.index].name :
			     column.kind == COLUMN_EVENT ? model->spans.events[column.index].name :
			     column.kind == COLUMN_COUNT ? listing->kind->count_title :
							   titles[column.kind]);
}

static void add_name(struct table *table, const struct entry *entry)
{
	char *name = format("%*s%s", 2 * MIN((int)entry->depth, MAX_INDENT), "", entry->name);

	if (entry->shows_members && entry->nr_members > 1)
		extend_text(&name, " (%s)", as_count(entry->nr_members).text);
	else if (entry->id)
		extend_text(&name, " %u", entry->id);
	table_cell(table, "%s", name);
	free(name);
}

static void print_rest(const struct listing *listing)
{
	size_t nr = listing->nr - listing->nr_shown;
	uint64_t time_ns = 0;

	for (size_t i = listing->nr_shown; i < listing->nr; i++)
		time_ns += listing->entries[i]->self_ns;
	if (nr)
		printf("(%s more, with %.1f%%)\n", as_count(nr).text,
		       100 * (double)time_ns / (double)(listing->whole_ns ?: 1));
}

void listing_print(struct listing *listing, unsigned int *marks)
{
	struct columns columns = choose_columns(listing);
	struct table table = { .will_be_fitted = true };

	if (listing->is_tree)
		sort(listing->entries, listing->nr_shown, compare_places);
	table_columns(&table, listing->kind->title, "share", NULL);
	table_column(&table, ALIGN_LEFT, "");
	for (size_t i = 0; i < columns.nr; i++)
		add_title(&table, listing, columns.all[i]);
	for (size_t i = 0; i < listing->nr_shown; i++) {
		const struct entry *entry = listing->entries[i];
		double share = (double)entry->time_ns / (double)(listing->whole_ns ?: 1);

		add_name(&table, entry);
		table_cell(&table, "%.1f%%", 100 * share);
		add_bar(&table, share);
		for (size_t j = 0; j < columns.nr; j++)
			add_cell(&table, listing, entry, columns.all[j]);
	}
	table_fit(&table, NR_FIRST_COLUMNS + !!listing->output->sort);
	for (size_t i = table.nr_columns; i < table.nr_cells; i++) {
		const struct table_column *column = &table.columns[i % table.nr_columns];

		for (const char *at = table.cells[i]; !column->is_dropped &&
		     column->alignment == ALIGN_RIGHT && *at && strchr(listing_marks, *at); at++)
			*marks |= 1U << (strchr(listing_marks, *at) - listing_marks);
	}
	putchar('\n');
	table_print(&table);
	print_rest(listing);
	free(columns.all);
}
