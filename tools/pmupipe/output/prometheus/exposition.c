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

void add_label(char **labels, const char *key, const char *utf8)
{
	char *escaped = zeroed(2 * strlen(utf8) + 1, 1), *to = escaped, *label;

	for (; *utf8; utf8++) {
		if (strchr("\\\"\n", *utf8))
			*to++ = '\\';
		*to++ = (char)(*utf8 == '\n' ? 'n' : *utf8);
	}
	label = format("%s=\"%s\"", key, escaped);
	extend_list(labels, label);
	free(label);
	free(escaped);
}
