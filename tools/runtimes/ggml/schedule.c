// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define HASH_FUNCTION(key, bytes, hash) \
	((hash) = (uintptr_t)*(key) / (bytes) * UINT64_C(0x9e3779b97f4a7c15) >> 32)
#define HASH_NONFATAL_OOM	1
#include <uthash.h>

#include "log.h"
#include "node_names.h"
#include "schedule.h"

#define MAX_CACHED	100000
#define NR_SOURCES	2

struct shape {
	int64_t type;	/* -1 for no tensor */
	int64_t ne[GGML_DIMENSIONS];
};

/* llama.cpp builds each graph in the memory of the last, so an address alone says nothing. */
struct cached_node {
	struct step step;
	int op;
	int32_t variant;	/* of a unary operator, among others */
	struct shape shapes[1 + NR_SOURCES];
	char name[GGML_NAME_BYTES];
	uint64_t nr_tokens;	/* if it reads them */
	UT_hash_handle hh;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct cached_node *cache;
static const struct pmupipe_name *unknown_graph, *prompt, *generation, *batch;

__attribute__((constructor)) static void name_graphs(void)
{
	unknown_graph = pmupipe_intern("graph");
	prompt = pmupipe_intern("prompt");
	generation = pmupipe_intern("generation");
	batch = pmupipe_intern("batch");
}

static struct shape shape_of(const struct ggml_tensor *tensor)
{
	struct shape shape = { tensor ? tensor->type : -1 };

