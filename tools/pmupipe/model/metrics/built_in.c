// SPDX-License-Identifier: MIT
#include <string.h>

#include "base/array.h"
#include "catalog.h"
#include "device/cores.h"
#include "util/memory.h"

/* Named as in Arm's telemetry files, so that a spec's formula takes the place of ours. */
#define PER_THOUSAND(name, event, what) \
	{ TERM_METRIC, name, what " per 1,000 instructions", \
	  event " / instructions * 1000", "MPKI" }
#define SHARE(name, part, whole, description) \
	{ TERM_METRIC, name, description, part " / " whole, "ratio" }
#define PERCENT(name, part, whole, units, description, next) \
	{ TERM_METRIC, name, description, part " / " whole " * 100", "percent of " units, next }
#define OPERATIONS(name, event, what) \
	PERCENT(name "_percentage", event, "inst_spec", "operations", what " among operations", "")
#define PREDICATED(name, event, what) \
	PERCENT("sve_predicate_" name "_percentage", event, "sve_pred_spec", \
		"predicated operations", "predicated SVE operations with " what " active", "")
#define PER_CYCLE(name, events, what) \
	{ TERM_METRIC, name, what " per cycle", events " / cycles", "per cycle" }
#define STALLS(name, part, whole, description, next) \
	PERCENT(name "_bound", part, whole, "those stalls", description, next)
#define SLOTS(name, share, description, next) \
	{ TERM_METRIC, name, description, share " * 100", "percent of slots", next }
#define GROUP(name, members, description)	{ TERM_GROUP, name, description, members }

#define STALLED_CYCLES	"frontend_stalled_cycles,backend_stalled_cycles"

