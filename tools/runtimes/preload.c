// SPDX-License-Identifier: MIT
/*
 * All that "record --operators" puts into every program. It needs nothing but the C library,
 * and loads an adapter only when its runtime is first used.
 */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "adapters.h"
#include "log.h"

#define GGML_STATUS_FAILED	(-1)

#pragma GCC visibility push(default)
ggml_compute_fn ggml_graph_compute;
const struct OrtApiBase *OrtGetApiBase(void);
#pragma GCC visibility pop

void pmupipe_runtime_problem(const char *text)
{
	runtime_log(RUNTIME_PROBLEM, "%s", text);
}

/* The adapters lie beside this file. */
static void *load_adapter(const char *adapter, const char *entry)
{
	char path[PATH_MAX];
	void *handle;
	Dl_info self;

	if (!dladdr(load_adapter, &self))
		return NULL;
	snprintf(path, sizeof(path), "%.*s%s", (int)(basename(self.dli_fname) - self.dli_fname),
		 self.dli_fname, adapter);
	handle = dlopen(path, RTLD_NOW);
	if (!handle)
		runtime_log(RUNTIME_PROBLEM, "An adapter does not load (%s): install pmupipe again.",
			    dlerror());
	return handle ? dlsym(handle, entry) : NULL;
}

/* An object that has it stays loaded, since its address is kept. */
static void *find_in(const char *object, const char *name)
{
	void *handle = dlopen(object, RTLD_LAZY | RTLD_NOLOAD);
	void *found = handle ? dlsym(handle, name) : NULL;

	if (found == (void *)ggml_graph_compute || found == (void *)OrtGetApiBase)
		found = NULL;
	if (handle && !found)
		dlclose(handle);
	return found;
}

/* What @caller would have got without us. RTLD_NEXT misses what dlopen() has brought. */
static void *find_real(const char *name, const void *caller)
{
	void *found = dlsym(RTLD_NEXT, name);
	Dl_info info;

	if (!found && dladdr(caller, &info))
		found = find_in(info.dli_fname, name);
	/* After a tail call, the caller is not who it seems. */
	for (struct link_map *map = _r_debug.r_map; !found && map; map = map->l_next)
		found = find_in(map->l_name, name);
	return found;
}

static typeof(pmupipe_ggml_compute) *ggml_adapter;

static void load_ggml(void)
{
	ggml_adapter = load_adapter("ggml.so", "pmupipe_ggml_compute");
}

int ggml_graph_compute(struct ggml_cgraph *graph, struct ggml_cplan *plan)
{
	static __thread typeof(ggml_graph_compute) *real;
	static __thread void *caller;
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (caller != __builtin_return_address(0)) {
		caller = __builtin_return_address(0);
		real = find_real(__func__, caller);
		pthread_once(&once, load_ggml);
	}
	if (!real)
		return GGML_STATUS_FAILED;
	return ggml_adapter ? ggml_adapter(real, graph, plan) : real(graph, plan);
}

const struct OrtApiBase *OrtGetApiBase(void)
{
	static __thread typeof(OrtGetApiBase()) base;
	static __thread void *caller;
	typeof(pmupipe_onnxruntime_attach) *attach;
	typeof(OrtGetApiBase) *real;

	if (caller == __builtin_return_address(0))
		return base;
	caller = __builtin_return_address(0);
	real = find_real(__func__, caller);
	base = real ? real() : NULL;
	attach = base ? load_adapter("onnxruntime.so", "pmupipe_onnxruntime_attach") : NULL;
	if (attach)
		attach(base);
	return base;
}

/* For a program that links PyTorch. In Python, sitecustomize.py sees it come. */
__attribute__((constructor)) static void look_for_torch(void)
{
	typeof(pmupipe_torch_attach) *attach = NULL;

	for (struct link_map *map = _r_debug.r_map; !attach && map; map = map->l_next)
		if (strstr(map->l_name, "libtorch_cpu.so"))
			attach = load_adapter("torch.so", "pmupipe_torch_attach");
	if (attach)
		attach();
}
