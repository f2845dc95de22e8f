// SPDX-License-Identifier: MIT
/* The report for people: which sections it has, and how they share one screen. */
#include "listing.h"
#include "util/parse.h"
#include "util/terminal.h"

#define MAX_LINES		60
#define MAX_ROWS		10
#define MAX_COUNTER_ROWS	5
/* A blank line and a heading, and one for the rows that are left out. */
#define TABLE_LINES		3
/* A blank line, the marks, the recording and the hint. */
#define FOOT_LINES		6

static void print_cores(const struct output *output);

static const struct section {
	const char *name;
	void (*print)(const struct output *output);	/* with all of its figures */
	const struct listing_kind *listing;		/* its short form, or NULL */
} sections[] = {
	{ "findings" },
	{ "cores", print_cores },
	{ "clients", print_clients },
	{ "operators", print_operators, &operator_listing },
	{ "spans", print_spans, &span_listing },
	{ "values", print_values },
	{ "unfinished", print_unfinished },
	{ "functions", print_functions, &function_listing },
	{ "callers", print_callers },
	{ "threads", print_threads, &thread_listing },
	{ "states", print_states },
	{ "cgroups", print_cgroups },
	{ "counters", print_counters },
	{ "plot", print_plots },
	{ "cpus", print_cpus },
	{ "metrics", print_metrics },
};

#define NR_SECTIONS	ARRAY_SIZE(sections)
#define FINDINGS_BIT	1U

unsigned int report_parse_sections(const char *list)
{
	char *copy = format("%s", list), *rest, *names = NULL;
	unsigned int chosen = 0;

	for (const char *name = strtok_r(copy, ", ", &rest) ?: ""; name;
	     name = strtok_r(NULL, ", ", &rest)) {
		size_t i = 0, length = strlen(name);

		/* With or without its last "s". */
		while (i < NR_SECTIONS && (strncasecmp(sections[i].name, name, length) != 0 ||
					   (sections[i].name[length] &&
					    strcmp(sections[i].name + length, "s") != 0)))
			i++;
		for (size_t j = 0; i == NR_SECTIONS && j < NR_SECTIONS; j++)
			extend_text(&names, "%s%s", j ? ", " : "", sections[j].name);
		if (names)
			errx(EXIT_USAGE, "there is no section '%s': choose from %s", name, names);
		chosen |= 1U << i;
	}
	free(copy);
	return chosen;
}

void print_line(const char *label, const char *pattern, ...)
{
	char *text = format_arguments(pattern);

	print_within(label, LABEL_WIDTH, 1, text);
	free(text);
}

static void print_cores(const struct output *output)
{
	const struct description *description = output->model->description;

	for (size_t i = 0; i < description->nr_cores; i++) {
		const struct capture_cores *cores = &description->cores[i];

		fputs(i ? "" : "\n", stdout);
		print_line(i ? "" : "Cores", cores->midr ? "%s: %s, MIDR 0x%08x" : "%s: %s",
			   cores->cpu_list, cores->pmu, cores->midr);
	}
}

static void print_marks(unsigned int marks)
{
	static const char *const meanings[] = {
		"an estimate", "a poor one, of runs under two periods", "counted for only a part",
	};
	char *text = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++)
		if (marks >> i & 1)
			extend_text(&text, "%s%c: %s.", text ? " " : "", listing_marks[i],
				    meanings[i]);
	if (text)
		print_within("", 0, 2, text);
	free(text);
}

static void print_foot(const struct output *output, unsigned int marks)
{
	char *recording = describe_recording(output->model);

	putchar('\n');
	print_marks(marks);
	print_within("Recorded", LABEL_WIDTH, 2, recording);
	if (!output->all && !output->sections)
		print_line("More", "--top N, --sort KEY, --group PATTERN, --sections LIST or --all");
	free(recording);
}

/* A row for each table in turn, as long as there are lines. A lone thread says nothing new. */
static void share_lines(struct listing *listings, size_t nr, size_t room)
{
	for (size_t row = 0; row < MAX_ROWS; row++) {
		for (struct listing *listing = listings; listing < listings + nr; listing++) {
			size_t needed = row ? 1 : 1 + TABLE_LINES;

			if (listing->nr_shown != row || listing->nr <= row || needed > room ||
			    (listing->kind == &thread_listing && listing->nr == 1 &&
			     listing->entries[0]->nr_members == 1))
				continue;
			listing->nr_shown++;
			room -= needed;
		}
	}
}

static void print_first_screen(const struct output *output, size_t room, unsigned int *marks)
{
	size_t nr_counters = MIN(count_counters(output->model), output->top ?: MAX_COUNTER_ROWS);
	struct listing listings[NR_SECTIONS];
	size_t nr = 0;

	if (!output->top)
		nr_counters = MIN(nr_counters, room / 2 - MIN(room / 2, TABLE_LINES));
	for (size_t i = 0; i < NR_SECTIONS; i++)
		if (sections[i].listing)
			listing_init(&listings[nr++], sections[i].listing, output,
				     output->top ?: MAX_ROWS);
	if (!output->top)
		share_lines(listings, nr, room - (nr_counters ? nr_counters + TABLE_LINES : 0));
	for (size_t i = 0; i < nr; i++) {
		if (output->top)
			listings[i].nr_shown = MIN(listings[i].nr, output->top);
		if (listings[i].nr_shown)
			listing_print(&listings[i], marks);
		listing_free(&listings[i]);
	}
	if (nr_counters)
		print_first_counters(output->model, nr_counters);
}

static void print_section(const struct output *output, const struct section *section,
			  unsigned int *marks)
{
	size_t most = output->top ?: output->all ? SIZE_MAX : 2 * MAX_ROWS;
	struct listing listing;

	if (!section->listing ||
	    (output->all && !output->sort && !output->nr_groups && !output->top)) {
		section->print(output);
		return;
	}
	listing_init(&listing, section->listing, output, most);
	listing.nr_shown = MIN(listing.nr, most);
	if (listing.nr_shown)
		listing_print(&listing, marks);
	listing_free(&listing);
}

void report_print_text(const struct output *output)
{
	unsigned int chosen = output->sections ?: output->all ? ~0U : 0, marks = 0;
	size_t used;

	listing_check_sort(output);
	used = print_head(output, chosen & FINDINGS_BIT) + FOOT_LINES;
	if (!chosen)
		print_first_screen(output, MAX_LINES - MIN(used, MAX_LINES), &marks);
	for (size_t i = 0; i < NR_SECTIONS; i++)
		if (chosen >> i & 1 && sections[i].print)
			print_section(output, &sections[i], &marks);
	print_foot(output, marks);
}