static const struct term for_all[] = {
	PER_CYCLE("ipc", "instructions", "instructions"),
	PERCENT("frontend_stalled_cycles", "stall_frontend", "cycles", "cycles",
		"cycles with nothing to issue", "branch,icache"),
	PERCENT("backend_stalled_cycles", "stall_backend", "cycles", "cycles",
		"cycles unable to issue, often for memory", "cache,tlb"),
	PER_THOUSAND("l1d_cache_mpki", "l1d_cache_refill", "L1 data misses"),
	SHARE("l1d_cache_miss_ratio", "l1d_cache_refill", "l1d_cache", "L1 data misses per access"),
	PER_THOUSAND("l2_cache_mpki", "l2d_cache_refill", "L2 misses"),
	SHARE("l2_cache_miss_ratio", "l2d_cache_refill", "l2d_cache", "L2 misses per access"),
	PER_THOUSAND("ll_cache_read_mpki", "ll_cache_miss_rd", "last-level read misses"),
	SHARE("ll_cache_read_miss_ratio", "ll_cache_miss_rd", "ll_cache_rd",
	      "last-level misses per read"),
	SHARE("ll_cache_read_hit_ratio", "(ll_cache_rd - ll_cache_miss_rd)", "ll_cache_rd",
	      "last-level hits per read"),
	PER_THOUSAND("l1i_cache_mpki", "l1i_cache_refill", "L1 instruction misses"),
	SHARE("l1i_cache_miss_ratio", "l1i_cache_refill", "l1i_cache",
	      "L1 instruction misses per access"),
	PER_THOUSAND("l1d_tlb_mpki", "l1d_tlb_refill", "L1 data TLB misses"),
	SHARE("l1d_tlb_miss_ratio", "l1d_tlb_refill", "l1d_tlb", "L1 data TLB misses per access"),
	PER_THOUSAND("l1i_tlb_mpki", "l1i_tlb_refill", "L1 instruction TLB misses"),
	SHARE("l1i_tlb_miss_ratio", "l1i_tlb_refill", "l1i_tlb",
	      "L1 instruction TLB misses per access"),
	PER_THOUSAND("l2_tlb_mpki", "l2d_tlb_refill", "L2 TLB misses"),
	SHARE("l2_tlb_miss_ratio", "l2d_tlb_refill", "l2d_tlb", "L2 TLB misses per access"),
	PER_THOUSAND("dtlb_mpki", "dtlb_walk", "page walks for data"),
	SHARE("dtlb_walk_ratio", "dtlb_walk", "l1d_tlb", "page walks per data TLB access"),
	PER_THOUSAND("itlb_mpki", "itlb_walk", "page walks for instructions"),
	SHARE("itlb_walk_ratio", "itlb_walk", "l1i_tlb", "page walks per instruction TLB access"),
	PER_THOUSAND("branch_mpki", "br_mis_pred_retired", "mispredictions"),
	SHARE("branch_misprediction_ratio", "br_mis_pred_retired", "br_retired",
	      "mispredictions per branch"),
	OPERATIONS("load", "ld_spec", "loads"),
	OPERATIONS("store", "st_spec", "stores"),
	OPERATIONS("integer_dp", "dp_spec", "integer arithmetic"),
	OPERATIONS("simd", "ase_spec", "Neon"),
	OPERATIONS("scalar_fp", "vfp_spec", "scalar floating point"),
	OPERATIONS("branch", "BRANCHES", "branches"),
	OPERATIONS("crypto", "crypto_spec", "cryptography"),
	OPERATIONS("barrier", "(isb_spec + dsb_spec + dmb_spec)", "barriers"),
	OPERATIONS("sve_all", "sve_inst_spec", "SVE"),
	OPERATIONS("sve_predicate", "sve_pred_spec", "predicated SVE"),
	PREDICATED("full", "sve_pred_full_spec", "every lane"),
	PREDICATED("partial", "sve_pred_partial_spec", "some lanes"),
	PREDICATED("empty", "sve_pred_empty_spec", "no lane"),
	OPERATIONS("fp16", "fp_hp_spec", "16-bit floating point"),
	OPERATIONS("fp32", "fp_sp_spec", "32-bit floating point"),
	OPERATIONS("fp64", "fp_dp_spec", "64-bit floating point"),
	PER_CYCLE("fp_ops_per_cycle", "(fp_scale_ops_spec + fp_fixed_ops_spec)",
		  "floating-point operations"),
	PER_CYCLE("sve_fp_ops_per_cycle", "fp_scale_ops_spec", "SVE floating-point operations"),
	PER_CYCLE("nonsve_fp_ops_per_cycle", "fp_fixed_ops_spec",
		  "other floating-point operations"),

	GROUP(TOPDOWN_GROUP, STALLED_CYCLES, "where the cycles go: the place to start"),
	GROUP("stalls", STALLED_CYCLES, "cycles that issued nothing"),
	GROUP("cache", "l1d_cache_mpki,l1d_cache_miss_ratio,l2_cache_mpki,l2_cache_miss_ratio",
	      "misses in the data caches"),
	GROUP("ll_cache", "ll_cache_read_mpki,ll_cache_read_miss_ratio,ll_cache_read_hit_ratio",
	      "reads of the last-level cache"),
	GROUP("icache", "l1i_cache_mpki,l1i_cache_miss_ratio", "misses in the instruction cache"),
	GROUP("tlb", "l1d_tlb_mpki,l1i_tlb_mpki", "misses in address translation"),
	GROUP("walks", "l2_tlb_mpki,dtlb_mpki,itlb_mpki", "misses that lead to the page tables"),
	GROUP("branch", "branch_mpki,branch_misprediction_ratio", "mispredicted branches"),
	GROUP("operations",
	      "load_percentage,store_percentage,integer_dp_percentage,simd_percentage,scalar_fp_percentage,branch_percentage,crypto_percentage,sve_all_percentage",
	      "what the program executes"),
	GROUP("sve",
	      "sve_predicate_percentage,sve_predicate_full_percentage,sve_predicate_partial_percentage,sve_predicate_empty_percentage",
	      "how full the SVE vectors are"),
	GROUP("fp", "fp16_percentage,fp32_percentage,fp64_percentage,fp_ops_per_cycle",
	      "floating-point work"),
};

