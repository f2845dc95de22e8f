/* SPDX-License-Identifier: MIT */
/* Follows a /tmp/perf-PID.map as it grows. Its lines have no times of their own. */
#ifndef RECORD_SYMBOLS_JIT_MAP_H
#define RECORD_SYMBOLS_JIT_MAP_H

#include <stdbool.h>

#include "symbol.h"

struct jit_map;

/* It reads @fd, and does not close it. */
struct jit_map *jit_map_new(int fd);
void jit_map_free(struct jit_map *map);
/*
 * Reads what is new, or only some of it unless @is_whole. Returns whether that replaces
 * code which has been sampled. It then does so from @time_ns on, which is raw and not 0.
 */
bool jit_map_update(struct jit_map *map, uint64_t time_ns, bool is_whole);
/* The function that was at @address from @since_ns on, or NULL. It then counts as sampled. */
const struct symbol *jit_map_find(struct jit_map *map, uint64_t address, uint64_t since_ns);
/* Forgets the code that had been replaced by @time_ns. */
void jit_map_prune(struct jit_map *map, uint64_t time_ns);

#endif
