// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <string.h>

#include "findings.h"
#include "util/memory.h"
#include "util/table.h"
#include "util/text.h"

#define VERDICT_WIDTH	9
#define SUBJECT_WIDTH	14
#define MARGIN		(VERDICT_WIDTH + SUBJECT_WIDTH)

static bool problem_found;

void finding(enum verdict verdict, const char *subject, const char *pattern, ...)
{
	static const char *const words[] = { "ok", "note", "PROBLEM" };
	size_t column = MARGIN - 1;
	char raw[1024], *text, *rest;
	va_list arguments;

	va_start(arguments, pattern);
	vsnprintf(raw, sizeof(raw), pattern, arguments);
	va_end(arguments);
	text = for_terminal(raw);

	printf("%-*s%-*s", VERDICT_WIDTH, words[verdict], SUBJECT_WIDTH - 1, subject);
	for (char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
		if (column >= MARGIN && column + 1 + text_width(word) > TABLE_WIDTH)
			column = printf("\n%*s", MARGIN - 1, "") - 1;
		column += printf(" %s", word);
	}
	putchar('\n');
	fflush(stdout);
	free(text);
	problem_found |= verdict == VERDICT_PROBLEM;
}

bool any_problem_found(void)
{
	return problem_found;
}