/* A slot that stalls while the pipeline refills after a flush is bad speculation's. */
static const struct term with_slots[] = {
	SLOTS("retiring", "RETIRED", "slots that did useful work", "operations"),
	SLOTS("bad_speculation", "WASTED", "slots lost to wrong guesses", "branch"),
	SLOTS("frontend_bound", "STARVED", "slots with nothing to issue", "branch,icache"),
	SLOTS("backend_bound", "BLOCKED", "slots unable to issue, often for memory", "cache,tlb"),
	GROUP(TOPDOWN_GROUP, "retiring,bad_speculation,frontend_bound,backend_bound",
	      "where the slots go: the place to start"),
};

static const struct term with_stall_causes[] = {
	STALLS("frontend_core", "stall_frontend_cpubound", "stall_frontend",
	       "front-end stalls in the core", ""),
	STALLS("frontend_core_flush", "stall_frontend_flush", "stall_frontend_cpubound",
	       "those after a flush", ""),
	STALLS("frontend_core_flow", "stall_frontend_flow", "stall_frontend_cpubound",
	       "those for the branch predictor", ""),
	STALLS("frontend_mem", "stall_frontend_membound", "stall_frontend",
	       "front-end stalls for memory", ""),
	STALLS("frontend_mem_cache", "(stall_frontend_l1i + stall_frontend_mem)",
	       "stall_frontend_membound", "those for a cache", ""),
	STALLS("frontend_mem_tlb", "stall_frontend_tlb", "stall_frontend_membound",
	       "those for the TLB", ""),
	STALLS("frontend_cache_l1i", "stall_frontend_l1i",
	       "(stall_frontend_l1i + stall_frontend_mem)",
	       "front-end cache stalls that miss only L1", ""),
	STALLS("frontend_cache_l2i", "stall_frontend_mem",
	       "(stall_frontend_l1i + stall_frontend_mem)",
	       "those that miss L2 too", ""),
	STALLS("backend_core", "stall_backend_cpubound", "stall_backend",
	       "back-end stalls in the core", ""),
	STALLS("backend_core_rename", "stall_backend_rename", "stall_backend_cpubound",
	       "those for a register", ""),
	STALLS("backend_busy", "stall_backend_busy", "stall_backend",
	       "back-end stalls for a full issue queue", ""),
	STALLS("backend_mem", "stall_backend_membound", "stall_backend",
	       "back-end stalls for memory", ""),
	STALLS("backend_mem_cache", "(stall_backend_l1d + stall_backend_mem)",
	       "stall_backend_membound", "those for a cache", ""),
	STALLS("backend_mem_tlb", "stall_backend_tlb", "stall_backend_membound",
	       "those for the TLB", ""),
	STALLS("backend_mem_store", "stall_backend_st", "stall_backend_membound",
	       "those for stores", ""),
	STALLS("backend_cache_l1d", "stall_backend_l1d", "(stall_backend_l1d + stall_backend_mem)",
	       "back-end cache stalls that miss only L1", ""),
	STALLS("backend_cache_l2d", "stall_backend_mem", "(stall_backend_l1d + stall_backend_mem)",
	       "those that miss L2 too", ""),
	SHARE("branch_direct_ratio", "br_immed_retired", "br_retired",
	      "direct branches per branch"),
	SHARE("branch_indirect_ratio", "br_ind_retired", "br_retired",
	      "indirect branches per branch"),
	SHARE("branch_return_ratio", "br_return_retired", "br_retired", "returns per branch"),
	GROUP("frontend", "frontend_core_bound,frontend_mem_bound", "why the front end stalls"),
	GROUP("backend", "backend_core_bound,backend_mem_bound", "why the back end stalls"),
};

/*
 * A dialect is a list of "WORD=TEXT;". A word in capitals is short for its text. An event
 * is corrected by its text, in which events stand for themselves. The first of a word holds.
 */
