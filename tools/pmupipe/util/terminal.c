// SPDX-License-Identifier: MIT
#include <langinfo.h>
#include <locale.h>
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "memory.h"
#include "terminal.h"
#include "text.h"

#define USUAL_WIDTH	80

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

size_t terminal_width(void)
{
	static long width;
	struct winsize size = {};

	if (!width)
		width = strtol(getenv("COLUMNS") ?: "", NULL, 10);
	if (width <= 0) {
		ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
		width = size.ws_col ?: USUAL_WIDTH;
	}
	return MIN(MAX(width, MIN_TERMINAL_WIDTH), MAX_TERMINAL_WIDTH);
}

const char *plot_level(double share, bool utf8)
{
	static const char *const levels[][8] = {
		{ "_", ".", ":", "-", "=", "+", "*", "#" },
		{ "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
	};

	return levels[utf8][lround(share * 7)];
}

size_t print_within(const char *label, int indent, size_t most, const char *text)
{
	size_t room = terminal_width() - indent, used = 0, nr_lines = 1;
	char *safe = for_terminal(text), *rest = safe;

	printf("%-*s", indent, label);
	while (*(rest += strspn(rest, " "))) {
		size_t length = strcspn(rest, " ");
		char *word = cut_to_width(checked(strndup(rest, length)), room);

		if (used && used + 1 + text_width(word) > room) {
			printf("\n%*s", indent, "");
			used = 0;
			nr_lines++;
		}
		if (nr_lines == most) {
			fputs(cut_to_width(rest, room), stdout);
			length = strlen(rest);
		} else {
			printf("%s%s", used ? " " : "", word);
		}
		used += !!used + text_width(word);
		rest += length;
		free(word);
	}
	putchar('\n');
	free(safe);
	return nr_lines;
}

void print_paragraph(const char *label, int indent, const char *pattern, ...)
{
	char *text = format_arguments(pattern);

	print_within(label, indent, SIZE_MAX, text);
	free(text);
}