	if (tensor)
		memcpy(shape.ne, tensor->ne, sizeof(shape.ne));
	return shape;
}

static bool has_shape(const struct ggml_tensor *tensor, const struct shape *shape)
{
	if (!tensor)
		return shape->type < 0;
	return tensor->type == shape->type && tensor->ne[0] == shape->ne[0] &&
	       tensor->ne[1] == shape->ne[1] && tensor->ne[2] == shape->ne[2] &&
	       tensor->ne[3] == shape->ne[3];
}

static bool is_current(const struct cached_node *node, const struct ggml_tensor *tensor)
{
	return node->op == tensor->op && node->variant == tensor->op_params[0] &&
	       has_shape(tensor, &node->shapes[0]) && has_shape(tensor->src[0], &node->shapes[1]) &&
	       has_shape(tensor->src[1], &node->shapes[2]) &&
	       !memcmp(node->name, tensor->name, sizeof(node->name));
}

/* Like "q4_0[256,512] f32[256]": those of its first sources. */
static void describe_shapes(FILE *text, const struct ggml_api *api, const struct shape *sources)
{
	for (int i = 0; i < NR_SOURCES && sources[i].type >= 0; i++) {
		int nr = GGML_DIMENSIONS;

		while (nr > 1 && sources[i].ne[nr - 1] == 1)
			nr--;
		fprintf(text, "%s%s", i ? " " : "", api->type_name((int)sources[i].type));
		for (int j = 0; j < nr; j++)
			fprintf(text, "%c%" PRId64, j ? ',' : '[', sources[i].ne[j]);
		fputc(']', text);
	}
}

static uint64_t nr_elements(const struct ggml_tensor *tensor)
{
	return tensor->ne[0] * tensor->ne[1] * tensor->ne[2] * tensor->ne[3];
}

static void name_step(struct cached_node *node, const struct ggml_api *api, enum ggml_role role)
{
	const char *type = api->op_desc(node->step.tensor);
	char name[GGML_NAME_BYTES + 1], shape[256] = {};
	FILE *text = fmemopen(shape, sizeof(shape) - 1, "w");

	if (text) {
		describe_shapes(text, api, node->shapes + 1);
		fclose(text);
	}
	snprintf(name, sizeof(name), "%.*s", GGML_NAME_BYTES, *node->name ? node->name : type);
	node->step.name = node_name(PMUPIPE_NODE_OPERATOR, name, type, shape, "CPU");
	if (role == ROLE_RMS_NORM)
		node->step.fused_name = node_name(PMUPIPE_NODE_OPERATOR, name, "RMS_NORM+MUL",
						  shape, "CPU");
}

static void describe(struct cached_node *node, const struct ggml_api *api,
		     const struct ggml_tensor *tensor)
{
	const struct ggml_tensor *left = tensor->src[0], *right = tensor->src[1];
	enum ggml_role role = ggml_role_of(api, tensor);

	node->step = (struct step) { tensor };
	node->op = tensor->op;
	node->variant = tensor->op_params[0];
	node->shapes[0] = shape_of(tensor);
	node->shapes[1] = shape_of(left);
	node->shapes[2] = shape_of(right);
	memcpy(node->name, tensor->name, sizeof(node->name));
	name_step(node, api, role);

	node->nr_tokens = right && !strcmp(right->name, "inp_tokens") ? right->ne[0] : 0;
	if (left && (role == ROLE_MUL_MAT || role == ROLE_MUL_MAT_ID))
		node->step.flops = 2 * left->ne[0] * nr_elements(tensor);
	/* Which experts are read depends on the data. */
	if (left && right && role == ROLE_MUL_MAT)
		node->step.bytes = api->nbytes(left) + api->nbytes(right) + api->nbytes(tensor);
}

static void clear_cache(void)
{
	struct cached_node *node = cache, *next;

	HASH_CLEAR(hh, cache);
	for (; node; node = next) {
		next = node->hh.next;
		free(node);
	}
}

static const struct cached_node *look_up(const struct ggml_api *api,
					 const struct ggml_tensor *tensor)
{
	struct cached_node *node;

	HASH_FIND_PTR(cache, &tensor, node);
	if (node && is_current(node, tensor))
		return node;
	if (node) {
		describe(node, api, tensor);
		return node;
	}

	if (HASH_COUNT(cache) == MAX_CACHED)
		clear_cache();
	node = calloc(1, sizeof(*node));
	if (!node)
		return NULL;
	describe(node, api, tensor);
	HASH_ADD_PTR(cache, step.tensor, node);
	if (node->hh.tbl)
		return node;
	free(node);
	return NULL;
}

/*
 * Logits for each of several tokens come of several sequences, or of a prompt that is scored.
 * If another backend computes a part, the CPU gets the rest in pieces, the first with the tokens.
 */
static const struct pmupipe_name *graph_name(uint64_t nr_tokens, const struct ggml_tensor *last)
{
	static __thread const struct pmupipe_name *unfinished;
	bool is_end = last && !strncmp(last->name, "result_", strlen("result_"));
	const struct pmupipe_name *name = unfinished ?: unknown_graph;
	static bool has_told;

	if (nr_tokens == 1)
		name = generation;
	else if (nr_tokens)
		name = is_end && (uint64_t)last->ne[1] < nr_tokens ? prompt : batch;
	unfinished = is_end || name == unknown_graph ? NULL : name;
	if (unfinished && !has_told)
		runtime_log(RUNTIME_PROBLEM,
			    "llama.cpp gave a part of a graph to another backend, such as BLAS or a GPU, or to a callback. Only the CPU backend's nodes are counted: BLAS leaves them all to it with -ub 16, and a GPU with -ngl 0.");
	has_told |= !!unfinished;
	return name;
}

/* With the lock. */
static bool add_steps(struct schedule *schedule, const struct ggml_api *api,
		      struct ggml_tensor **tensors, int nr_tensors)
{
	struct step *step = schedule->steps;
	int32_t needed = 0;

	for (int i = 0; i < nr_tensors && !needed; i++)
		needed = tensors[i]->flags & GGML_FLAG_COMPUTE;
	for (int i = 0; i < nr_tensors; i++) {
		const struct ggml_tensor *tensor = tensors[i];
		const struct cached_node *node;

		if (ggml_role_of(api, tensor) == ROLE_VIEW || ~tensor->flags & needed ||
		    !nr_elements(tensor))
			continue;
		node = look_up(api, tensor);
		if (!node)
			return false;
		*step++ = node->step;
		schedule->nr_tokens = schedule->nr_tokens ?: node->nr_tokens;
	}
	step->tensor = NULL;
	schedule->name = graph_name(schedule->nr_tokens,
				    nr_tensors ? tensors[nr_tensors - 1] : NULL);
	return true;
}

bool schedule_make(struct schedule *schedule, const struct ggml_api *api, struct ggml_cgraph *graph)
{
	int nr_tensors = api->graph_n_nodes(graph);
	bool is_made;

	*schedule = (struct schedule) { malloc((nr_tensors + 1) * sizeof(struct step)) };
	if (!schedule->steps)
		return false;
	pthread_mutex_lock(&lock);
	is_made = add_steps(schedule, api, api->graph_nodes(graph), nr_tensors);
	pthread_mutex_unlock(&lock);
	if (!is_made)
		free(schedule->steps);
	return is_made;
}