#define USUAL \
	"BRANCHES=(br_immed_spec + br_indirect_spec);" \
	"ISSUED=(1 - stall_slot / (WIDTH * cycles));" \
	"RETIRED=ISSUED * op_retired / op_spec;" \
	"WASTED=(ISSUED * (1 - op_retired / op_spec) + REFILLING / cycles);" \
	"STARVED=(stall_slot_frontend / (WIDTH * cycles) - FRONT_REFILLING / cycles);" \
	"BLOCKED=stall_slot_backend / (WIDTH * cycles);" \
	"FRONT_REFILLING=REFILLING;"
#define ONLY_SPECULATIVE_BRANCHES	"br_mis_pred_retired=br_mis_pred;br_retired=br_pred;"
#define FOUR_CYCLES_A_FLUSH		"REFILLING=4 * br_mis_pred;"
#define THREE_OF_THEM_IN_THE_BACK_END \
	FOUR_CYCLES_A_FLUSH "FRONT_REFILLING=br_mis_pred;" \
	"BLOCKED=(stall_slot_backend / (WIDTH * cycles) - 3 * br_mis_pred / cycles);"
#define COUNTS_FLUSHES			"REFILLING=stall_frontend_flush;"
#define DSB_IS_ARITHMETIC		"dp_spec=(dp_spec - dsb_spec);"
/* The C1 cores but the Nano count cycles and stalls while they wait for an interrupt. */
#define WAITING				"imp_wfx_clock_cycles"
#define WAITING_CODE			0x225
#define LESS_WAITING(event)		event "=(" event " - " WAITING ");"
#define LESS_WAITING_SLOTS(event)	event "=(" event " - WIDTH * " WAITING ");"
#define WAITS_IN_THE_FRONT_END \
	"WIDTH=10;BRANCHES=pc_write_spec;" COUNTS_FLUSHES LESS_WAITING("cycles") \
	LESS_WAITING("stall_frontend") LESS_WAITING("stall_frontend_flush") \
	LESS_WAITING_SLOTS("stall_slot") LESS_WAITING_SLOTS("stall_slot_frontend")

static const struct dialect {
	const char *core;
	const char *words;
	unsigned int below_revision;	/* or 0 for all */
} dialects[] = {
	{ "cortex-a53", ONLY_SPECULATIVE_BRANCHES },
	{ "cortex-a57", ONLY_SPECULATIVE_BRANCHES },
	{ "cortex-a72", ONLY_SPECULATIVE_BRANCHES },
	/* Arm gives no formulas for it, so these are those of the server architecture. */
	{
		"cortex-a78",
		"WIDTH=6;WASTED=ISSUED * (1 - op_retired / op_spec);STARVED=stall_slot_frontend / (WIDTH * cycles);",
	},
	/* Up to r0p2, an erratum adds a stalled slot to each cycle. */
	{
		"neoverse-n2", "WIDTH=5;" THREE_OF_THEM_IN_THE_BACK_END
		"stall_slot=(stall_slot - cycles);stall_slot_frontend=(stall_slot_frontend - cycles);",
		0x03,
	},
	{ "neoverse-n2", "WIDTH=5;" THREE_OF_THEM_IN_THE_BACK_END },
	{ "neoverse-n3", "WIDTH=5;BRANCHES=pc_write_spec;" COUNTS_FLUSHES DSB_IS_ARITHMETIC },
	{ "neoverse-v1", "WIDTH=8;" FOUR_CYCLES_A_FLUSH },
	{ "neoverse-v2", "WIDTH=8;" THREE_OF_THEM_IN_THE_BACK_END },
	{ "neoverse-v3", "WIDTH=10;" COUNTS_FLUSHES },
	{
		"c1-nano", "WIDTH=3;" COUNTS_FLUSHES
		"l1d_cache_refill=(l1d_cache_refill_rd + l1d_cache_refill_wr);l1d_cache=l1d_cache_rw;",
	},
	{
		"c1-pro", "WIDTH=5;BRANCHES=(pc_write_spec - isb_spec);" COUNTS_FLUSHES
		DSB_IS_ARITHMETIC LESS_WAITING("cycles") LESS_WAITING("stall_backend")
		LESS_WAITING_SLOTS("stall_slot") LESS_WAITING_SLOTS("stall_slot_backend"),
	},
	{ "c1-premium", WAITS_IN_THE_FRONT_END },
	{ "c1-ultra", WAITS_IN_THE_FRONT_END },
	/* An erratum spoils its front end's stalls, which are therefore what is left over. */
	{
		"ampereone", "WIDTH=4;RETIRED=op_retired / (WIDTH * cycles);"
		"WASTED=(op_spec - op_retired) / (WIDTH * cycles);"
		"STARVED=(1 - (op_spec + stall_slot_backend) / (WIDTH * cycles));",
	},
};

