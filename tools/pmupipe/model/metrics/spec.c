// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <err.h>
#include <math.h>
#include <string.h>

#include "device/cores.h"
#include "spec.h"
#include "util/memory.h"
#include "util/text.h"

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

/* Arm writes numbers both bare and as strings, and editors add ".0". UINT32_MAX for all else. */
static uint32_t number_of(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);
	const char *text = json_string_value(value);
	double number = json_is_number(value) ? json_number_value(value) : -1;
	char *end;

	if (text) {
		number = strtod(text, &end);
		if (end == text || end[strspn(end, " \t")])
			return UINT32_MAX;
	}
	return number >= 0 && number < UINT32_MAX && number == floor(number) ? (uint32_t)number :
									       UINT32_MAX;
}

/* Without it, the spec would fit the wrong cores or none. An absent revision is 0. */
static uint32_t id_of(const struct spec *spec, const json_t *object, const char *key)
{
	uint32_t number = strstr(key, "revision") && !json_object_get(object, key) ? 0 :
			  number_of(object, key);

	if (number == UINT32_MAX)
		errx(EXIT_FAILURE, "%s has no number for \"%s\": use Arm's file as it is",
		     spec->path, key);
	return number;
}

bool spec_open(struct spec *spec, json_t *root, const char *path)
{
	const json_t *product = json_object_get(root, "product_configuration");
	const json_t *events = json_object_get(root, "events");

	*spec = (struct spec) { root, checked(strdup(path)), .is_telemetry = product };
	if (product ? !json_is_object(events) : !json_is_array(events)) {
		spec_close(spec);
		return false;
	}
	spec->product = text_of(product, "product_name") ?: text_of(root, "cpu") ?: "a core";
	if (product)
		spec->midr = id_of(spec, product, "implementer") << 24 |
			     (id_of(spec, product, "major_revision") & 0xf) << 20 |
			     (id_of(spec, product, "part_num") & 0xfff) << 4 |
			     (id_of(spec, product, "minor_revision") & 0xf);
	else if (json_object_get(root, "cpuid"))
		spec->midr = id_of(spec, root, "cpuid") >> 12 << 24 |
			     (id_of(spec, root, "cpuid") & 0xfff) << 4;
	return true;
}

void spec_close(struct spec *spec)
{
	json_decref(spec->root);
	free(spec->path);
}

enum spec_fit { SPEC_UNFIT, SPEC_ANY_CORE, SPEC_SAME_PART, SPEC_SAME_REVISION };

static enum spec_fit spec_fit(const struct spec *spec, uint32_t midr)
{
	if (!spec->midr)
		return SPEC_ANY_CORE;
	if ((spec->midr ^ midr) & PMUPIPE_MIDR_MODEL_MASK)
		return SPEC_UNFIT;
	return spec->is_telemetry && pmupipe_revision_of(spec->midr) == pmupipe_revision_of(midr) ?
	       SPEC_SAME_REVISION : SPEC_SAME_PART;
}

/* A formula holds from its revision on, so any earlier one is nearer than a later one. */
static int distance(const struct spec *spec, uint32_t midr)
{
	int behind = (int)pmupipe_revision_of(midr) - (int)pmupipe_revision_of(spec->midr);

	return behind < 0 ? UINT8_MAX - behind : behind;
}

bool spec_beats(const struct spec *spec, const struct spec *other, uint32_t midr)
{
	if (!other || spec_fit(spec, midr) != spec_fit(other, midr))
		return spec_fit(spec, midr) > (other ? spec_fit(other, midr) : SPEC_UNFIT);
	return distance(spec, midr) < distance(other, midr);
}

static void leave_out(const struct spec *spec, const char *name, const char *why)
{
	char *text = for_terminal(name);

	warnx("%s: '%.60s' is left out, because %s", spec->path, text, why);
	free(text);
}

static void add(const struct spec *spec, struct catalog *catalog, struct term term)
{
	char *name = checked(strdup(term.name));

	for (char *letter = name; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	term.name = name;
	if (catalog->nr == MAX_CATALOG_TERMS)
		errx(EXIT_FAILURE, "%s has too many names: the limit is %d", spec->path,
		     MAX_CATALOG_TERMS);
	if (term.code > UINT16_MAX)
		leave_out(spec, name, "its code is not a whole number up to 0xffff");
	else if (term.kind != TERM_EVENT && !term.definition)
		leave_out(spec, name, term.kind == TERM_METRIC ? "it has no formula" :
								 "it has no list of metrics");
	else if (!catalog_add(catalog, term))
		leave_out(spec, name, "a name takes up to 48 letters, digits and '_'");
	free(name);
}

/* The lists of older cores have events without a name. */
static void add_event(const struct spec *spec, struct catalog *catalog, const char *name,
		      const json_t *event)
{
	struct term term = {
		TERM_EVENT, name, text_of(event, "description"), .code = number_of(event, "code"),
	};
	char raw[16];

	snprintf(raw, sizeof(raw), "r%x", term.code);
	term.name = name ?: term.code <= UINT16_MAX ? raw : term.description ?: "an event";
	add(spec, catalog, term);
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
	if (tree)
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
