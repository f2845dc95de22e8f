// SPDX-License-Identifier: MIT
/*
 * llama.cpp's CPU backend. Each thread calls a hook before each node, so a node lasts until the
 * next begins, and has its barriers within it. The calling thread's is the run; workers adopt it.
 */
#include <pthread.h>
#include <stdlib.h>

#include "log.h"
#include "openmp.h"
#include "schedule.h"

#define NODE_HOOK	"ggml_cpu_extra_compute_forward"
#define FUSED_HOOK	"ggml_compute_forward_rms_norm_mul_fused"

struct ggml_compute_params;

/* One thread's place in a graph. */
struct position {
	const struct step *next;
	uint64_t span;
	bool is_worker;
};

/* What the members of a team need, beside the region's own data. */
struct graph_region {
	void (*body)(void *data);
	void *data;
	const struct step *first;
	struct position *leader;
};

static struct {
	ggml_compute_fn *compute;
	bool (*node)(struct ggml_compute_params *params, struct ggml_tensor *tensor);
	void (*fused)(struct ggml_compute_params *params, struct ggml_tensor *norm,
		      struct ggml_tensor *product);
	openmp_parallel_fn *parallel;
	void (*barrier)(void);
} real;

static struct ggml_api api;
static const struct pmupipe_name *flops, *bytes, *tokens;
static bool is_counting;	/* atomic */
static __thread struct position *position;

static void step_aside(const char *why)
{
	if (__atomic_exchange_n(&is_counting, false, __ATOMIC_RELAXED))
		runtime_log(RUNTIME_PROBLEM, "%s", why);
}

static void lose_track(struct position *own)
{
	pmupipe_span_end(own->span);
	own->span = 0;
	own->next = NULL;
	step_aside("ggml computed a node in a way that pmupipe does not know, so one node has another's counts, and later ones have none: set GGML_CPU_DISABLE_FUSION=1, or update pmupipe.");
}

static void begin_node(struct position *own, const struct pmupipe_name *name)
{
	const struct step *step = own->next++;

	if (own->is_worker && !own->span)
		own->span = pmupipe_span_adopt(pmupipe_span_within(pmupipe_span_current(), name));
	else
		own->span = pmupipe_span_next(own->span, name);
	if (step->flops && !own->is_worker)
		pmupipe_span_add(flops, step->flops);
	if (step->bytes && !own->is_worker)
		pmupipe_span_add(bytes, step->bytes);
}

static bool on_node(struct ggml_compute_params *params, struct ggml_tensor *tensor)
{
	struct position *own = position;

	if (own && own->next && own->next->tensor == tensor)
		begin_node(own, own->next->name);
	else if (own && own->next && ggml_role_of(&api, tensor) != ROLE_VIEW)
		lose_track(own);
	return real.node(params, tensor);
}

static void on_fused(struct ggml_compute_params *params, struct ggml_tensor *norm,
		     struct ggml_tensor *product)
{
	struct position *own = position;
	const struct step *step = own ? own->next : NULL;

	if (step && step->tensor == norm && step->fused_name && step[1].tensor == product) {
		begin_node(own, step->fused_name);
		own->next++;
	} else if (step && norm->ne[1]) {
		lose_track(own);
	}
	real.fused(params, norm, product);
}

static void on_barrier(void)
{
	uint64_t wait = position ? pmupipe_span_begin_interned(barrier_name()) : 0;

	real.barrier();
	pmupipe_span_end(wait);
}

static void run_member(void *context)
{
	const struct graph_region *region = context;
	struct position worker = { region->first, .is_worker = true }, *before = position;
	struct position *own = before == region->leader ? before : &worker;

	position = own;
	region->body(region->data);
	pmupipe_span_end(own->span);
	own->span = 0;
	position = before;
}

static void on_parallel(void (*body)(void *), void *data, unsigned int nr_threads,
			unsigned int flags)
{
	struct position *own = position;

	/* A region within a node is not the graph's team. */
	if (!own || !own->next || own->span) {
		real.parallel(body, data, nr_threads, flags);
		return;
	}
	openmp_run(real.parallel, &(struct openmp_region) {
		run_member, &(struct graph_region) { body, data, own->next, own }, nr_threads,
		flags, true,
	});
}