static const char *dialect_of(uint32_t midr)
{
	const struct pmupipe_core *core = pmupipe_core_of(midr);

	for (const struct dialect *dialect = dialects;
	     core && dialect < dialects + ARRAY_SIZE(dialects); dialect++)
		if (!strcmp(dialect->core, core->name) &&
		    (!dialect->below_revision ||
		     pmupipe_revision_of(pmupipe_core_design(midr)) < dialect->below_revision))
			return dialect->words;
	return "";
}

bool core_has_slots(uint32_t midr)
{
	return strstr(dialect_of(midr), "WIDTH=");
}

static const char *look_up(const char *words, const char *word, size_t length)
{
	for (; *words; words = strchr(words, ';') + 1)
		if (!strncmp(words, word, length) && words[length] == '=')
			return words + length + 1;
	return NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void translate(char **out, const char *text, const char *words, bool corrects_events)
{
	for (size_t length; *text && *text != ';'; text += length) {
		bool is_event = *text < 'A' || *text > 'Z';
		const char *meaning;

		length = strspn(text, NAME_LETTERS) ?: 1;
		meaning = corrects_events || !is_event ? look_up(words, text, length) : NULL;
		if (meaning)
			translate(out, meaning, words, corrects_events && !is_event);
		else
			extend_text(out, "%.*s", (int)length, text);
	}
}

static void add_terms(struct catalog *catalog, const struct term *terms, size_t nr,
		      const char *words)
{
	for (const struct term *end = terms + nr; terms < end; terms++) {
		struct term term = *terms;
		char *text = NULL;

		translate(&text, term.definition, words, term.kind == TERM_METRIC);
		term.definition = text;
		catalog_add(catalog, term);
		free(text);
	}
}

static void lead_to(struct catalog *catalog, const char *metric, const char *next)
{
	struct term term = *catalog_find(catalog, TERM_METRIC, metric);

	term.next = next;
	catalog_add(catalog, term);
}

void catalog_add_built_in(struct catalog *catalog, uint32_t midr, bool hides_slots)
{
	char *words = format("%s%s", dialect_of(midr), USUAL);
	bool has_causes = strstr(words, COUNTS_FLUSHES) && !strstr(words, WAITING);

	if (strstr(words, WAITING))
		catalog_add(catalog, (struct term) {
			TERM_EVENT, WAITING, "cycles waiting for an interrupt",
			.code = WAITING_CODE,
		});
	add_terms(catalog, for_all, ARRAY_SIZE(for_all), words);
	/* The last of them is the group. */
	if (core_has_slots(midr))
		add_terms(catalog, with_slots, ARRAY_SIZE(with_slots) - hides_slots, words);
	if (has_causes) {
		add_terms(catalog, with_stall_causes, ARRAY_SIZE(with_stall_causes), words);
		lead_to(catalog, "frontend_bound", "frontend,branch,icache");
		lead_to(catalog, "backend_bound", "backend,cache,tlb");
	}
	free(words);
}
