// SPDX-License-Identifier: MIT
#include "commands.h"
#include "device/cores.h"
#include "live.h"
#include "record_options.h"
#include "util/table.h"
#include "util/terminal.h"

#define INDENT	4

struct listing {
	char **words;
	bool all;
	const struct catalog *catalog;
	const struct source *source;	/* or NULL */
	size_t core_type;
	struct table table;
	size_t nr_shown;
};

static const char *const kind_names[] = { "event", "metric", "metric group" };

static bool has_words(const struct listing *listing, const struct term *term)
{
	for (char **word = listing->words; *word; word++)
		if (!strcasestr(term->name, *word) && !strcasestr(term->description, *word) &&
		    !strcasestr(kind_names[term->kind], *word))
			return false;
	return true;
}

static int support_of(const struct listing *listing, const char *name)
{
	struct catalog_event event = catalog_event(listing->catalog, name);
	char raw[16];
	int support;

	if (!listing->source)
		return PMUPIPE_EVENT_PRESENT;
	snprintf(raw, sizeof(raw), "r%x", event.code);
	support = listing->source->ops->supports(listing->source, listing->core_type,
						 event.is_common ? name : raw);
	if (support == PMUPIPE_EVENT_UNCHECKED && catalog_find(listing->catalog, TERM_EVENT, name))
		return PMUPIPE_EVENT_PRESENT;
	return support < 0 ? PMUPIPE_EVENT_ABSENT : support;
}

static const char *mark_of(const struct listing *listing, const struct term *term)
{
	static const char *const marks[] = {
		[PMUPIPE_EVENT_ABSENT] = " -",
		[PMUPIPE_EVENT_PRESENT] = "",
		[PMUPIPE_EVENT_UNCHECKED] = " ?",
	};
	struct formula formula;

	if (term->kind != TERM_METRIC)
		return term->kind == TERM_EVENT ? marks[support_of(listing, term->name)] : "";
	if (!formula_parse(&formula, term->definition, listing->catalog))
		return marks[PMUPIPE_EVENT_ABSENT];
	for (unsigned int i = 0; i < formula.nr_inputs; i++)
		if (support_of(listing, formula.inputs[i].name) == PMUPIPE_EVENT_ABSENT)
			return marks[PMUPIPE_EVENT_ABSENT];
	return "";
}

static void print_detail(const char *label, const char *text, const char *units)
{
	char *line = format("%s %s%s%s", label, text, *units ? " in " : "", units);

	/* A list has no spaces of its own at which to break. */
	for (char *comma = line; !*units && (comma = strchr(comma, ','));)
		*comma = ' ';
	if (*text)
		print_paragraph("", INDENT, "%s", line);
	free(line);
}

static void describe(const struct term *term, const char *mark)
{
	printf("%s%s%s%s (%s", style(STYLE_BOLD), term->name, style(STYLE_END), mark,
	       kind_names[term->kind]);
	printf(term->kind == TERM_EVENT ? " r%02x)\n" : ")\n", term->code);
	if (*term->description)
		print_paragraph("", INDENT, "%s", term->description);
	if (term->kind == TERM_EVENT)
		return;
	print_detail(term->kind == TERM_METRIC ? "=" : "Holds", term->definition, term->units);
	print_detail("In the top-down tree it leads to", term->next, "");
}

static void show(struct listing *listing, const struct term *term)
{
	const char *mark = mark_of(listing, term);

	if (!has_words(listing, term) ||
	    (*mark && term->kind == TERM_EVENT && !listing->all && !*listing->words))
		return;
	listing->nr_shown++;
	if (*listing->words) {
		describe(term, mark);
		return;
	}
	table_cell(&listing->table, "%s%s", term->name, mark);
	if (term->kind == TERM_EVENT)
		table_cell(&listing->table, "r%02x", term->code);
	table_cell(&listing->table, "%s", term->description);
}

