// SPDX-License-Identifier: MIT
/* Preloaded, it gives llama.cpp an evaluation callback with a span for each node. */
#include <dlfcn.h>
#include <pmupipe.h>
#include <stdbool.h>

typedef bool callback_fn(void *tensor, bool is_question, void *context);

static const char *(*op_desc)(const void *tensor);

static bool on_node(void *tensor, bool is_question, void *context)
{
	static uint64_t span;

	if (is_question)
		span = pmupipe_span_begin(op_desc(tensor));
	else
		pmupipe_span_end(span);
	return true;
}

void ggml_backend_sched_set_eval_callback(void *scheduler, callback_fn *callback, void *context)
{
	typeof(ggml_backend_sched_set_eval_callback) *real = dlsym(RTLD_NEXT, __func__);

	op_desc = dlsym(RTLD_DEFAULT, "ggml_op_desc");
	real(scheduler, on_node, NULL);
}
