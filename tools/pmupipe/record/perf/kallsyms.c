// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <stdio.h>

#include "kallsyms.h"
#include "util/memory.h"

struct kallsym {
	uint64_t start;
	char *text;	/* its name, and perhaps a tab and "[module]" */
};

/* A line is "ADDRESS TYPE NAME". To a user who may not know, each address is 0. */
static void load(struct kallsyms *table)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	char *line = NULL, *rest;
	size_t room = 0;

	table->is_loaded = true;
	while (file && getline(&line, &room, file) > 0) {
		uint64_t start = strtoull(line, &rest, 16);

		if (start && strlen(rest) > 3 &&
		    (tolower(rest[1]) == 't' || tolower(rest[1]) == 'w'))
			*append(table->all, table->nr) = (struct kallsym) {
				start, checked(strndup(rest + 3, strcspn(rest + 3, "\n"))),
			};
	}
	sort(table->all, table->nr, compare_u64);
	free(line);
	if (file)
		fclose(file);
}

/* Each ends where the next begins. */
static int compare_within(const void *address, const void *member)
{
	const struct kallsym *symbol = member;

	return (*(const uint64_t *)address >= symbol[1].start) -
	       (*(const uint64_t *)address < symbol->start);
}

bool kallsyms_find(struct kallsyms *table, uint64_t address, struct kernel_symbol *symbol)
{
	const struct kallsym *found;
	char *module;

	if (!table->is_loaded)
		load(table);
	found = table->nr ? bsearch(&address, table->all, table->nr - 1, sizeof(*found),
				    compare_within) : NULL;
	if (!found)
		return false;
	*symbol = (struct kernel_symbol) { found->start, found[1].start - found->start };
	snprintf(symbol->text, sizeof(symbol->text), "%s", found->text);
	module = symbol->text;
	symbol->name = strsep(&module, "\t");
	symbol->object = module ?: "[kernel]";
	return true;
}

void kallsyms_free(struct kallsyms *table)
{
	for (size_t i = 0; i < table->nr; i++)
		free(table->all[i].text);
	free(table->all);
}
