// SPDX-License-Identifier: MIT
#include <pmupipe.h>
#include <string.h>

#include "catalog.h"
#include "codec/bytes.h"
#include "util/memory.h"

#define PER_THOUSAND(name, event, what) \
	{ TERM_METRIC, name, what " per 1,000 instructions", \
	  event " / instructions * 1000", "MPKI" }
#define SHARE(name, part, whole, description) \
	{ TERM_METRIC, name, description, part " / " whole, "ratio" }
#define STALLED(name, event, description, next) \
	{ TERM_METRIC, name, description, event " / cycles * 100", "percent of cycles", next }
#define GROUP(name, members, description)	{ TERM_GROUP, name, description, members }

/* Named as in Arm's telemetry files, so that a core's own formula takes the place of ours. */
static const struct term built_in[] = {
	{ TERM_METRIC, "ipc", "instructions per cycle", "instructions / cycles", "per cycle" },
	STALLED("frontend_stalled_cycles", "stall_frontend", "cycles with nothing to issue",
		"branch,icache"),
	STALLED("backend_stalled_cycles", "stall_backend",
		"cycles unable to issue, often for memory", "cache,tlb"),
	PER_THOUSAND("l1d_cache_mpki", "l1d_cache_refill", "L1 data misses"),
	SHARE("l1d_cache_miss_ratio", "l1d_cache_refill", "l1d_cache", "L1 data misses per access"),
	PER_THOUSAND("l2_cache_mpki", "l2d_cache_refill", "L2 misses"),
	SHARE("l2_cache_miss_ratio", "l2d_cache_refill", "l2d_cache", "L2 misses per access"),
	PER_THOUSAND("ll_cache_read_mpki", "ll_cache_miss_rd", "last-level read misses"),
	PER_THOUSAND("l1i_cache_mpki", "l1i_cache_refill", "L1 instruction misses"),
	SHARE("l1i_cache_miss_ratio", "l1i_cache_refill", "l1i_cache",
	      "L1 instruction misses per access"),
	PER_THOUSAND("l1d_tlb_mpki", "l1d_tlb_refill", "L1 data TLB misses"),
	PER_THOUSAND("l1i_tlb_mpki", "l1i_tlb_refill", "L1 instruction TLB misses"),
	/* Cortex-A53 and A72 cannot count retired mispredictions. */
	PER_THOUSAND("branch_mpki", "br_mis_pred", "mispredictions"),
	SHARE("branch_misprediction_ratio", "br_mis_pred", "br_pred", "mispredictions per branch"),

	GROUP(TOPDOWN_GROUP, "frontend_stalled_cycles,backend_stalled_cycles",
	      "where the cycles go: the place to start"),
	GROUP("cache", "l1d_cache_mpki,l1d_cache_miss_ratio,l2_cache_mpki,l2_cache_miss_ratio",
	      "misses in the data caches"),
	GROUP("icache", "l1i_cache_mpki,l1i_cache_miss_ratio", "misses in the instruction cache"),
	GROUP("tlb", "l1d_tlb_mpki,l1i_tlb_mpki", "misses in address translation"),
	GROUP("branch", "branch_mpki,branch_misprediction_ratio", "mispredicted branches"),
};

void catalog_init(struct catalog *catalog)
{
	*catalog = (struct catalog) {};
	for (size_t i = 0; i < ARRAY_SIZE(built_in); i++)
		catalog_add(catalog, built_in[i]);
}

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

	for (unsigned int i = 0; (info = pmupipe_event_at(i)); i++)
		if (!strcasecmp(info->name, name) && (!own || own->code == info->code))
			return (struct catalog_event) { info->name, info->code, true };
	return own ? (struct catalog_event) { own->name, own->code } : (struct catalog_event) {};
}