static bool find_hooks(const struct link_map *backend)
{
	const char *fusion = hook_find_other(backend, "_fused", FUSED_HOOK);

	real.node = hook_target(backend, NODE_HOOK);
	real.fused = hook_target(backend, FUSED_HOOK);
	real.parallel = hook_target(backend, "GOMP_parallel");
	real.barrier = hook_target(backend, "GOMP_barrier");
	if (!real.node)
		runtime_log(RUNTIME_PROBLEM,
			    "This ggml binds its own calls when it is linked, or is from before 2025, so its operators are not counted: use a shared build like Debian's.");
	else if (!ggml_api_load(&api, backend))
		runtime_log(RUNTIME_PROBLEM,
			    "This ggml lays out its tensors in a way that pmupipe does not know, so its operators are not counted: update pmupipe.");
	else if (fusion && !getenv("GGML_CPU_DISABLE_FUSION"))
		runtime_log(RUNTIME_PROBLEM,
			    "This ggml has a fusion that pmupipe does not know (%s), so its operators are not counted: set GGML_CPU_DISABLE_FUSION=1, or update pmupipe.",
			    fusion);
	else
		return true;
	return false;
}

static void attach(ggml_compute_fn *compute)
{
	const struct link_map *backend = object_at(compute);

	real.compute = compute;
	flops = pmupipe_intern("flops");
	bytes = pmupipe_intern("bytes");
	tokens = pmupipe_intern("tokens");
	if (!backend || !find_hooks(backend))
		return;
	is_counting = true;
	runtime_log(RUNTIME_FOUND, "ggml");
	if (!hook_install(backend, NODE_HOOK, on_node) ||
	    !hook_install(backend, FUSED_HOOK, on_fused) ||
	    !hook_install(backend, "GOMP_parallel", on_parallel) ||
	    !hook_install(backend, "GOMP_barrier", on_barrier))
		step_aside("ggml's table of calls cannot be written, so its operators are not counted: run it outside its sandbox.");
}

/* False for a second copy of ggml, and for a team that cannot be followed. */
static bool can_count(ggml_compute_fn *compute, const struct ggml_cplan *plan)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static bool has_seen_copy;
	bool is_ours;

	pthread_mutex_lock(&lock);
	if (!real.compute)
		attach(compute);
	is_ours = compute == real.compute;
	if (!is_ours && !has_seen_copy)
		runtime_log(RUNTIME_PROBLEM,
			    "The program has a second copy of ggml, and only the first is counted: record each on its own.");
	has_seen_copy |= !is_ours;
	pthread_mutex_unlock(&lock);
	if (is_ours && !(real.parallel && real.barrier) && plan->n_threads > 1)
		step_aside("This ggml's threads are not those of GCC's OpenMP, so its operators are not counted: build it with GCC and GGML_OPENMP=ON, or run it with one thread.");
	return is_ours && __atomic_load_n(&is_counting, __ATOMIC_RELAXED);
}

int pmupipe_ggml_compute(ggml_compute_fn *compute, struct ggml_cgraph *graph,
			 struct ggml_cplan *plan)
{
	struct schedule schedule;
	struct position own = {};
	uint64_t span;
	int status;

	if (position || !can_count(compute, plan) || !schedule_make(&schedule, &api, graph))
		return compute(graph, plan);
	span = pmupipe_span_begin_interned(schedule.name);
	if (span && schedule.nr_tokens)
		pmupipe_span_add(tokens, schedule.nr_tokens);
	own.next = schedule.steps;
	position = span ? &own : NULL;
	status = compute(graph, plan);
	position = NULL;
	pmupipe_span_end(own.span);
	pmupipe_span_end(span);
	if (!status && own.next && own.next != schedule.steps && own.next->tensor) {
		own.span = 0;
		lose_track(&own);
	}
	free(schedule.steps);
	return status;
}
