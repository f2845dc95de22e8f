/* SPDX-License-Identifier: MIT */
/* Redirects the calls that one loaded object makes through its global offset table. */
#ifndef RUNTIMES_HOOK_H
#define RUNTIMES_HOOK_H

#include <link.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The object that holds @address, or NULL. */
struct link_map *object_at(const void *address);
/* As @object would look it up. */
void *object_symbol(const struct link_map *object, const char *name);
/* Where its calls of @name go. NULL if it makes none through its table. */
void *hook_target(const struct link_map *object, const char *name);
/* The name of such a call that ends with @suffix and is not @known, or NULL. */
const char *hook_find_other(const struct link_map *object, const char *suffix, const char *known);
/* False if the table cannot be written. */
bool hook_install(const struct link_map *object, const char *name, void *replacement);
/* The same for any pointer among an object's relocated data. */
bool hook_pointer(void *const *slot, void *replacement);

#ifdef __cplusplus
}
#endif

#endif