static void list_kind(struct listing *listing, enum term_kind kind)
{
	const struct catalog *catalog = listing->catalog;
	const struct pmupipe_event_info *info;

	listing->table = (struct table) { .cuts_last_column = true };
	if (!*listing->words) {
		table_column(&listing->table, ALIGN_LEFT, kind_names[kind]);
		if (kind == TERM_EVENT)
			table_column(&listing->table, ALIGN_LEFT, "raw");
		table_column(&listing->table, ALIGN_LEFT, kind == TERM_EVENT ? "counts" : "shows");
	}
	for (unsigned int i = 0; kind == TERM_EVENT && (info = pmupipe_event_at(i)); i++)
		if (!catalog_find(catalog, kind, info->name))
			show(listing, &(struct term) {
				kind, info->name, info->description, .code = info->code,
			});
	for (size_t i = 0; i < catalog->nr; i++)
		if (catalog->terms[i].kind == kind)
			show(listing, &catalog->terms[i]);
	if (!*listing->words) {
		table_print(&listing->table);
		putchar('\n');
	}
}

static void list_software_events(struct listing *listing)
{
	struct table table = { .cuts_last_column = true };

	table_column(&table, ALIGN_LEFT, "software event");
	table_column(&table, ALIGN_LEFT, "counts");
	for (const struct software_name *one = software_names; one->name; one++) {
		if (!has_words(listing, &(struct term) { TERM_EVENT, one->name, "software" }))
			continue;
		table_cell(&table, "%s", one->name);
		table_cell(&table, "%s", one->description);
		listing->nr_shown++;
	}
	if (table.nr_cells == table.nr_columns) {
		table_free(&table);
		return;
	}
	table_print(&table);
	putchar('\n');
}

static void list_types(struct listing *listing, const struct catalogs *catalogs,
		       const struct description *description)
{
	for (unsigned int type = 0; type < catalogs->nr_types; type++) {
		const struct capture_cores *pmu = listing->source ? &description->cores[type] :
								    NULL;
		const struct pmupipe_core *core = pmu ? pmupipe_core_of(pmu->midr) : NULL;

		listing->catalog = &catalogs->by_type[type];
		listing->core_type = type;
		if (pmu)
			printf("%s: CPUs %s, MIDR 0x%08x", pmu->pmu, pmu->cpu_list, pmu->midr);
		/* perf events do not say. */
		if (pmu && pmu->nr_counters)
			printf(", %u counters (one for cycles only)", pmu->nr_counters);
		if (pmu)
			printf("\n%s\n\n", core ? core->name : "not a core that pmupipe knows");
		for (enum term_kind kind = TERM_EVENT; kind <= TERM_GROUP; kind++)
			list_kind(listing, kind);
	}
}

int cmd_list(int argc, char **argv)
{
	struct metric_options options = {};
	struct record_settings settings = {};
	struct source *source;
	char *why_not;
	struct listing listing = {};
	struct catalogs catalogs;
	struct live live;
	const struct command_option table[] = {
		OPT_PROSE("Usage: pmupipe list [--all] [--spec FILE] [WORD...]\n"
			  "Shows each core PMU, the events that it has, and the metrics.\n"
			  "With words, it describes those that have them all in their\n"
			  "name or description.\n"),
		OPT_FLAG('a', "all", &listing.all,
			 "also the events that a core lacks (-) or may lack (?)"),
		OPT_SPEC(&options),
		OPT_SOURCE(&settings),
		{},
	};

	listing.words = parse_options(argc, argv, table, false);

	/* Names and specs can be looked up on any machine. */
	source = source_try_open(settings.source, &why_not);
	if (!source && !*listing.words && !options.nr_specs)
		errx(EXIT_FAILURE, "%s", why_not);
	free(why_not);
	if (source && !source->has_pmu && (*listing.words || options.nr_specs)) {
		source_close(source);
		source = NULL;
	}
	listing.source = source;
	live_open(&live, source, NULL);
	catalogs_load(&catalogs, live.model->description, &options);
	if (!source || source->has_pmu)
		list_types(&listing, &catalogs, live.model->description);
	list_software_events(&listing);
	if (source && !source->has_pmu)
		puts("This machine has no PMU, so these are all. 'pmupipe list WORD' describes any other.");
	else if (!*listing.words)
		puts("-: the core lacks it, or an event of it. Add :u or :k to count only user space\n"
		     "or the kernel. Any other event of the core's manual goes by its code, as in r1b.");
	if (!listing.nr_shown)
		warnx("no event or metric has those words: try fewer, or add the core's --spec");

	catalogs_free(&catalogs);
	metric_options_free(&options);
	live_close(&live);
	return listing.nr_shown ? EXIT_SUCCESS : EXIT_FAILURE;
}
