/* SPDX-License-Identifier: MIT */
/* The functions of an ELF file, from its symbols or those of its debug file. */
#ifndef RECORD_SYMBOLS_ELF_FILE_H
#define RECORD_SYMBOLS_ELF_FILE_H

#include <sys/types.h>

#include "symbol.h"

/* @path is that within the root of @pid, where debug files are sought too. NULL on failure. */
struct elf_file *elf_file_open(int fd, const char *path, pid_t pid);
/* The name is the caller's to free. */
struct symbol elf_file_find(struct elf_file *file, uint64_t offset);
void elf_file_close(struct elf_file *file);

#endif
