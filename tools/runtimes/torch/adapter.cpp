// SPDX-License-Identifier: MIT
/*
 * PyTorch's operators, through the callbacks that its own profiler uses. The few types that
 * those take are declared here, so that this builds without PyTorch.
 */
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <new>
#include <string>
#include <vector>

#include "adapters.h"
#include "hook.h"
#include "log.h"
#include "node_names.h"
#include "openmp.h"

namespace {

/* The releases whose headers have the layout below. */
const unsigned int first_minor = 1, last_minor = 14;

struct RecordFunction;

struct ObserverContext {
	virtual ~ObserverContext() = default;
};

struct RecordFunctionCallback {
	std::unique_ptr<ObserverContext> (*start)(const RecordFunction &);
	void (*end)(const RecordFunction &, ObserverContext *);
	double sampling_probability;
	bool scopes[10];	/* the first is that of operators */
	bool needs_inputs;
	bool needs_outputs;
	bool needs_ids;
};

using Shapes = std::vector<std::vector<int64_t>>;

struct Run : ObserverContext {
	uint64_t span = 0;
};

struct {
	std::string (*show_config)();
	uint64_t (*add_global_callback)(RecordFunctionCallback);
	const char *(*name)(const RecordFunction *);
	Shapes (*input_sizes)(const RecordFunction &, bool flattens_lists);
	openmp_parallel_fn *parallel;
} torch;

const pmupipe_name *flops;

/* Like "[1,3,8,8] [4,3,3,3]": those of its tensors. */
std::string describe(const Shapes &shapes)
{
	std::string text;

	for (const auto &shape : shapes) {
		for (size_t i = 0; i < shape.size(); i++)
			text.append(i ? "," : text.empty() ? "[" : " [")
				.append(std::to_string(shape[i]));
		text.append(shape.empty() ? "" : "]");
	}
	return text;
}

/* Of a product of matrices. A convolution's also depend on arguments that are no tensors. */
uint64_t flops_of(const char *name, const Shapes &shapes)
{
	bool adds = !strcmp(name, "aten::addmm") || !strcmp(name, "aten::baddbmm");
	uint64_t result = 2;

	if ((!adds && strcmp(name, "aten::mm") != 0 && strcmp(name, "aten::bmm") != 0) ||
	    shapes.size() < adds + 2U || shapes[adds + 1].empty())
		return 0;
	for (int64_t size : shapes[adds])
		result *= size;
	return result * shapes[adds + 1].back();
}

std::unique_ptr<ObserverContext> on_start(const RecordFunction &function)
try {
	const char *name = torch.name(&function);
	const Shapes shapes = torch.input_sizes(function, false);
	const pmupipe_name *node = node_name(PMUPIPE_NODE_OPERATOR, name, name,
					     describe(shapes).c_str(), nullptr);
	uint64_t amount = flops_of(name, shapes);
	auto run = std::make_unique<Run>();

	run->span = pmupipe_span_begin_interned(node);
	if (run->span && amount)
		pmupipe_span_add(flops, amount);
	return run;
} catch (const std::bad_alloc &) {
	return nullptr;
}

void on_end(const RecordFunction &, ObserverContext *context)
{
	if (context)
		pmupipe_span_end(static_cast<Run *>(context)->span);
}

void on_parallel(void (*body)(void *), void *data, unsigned int nr_threads, unsigned int flags)
{
	const openmp_region region = { body, data, nr_threads, flags, false };

	openmp_run(torch.parallel, &region);
}

template <typename Function>
bool find(Function *&function, const link_map *library, const char *name)
{
	function = reinterpret_cast<Function *>(object_symbol(library, name));
	return function;
}

bool is_known(const link_map *library)
{
	unsigned long major, minor;
	char *end;

	if (!find(torch.show_config, library, "_ZN2at11show_configB5cxx11Ev") ||
	    !find(torch.add_global_callback, library,
		  "_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE") ||
	    !find(torch.name, library, "_ZNK2at14RecordFunction4nameEv") ||
	    !find(torch.input_sizes, library,
		  "_ZN5torch8profiler4impl10inputSizesERKN2at14RecordFunctionEb"))
		return false;

	const std::string config = torch.show_config();
	const char *version = strstr(config.c_str(), "TORCH_VERSION=");

	if (!version)
		return false;
	major = strtoul(strchr(version, '=') + 1, &end, 10);
	minor = *end ? strtoul(end + 1, nullptr, 10) : 0;
	return major == 2 && minor >= first_minor && minor <= last_minor;
}

/* Also the libraries that compute for it, such as oneDNN, if they share its OpenMP. */
void follow_workers(const link_map *library)
{
	void *target = hook_target(library, "GOMP_parallel");

	torch.parallel = reinterpret_cast<openmp_parallel_fn *>(target);
	if (!target)
		runtime_log(RUNTIME_PROBLEM,
			    "This PyTorch's threads are not those of GCC's OpenMP, so operators lack their workers' counts: run it with one thread.");
	for (const link_map *object = _r_debug.r_map; target && object; object = object->l_next)
		if (hook_target(object, "GOMP_parallel") == target)
			hook_install(object, "GOMP_parallel", reinterpret_cast<void *>(on_parallel));
}

void attach()
{
	const link_map *library = _r_debug.r_map;

	while (library && !strstr(library->l_name, "libtorch_cpu.so"))
		library = library->l_next;
	if (!library || !is_known(library)) {
		runtime_log(RUNTIME_PROBLEM,
			    "pmupipe does not know this PyTorch, so its operators are not counted: use a shared build of 2.%u to 2.%u with the C++11 ABI, or update pmupipe.",
			    first_minor, last_minor);
		return;
	}
	flops = pmupipe_intern("flops");
	follow_workers(library);
	torch.add_global_callback({ on_start, on_end, 1, { true }, true, false, false });
	runtime_log(RUNTIME_FOUND, "PyTorch");
}

}

void pmupipe_torch_attach(void)
{
	static std::once_flag once;

	std::call_once(once, attach);
}
