/* SPDX-License-Identifier: MIT */
/* The entry points of the adapters, each of which is a shared object of its own. */
#ifndef RUNTIMES_ADAPTERS_H
#define RUNTIMES_ADAPTERS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct ggml_cgraph;
struct ggml_cplan;
typedef int ggml_compute_fn(struct ggml_cgraph *graph, struct ggml_cplan *plan);

int pmupipe_ggml_compute(ggml_compute_fn *real, struct ggml_cgraph *graph, struct ggml_cplan *plan);

struct OrtApiBase;
void pmupipe_onnxruntime_attach(const struct OrtApiBase *base);

/* The profile of one session. Python's module calls these itself. */
struct ort_profile;
/* Before the session. @is_ours is false if the program has asked for a profile. May be NULL. */
struct ort_profile *pmupipe_ort_profile_new(int is_ours);
/* What to give to the runtime as the prefix of its file, if that is ours. */
const char *pmupipe_ort_profile_prefix(const struct ort_profile *profile);
/* Once the runtime has opened the file. */
void pmupipe_ort_profile_start(struct ort_profile *profile);
/* Once it has written it, to @path. That is NULL if there was no session. Frees @profile. */
void pmupipe_ort_profile_finish(struct ort_profile *profile, const char *path, uint64_t origin_ns);

void pmupipe_torch_attach(void);

/* Not an adapter's: it lets Python say why it cannot load one. */
void pmupipe_runtime_problem(const char *text);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
