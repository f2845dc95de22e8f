// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <err.h>
#include <string.h>

#include "spec.h"
#include "util/memory.h"
#include "util/text.h"

#define MIDR_PART_MASK	0xff00fff0U

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

/* Arm writes numbers both bare and as strings. UINT32_MAX if it is neither. */
static uint32_t number_of(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);
	const char *text = json_string_value(value);
	uint64_t number = json_is_integer(value) ? (uint64_t)json_integer_value(value) : UINT32_MAX;
	char *end = NULL;

	if (text)
		number = strtoull(text, &end, 0);
	return number > UINT32_MAX || (text && (end == text || *end)) ? UINT32_MAX : number;
}

bool spec_open(struct spec *spec, json_t *root, const char *path)
{
	const json_t *product = json_object_get(root, "product_configuration");
	uint32_t cpuid = number_of(root, "cpuid");

	*spec = (struct spec) { root, checked(strdup(path)), .is_telemetry = product };
	spec->product = text_of(product, "product_name") ?: text_of(root, "cpu") ?: "a core";
	if (product)
		spec->midr = number_of(product, "implementer") << 24 |
			     (number_of(product, "major_revision") & 0xf) << 20 |
			     (number_of(product, "part_num") & 0xfff) << 4 |
			     (number_of(product, "minor_revision") & 0xf);
	else if (json_object_get(root, "cpuid"))
		spec->midr = cpuid >> 12 << 24 | (cpuid & 0xfff) << 4;

	if (product ? json_is_object(json_object_get(root, "events")) :
		      json_is_array(json_object_get(root, "events")))
		return true;
	spec_close(spec);
	return false;
}

void spec_close(struct spec *spec)
{
	json_decref(spec->root);
	free(spec->path);
}

static int revision_of(uint32_t midr)
{
	return (int)((midr >> 16 & 0xf0) | (midr & 0xf));
}

enum spec_fit { SPEC_UNFIT, SPEC_ANY_CORE, SPEC_SAME_PART, SPEC_SAME_REVISION };

static enum spec_fit spec_fit(const struct spec *spec, uint32_t midr)
{
	if (!spec->midr)
		return SPEC_ANY_CORE;
	if ((spec->midr ^ midr) & MIDR_PART_MASK)
		return SPEC_UNFIT;
	return spec->is_telemetry && revision_of(spec->midr) == revision_of(midr) ?
	       SPEC_SAME_REVISION : SPEC_SAME_PART;
}

/* A formula holds from its revision on, so any earlier one is nearer than a later one. */
static int distance(const struct spec *spec, uint32_t midr)
{
	int behind = revision_of(midr) - revision_of(spec->midr);

	return behind < 0 ? UINT8_MAX - behind : behind;
}

bool spec_beats(const struct spec *spec, const struct spec *other, uint32_t midr)
{
	if (!other || spec_fit(spec, midr) != spec_fit(other, midr))
		return spec_fit(spec, midr) > (other ? spec_fit(other, midr) : SPEC_UNFIT);
	return distance(spec, midr) < distance(other, midr);
}

static void add(const struct spec *spec, struct catalog *catalog, struct term term)
{
	char *name = checked(strdup(term.name ?: ""));

	for (char *letter = name; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	term.name = name;
	/* The lists of older cores have events without a name or a code. */
	if (!catalog_add(catalog, term) && catalog->nr == MAX_CATALOG_TERMS)
		errx(EXIT_FAILURE, "%s has too many names: the limit is %d", spec->path,
		     MAX_CATALOG_TERMS);
	free(name);
}

static void add_event(const struct spec *spec, struct catalog *catalog, const char *name,
		      const json_t *event)
{
	add(spec, catalog, (struct term) {
		TERM_EVENT, name, text_of(event, "description"), .code = number_of(event, "code"),
	});
}

static char *list_of(const json_t *names)
{
	char *list = NULL;

	for (size_t i = 0; i < json_array_size(names); i++)
		extend_list(&list, json_string_value(json_array_get(names, i)) ?: "");
	return list;
}

static char *next_in_tree(const json_t *tree, const char *metric)
{
	const json_t *nodes = json_object_get(tree, "metrics");

	for (size_t i = 0; i < json_array_size(nodes); i++)
		if (!strcmp(text_of(json_array_get(nodes, i), "name") ?: "", metric))
			return list_of(json_object_get(json_array_get(nodes, i), "next_items"));
	return NULL;
}

static void add_group(const struct spec *spec, struct catalog *catalog, const char *name,
		      const char *description, const json_t *members)
{
	char *list = list_of(members);

	if (list)
		add(spec, catalog, (struct term) { TERM_GROUP, name, description, list });
	free(list);
}

static void apply_telemetry(const struct spec *spec, struct catalog *catalog)
{
	json_t *tree = NULL, *value;
	const char *name;

	json_unpack(spec->root, "{s:{s:{s:o}}}", "methodologies", "topdown_methodology",
		    "decision_tree", &tree);
	json_object_foreach(json_object_get(spec->root, "events"), name, value)
		add_event(spec, catalog, name, value);

	/* The spec's tree takes the place of ours. */
	for (size_t i = 0; tree && i < catalog->nr; i++)
		*(char *)catalog->terms[i].next = '\0';
	json_object_foreach(json_object_get(spec->root, "metrics"), name, value) {
		char *next = next_in_tree(tree, name);

		add(spec, catalog, (struct term) {
			TERM_METRIC, name, text_of(value, "description"),
			text_of(value, "formula"), text_of(value, "units"), next,
		});
		free(next);
	}

	json_object_foreach(json_object_get(json_object_get(spec->root, "groups"), "metrics"),
			    name, value)
		add_group(spec, catalog, name, text_of(value, "description"),
			  json_object_get(value, "metrics"));
	add_group(spec, catalog, TOPDOWN_GROUP, "the roots of this core's top-down tree",
		  json_object_get(tree, "root_nodes"));
}

void spec_apply(const struct spec *spec, struct catalog *catalog)
{
	const json_t *events = json_object_get(spec->root, "events");

	for (size_t i = 0; i < json_array_size(events); i++)
		add_event(spec, catalog, text_of(json_array_get(events, i), "name"),
			  json_array_get(events, i));
	if (spec->is_telemetry)
		apply_telemetry(spec, catalog);
}
