// SPDX-License-Identifier: GPL-2.0-only
/* Preloaded, it makes the real ggml seem to keep a new tensor's name elsewhere. */
#include <dlfcn.h>

const char *ggml_get_name(const void *tensor);

const char *ggml_get_name(const void *tensor)
{
	typeof(ggml_get_name) *real = dlsym(RTLD_NEXT, __func__);

	return *real(tensor) ? real(tensor) : "";
}
