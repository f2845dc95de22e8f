/* SPDX-License-Identifier: MIT */
/* What the adapter assumes of ggml, which ggml_api_load() tries on the library itself. */
#ifndef RUNTIMES_GGML_API_H
#define RUNTIMES_GGML_API_H

#include <stddef.h>
#include <stdint.h>

#include "adapters.h"
#include "hook.h"

#define GGML_DIMENSIONS		4
#define GGML_NAME_BYTES		64
/* Since it came, nodes without it are not computed. */
#define GGML_FLAG_COMPUTE	16
#define GGML_MAX_OPS		256

struct ggml_tensor {
	int type;
	void *buffer;
	int64_t ne[GGML_DIMENSIONS];
	size_t nb[GGML_DIMENSIONS];
	int op;
	int32_t op_params[16];
	int32_t flags;
	struct ggml_tensor *src[10];
	struct ggml_tensor *view_src;
	size_t view_offs;
	void *data;
	char name[GGML_NAME_BYTES];
};

/* As it has begun since 2023. */
struct ggml_cplan {
	size_t work_size;
	uint8_t *work_data;
	int n_threads;
};

/* The numbers of the operators change from release to release. Their names do not. */
enum ggml_role { ROLE_OTHER, ROLE_VIEW, ROLE_MUL_MAT, ROLE_MUL_MAT_ID, ROLE_RMS_NORM };

struct ggml_api {
	int (*graph_n_nodes)(struct ggml_cgraph *graph);
	struct ggml_tensor **(*graph_nodes)(struct ggml_cgraph *graph);
	const char *(*op_desc)(const struct ggml_tensor *tensor);
	const char *(*op_name)(int op);
	const char *(*type_name)(int type);
	size_t (*nbytes)(const struct ggml_tensor *tensor);
};

/* False if a function is missing, or if its tensors are not as above. */
bool ggml_api_load(struct ggml_api *api, const struct link_map *backend);
enum ggml_role ggml_role_of(const struct ggml_api *api, const struct ggml_tensor *tensor);

#endif
