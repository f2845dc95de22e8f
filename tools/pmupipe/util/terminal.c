// SPDX-License-Identifier: MIT
#include <langinfo.h>
#include <locale.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "memory.h"
#include "table.h"
#include "terminal.h"
#include "text.h"

const char *style(enum style which)
{
	static const char *const codes[] = { "", "\033[1m", "\033[1;31m", "\033[m" };

	if (!which || strlen(getenv("NO_COLOR") ?: "") || !strcmp(getenv("TERM") ?: "dumb", "dumb"))
		return "";
	return isatty(STDOUT_FILENO) ? codes[which] : "";
}

bool terminal_has_utf8(void)
{
	locale_t locale = newlocale(LC_CTYPE_MASK, "", NULL);
	bool is_utf8 = locale && !strcmp(nl_langinfo_l(CODESET, locale), "UTF-8");

	if (locale)
		freelocale(locale);
	return is_utf8 && isatty(STDOUT_FILENO);
}

const char *plot_level(double share, bool utf8)
{
	static const char *const levels[][8] = {
		{ "_", ".", ":", "-", "=", "+", "*", "#" },
		{ "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
	};

	return levels[utf8][lround(share * 7)];
}

void print_paragraph(const char *label, int indent, const char *pattern, ...)
{
	size_t room = TABLE_WIDTH - indent, used = 0;
	char *text = format_arguments(pattern), *safe = for_terminal(text), *rest;

	free(text);
	printf("%-*s", indent, label);
	for (char *word = strtok_r(safe, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
		char *fitting = cut_to_width(checked(strdup(word)), room);

		if (used && used + 1 + text_width(fitting) > room) {
			printf("\n%*s", indent, "");
			used = 0;
		}
		printf("%s%s", used ? " " : "", fitting);
		used += !!used + text_width(fitting);
		free(fitting);
	}
	putchar('\n');
	free(safe);
}
