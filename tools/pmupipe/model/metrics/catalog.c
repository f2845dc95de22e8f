// SPDX-License-Identifier: MIT
#include <pmupipe.h>
#include <string.h>

#include "base/array.h"
#include "catalog.h"
#include "pmupipe_ioctl.h"
#include "util/memory.h"

#define TEXTS_OF(term) \
	{ &(term)->name, &(term)->description, &(term)->definition, &(term)->units, \
	  &(term)->next }

static void free_term(struct term *term)
{
	const char **texts[] = TEXTS_OF(term);

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		free((char *)*texts[i]);
}

void catalog_free(struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->nr; i++)
		free_term(&catalog->terms[i]);
	free(catalog->terms);
}

const struct term *catalog_find(const struct catalog *catalog, enum term_kind kind,
				const char *name)
{
	for (size_t i = 0; i < catalog->nr; i++)
		if (catalog->terms[i].kind == kind && !strcasecmp(catalog->terms[i].name, name))
			return &catalog->terms[i];
	return NULL;
}

bool catalog_add(struct catalog *catalog, struct term term)
{
	size_t length = strspn(term.name ?: "", NAME_LETTERS);
	const char **texts[] = TEXTS_OF(&term);
	struct term *place;

	if (!term.name || !length || length > MAX_NAME_LENGTH || term.name[length] ||
	    term.code > UINT16_MAX || catalog->nr == MAX_CATALOG_TERMS)
		return false;

	place = (struct term *)catalog_find(catalog, term.kind, term.name) ?:
		append(catalog->terms, catalog->nr);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		*texts[i] = checked(strdup(*texts[i] ?: ""));
	free_term(place);
	*place = term;
	return true;
}

struct catalog_event catalog_event(const struct catalog *catalog, const char *name)
{
	const struct term *own = catalog_find(catalog, TERM_EVENT, name);
	const struct pmupipe_event_info *info;

	/* Where cores cannot announce an event, a spec's word goes before the library's. */
	for (unsigned int i = 0; (info = pmupipe_event_at(i)); i++)
		if (!strcasecmp(info->name, name) &&
		    (!own || (own->code == info->code && pmupipe_pmu_lacks(0, 0, own->code))))
			return (struct catalog_event) { info->name, info->code, true };
	return own ? (struct catalog_event) { own->name, own->code } : (struct catalog_event) {};
}
