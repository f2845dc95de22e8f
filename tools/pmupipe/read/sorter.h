/* SPDX-License-Identifier: MIT */
/* Sorts any number of records of one size in bounded memory, by way of a temporary file. */
#ifndef READ_SORTER_H
#define READ_SORTER_H

#include "util/buffer.h"
#include "util/heap.h"

/* Starts as all zero but for the first two. Each record begins with its &struct heap_key. */
struct sorter {
	size_t record_bytes;
	bool stays_in_memory;
	uint64_t earliest_ns;	/* of all that have been added, or 0 */
	struct buffer unsorted;
	struct batch *batches;
	size_t nr_batches;
	int fd;
	uint64_t file_bytes;	/* while that is 0, there is no file */
	struct heap heap;	/* of the batches that are being read */
};

/* Returns a zeroed record with that key, to be filled in before the next call. */
void *sorter_add(struct sorter *sorter, struct heap_key key);
/* After the last has been added: begins to read them, once more if need be. */
void sorter_rewind(struct sorter *sorter);
/* The earliest record that is left, whose key is in the heap, until sorter_pop(). */
const void *sorter_peek(struct sorter *sorter);
void sorter_pop(struct sorter *sorter);
/* Leaves it empty. */
void sorter_clear(struct sorter *sorter);

#endif
