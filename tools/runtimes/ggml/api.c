// SPDX-License-Identifier: MIT
#include <string.h>

#include "api.h"

#define GGML_TYPE_F32		0
#define GGML_TYPE_F16		1
#define GGML_FLAG_INPUT		1
#define TRIAL_BYTES		16384

struct ggml_init_params {
	size_t mem_size;
	void *mem_buffer;
	bool no_alloc;
};

struct trial_api {
	void *(*init)(struct ggml_init_params params);
	void (*free)(void *context);
	struct ggml_tensor *(*new_tensor_2d)(void *context, int type, int64_t ne0, int64_t ne1);
	struct ggml_tensor *(*mul_mat)(void *context, struct ggml_tensor *a, struct ggml_tensor *b);
	const char *(*get_name)(const struct ggml_tensor *tensor);
	void (*set_input)(struct ggml_tensor *tensor);
};

/* No field is followed as a pointer, or given to the library, before those around it are right. */
static bool has_known_layout(const struct ggml_api *api, const struct trial_api *trial,
			     void *context)
{
	struct ggml_tensor *a = trial->new_tensor_2d(context, GGML_TYPE_F16, 32, 5);
	struct ggml_tensor *b = trial->new_tensor_2d(context, GGML_TYPE_F32, 32, 7);
	struct ggml_tensor *product = trial->mul_mat(context, a, b);

	trial->set_input(b);
	return trial->get_name(a) == a->name && a->type == GGML_TYPE_F16 &&
	       !memcmp(product->ne, (int64_t[]) { 5, 7, 1, 1 }, sizeof(product->ne)) &&
	       product->src[0] == a && product->src[1] == b && b->flags == GGML_FLAG_INPUT &&
	       product->op > 0 && product->op < GGML_MAX_OPS &&
	       !strcmp(api->op_name(product->op), "MUL_MAT");
}

static void *find(const struct link_map *backend, const char *name, bool *has_all)
{
	void *function = object_symbol(backend, name);

	*has_all &= !!function;
	return function;
}

bool ggml_api_load(struct ggml_api *api, const struct link_map *backend)
{
	bool has_all = true, is_known;
	const struct trial_api trial = {
		find(backend, "ggml_init", &has_all),
		find(backend, "ggml_free", &has_all),
		find(backend, "ggml_new_tensor_2d", &has_all),
		find(backend, "ggml_mul_mat", &has_all),
		find(backend, "ggml_get_name", &has_all),
		find(backend, "ggml_set_input", &has_all),
	};
	void *context;

	*api = (struct ggml_api) {
		find(backend, "ggml_graph_n_nodes", &has_all),
		find(backend, "ggml_graph_nodes", &has_all),
		find(backend, "ggml_op_desc", &has_all),
		find(backend, "ggml_op_name", &has_all),
		find(backend, "ggml_type_name", &has_all),
		find(backend, "ggml_nbytes", &has_all),
	};
	if (!has_all)
		return false;
	context = trial.init((struct ggml_init_params) { TRIAL_BYTES, NULL, true });
	if (!context)
		return false;
	is_known = has_known_layout(api, &trial, context);
	trial.free(context);
	return is_known;
}

static enum ggml_role role_by_name(const char *op)
{
	static const struct {
		const char *op;
		enum ggml_role role;
	} known[] = {
		{ "NONE", ROLE_VIEW }, { "RESHAPE", ROLE_VIEW }, { "VIEW", ROLE_VIEW },
		{ "PERMUTE", ROLE_VIEW }, { "TRANSPOSE", ROLE_VIEW }, { "MUL_MAT", ROLE_MUL_MAT },
		{ "MUL_MAT_ID", ROLE_MUL_MAT_ID }, { "RMS_NORM", ROLE_RMS_NORM }, {},
	};

	for (size_t i = 0; known[i].op; i++)
		if (!strcmp(op, known[i].op))
			return known[i].role;
	return ROLE_OTHER;
}

enum ggml_role ggml_role_of(const struct ggml_api *api, const struct ggml_tensor *tensor)
{
	/* One more than the role, once it is known. */
	static uint8_t roles[GGML_MAX_OPS];
	uint8_t *known = &roles[tensor->op % GGML_MAX_OPS];
	uint8_t role = __atomic_load_n(known, __ATOMIC_RELAXED);

	if (!role) {
		role = role_by_name(api->op_name(tensor->op)) + 1;
		__atomic_store_n(known, role, __ATOMIC_RELAXED);
	}
	return role - 1;
}
