/* SPDX-License-Identifier: MIT */
/* Reads a thread's own perf event without a system call. */
#ifndef PMUPIPE_PROFILER_REGISTERS_H
#define PMUPIPE_PROFILER_REGISTERS_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __aarch64__
#define PMUPIPE_READ_CASE(n) \
	case (n) + 1: __asm__ volatile("mrs %0, pmevcntr" #n "_el0" : "=r"(*value)); return true;
#define PMUPIPE_READ_CASES(tens) \
	PMUPIPE_READ_CASE(tens##0) PMUPIPE_READ_CASE(tens##1) PMUPIPE_READ_CASE(tens##2) \
	PMUPIPE_READ_CASE(tens##3) PMUPIPE_READ_CASE(tens##4) PMUPIPE_READ_CASE(tens##5) \
	PMUPIPE_READ_CASE(tens##6) PMUPIPE_READ_CASE(tens##7) PMUPIPE_READ_CASE(tens##8) \
	PMUPIPE_READ_CASE(tens##9)

/* @index is the page's: 0 while the event has no counter. */
static inline bool pmupipe_read_register(uint32_t index, uint64_t *value)
{
	switch (index) {
	PMUPIPE_READ_CASES()
	PMUPIPE_READ_CASES(1)
	PMUPIPE_READ_CASES(2)
	PMUPIPE_READ_CASE(30)
	case 32:
		__asm__ volatile("mrs %0, pmccntr_el0" : "=r"(*value));
		return true;
	default:
		return false;
	}
}
#else
static inline bool pmupipe_read_register(uint32_t index, uint64_t *value)
{
	return false;
}
#endif

/* The kernel changes the page only on this thread's CPU, so a compiler barrier is enough. */
static inline bool pmupipe_read_page(const volatile struct perf_event_mmap_page *page,
				     uint64_t *count)
{
	uint32_t sequence;
	uint64_t value;

	do {
		unsigned int spare_bits;

		sequence = page->lock;
		if (!page->cap_user_rdpmc || !pmupipe_read_register(page->index, &value))
			return false;
		spare_bits = -page->pmc_width & 63;
		*count = page->offset + ((int64_t)(value << spare_bits) >> spare_bits);
	} while (page->lock != sequence);
	return true;
}

#endif
