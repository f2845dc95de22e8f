// SPDX-License-Identifier: MIT
#include <fnmatch.h>
#include <string.h>

#include "prometheus.h"

void expose_family(FILE *out, const char *name, const char *help)
{
	fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name,
		fnmatch("*_total", name, 0) ? "gauge" : "counter");
}

void expose_value(FILE *out, const char *name, const char *labels, double value)
{
	if (labels)
		fprintf(out, "%s{%s} %.17g\n", name, labels, value);
	else
		fprintf(out, "%s %.17g\n", name, value);
}

void expose_single(FILE *out, const char *name, const char *help, double value)
{
	expose_family(out, name, help);
	expose_value(out, name, NULL, value);
}

/* The format has an escape for a newline, and none for other control characters. */
void add_label(char **labels, const char *key, const char *utf8)
{
	char *label = format("%s=\"", key), *copy = format("%s", utf8);

	for (char *rest = copy; rest;) {
		char *line = for_terminal(strsep(&rest, "\n"));

		for (const char *at = line; *at;) {
			int length = 1 + (int)strcspn(at + 1, "\\\"");

			extend_text(&label, "%s%.*s", strchr("\\\"", *at) ? "\\" : "", length, at);
			at += length;
		}
		extend_text(&label, "%s", rest ? "\\n" : "\"");
		free(line);
	}
	extend_list(labels, label);
	free(label);
	free(copy);
}
