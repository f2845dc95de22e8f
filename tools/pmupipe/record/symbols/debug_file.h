/* SPDX-License-Identifier: MIT */
#ifndef RECORD_SYMBOLS_DEBUG_FILE_H
#define RECORD_SYMBOLS_DEBUG_FILE_H

#include <libelf.h>

/* Opens the debug file with the build id of @elf, which is at @path for @pid. -1 if none. */
int debug_file_open(struct Elf *elf, const char *path, pid_t pid);

#endif
