// SPDX-License-Identifier: MIT
#include "csv.h"

void csv_text(FILE *out, const char *bytes)
{
	char *text = for_terminal(bytes);
	const char *quote = strpbrk(text, "\",;") ? "\"" : "";
	char first = text[strspn(text, " ")];

	/* A spreadsheet would run it as a formula. */
	fprintf(out, ",%s%s", quote, first && strchr("=+-@", first) ? "'" : "");
	for (const char *at = text; *at; at++) {
		if (*at == '"')
			fputc('"', out);
		fputc(*at, out);
	}
	fputs(quote, out);
	free(text);
}

void csv_number(FILE *out, bool is_known, uint64_t number)
{
	if (is_known)
		fprintf(out, ",%" PRIu64, number);
	else
		fputc(',', out);
}

void csv_owner(FILE *out, struct owner owner)
{
	if (owner.kind == OWNER_THREAD || owner.kind == OWNER_IDLE)
		fprintf(out, ",%u,%u", owner.pid, owner.tid);
	else
		fputs(",,", out);
}

void csv_event_titles(FILE *out, const struct description *description, size_t nr, ...)
{
	const char *prefix;
	va_list prefixes;

	for (size_t i = 0; i < nr; i++) {
		va_start(prefixes, nr);
		while ((prefix = va_arg(prefixes, const char *))) {
			char *title = format("%s%s", prefix, description->events[i].name);

			csv_text(out, title);
			free(title);
		}
		va_end(prefixes);
	}
}
