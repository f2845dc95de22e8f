/* SPDX-License-Identifier: MIT */
#ifndef RECORD_SYMBOLS_SYMBOL_H
#define RECORD_SYMBOLS_SYMBOL_H

#include <stdint.h>

#include "util/memory.h"

/* A function. Its start is an offset in its file, or else an address. */
struct symbol {
	uint64_t start;
	uint64_t size;
	char *name;		/* NULL if it has none */
	uint32_t flags;		/* PMUPIPE_FUNCTION_* */
};

/* Of @nr that are sorted by their start, the last that starts at or before @offset; or NULL. */
static inline struct symbol *symbol_before(struct symbol *symbols, size_t nr, uint64_t offset)
{
	size_t low = 0;

	while (low < nr) {
		size_t middle = low + (nr - low) / 2;

		if (symbols[middle].start <= offset)
			low = middle + 1;
		else
			nr = middle;
	}
	return low ? &symbols[low - 1] : NULL;
}

/* The same, if it reaches that far. */
static inline struct symbol *symbol_at(struct symbol *symbols, size_t nr, uint64_t offset)
{
	struct symbol *symbol = symbol_before(symbols, nr, offset);

	return symbol && offset - symbol->start < symbol->size ? symbol : NULL;
}

#endif
