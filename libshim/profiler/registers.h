/* SPDX-License-Identifier: MIT */
/* What the edge of a span does in assembly. Only arm64 has counters for it. */
#ifndef PMUPIPE_PROFILER_REGISTERS_H
#define PMUPIPE_PROFILER_REGISTERS_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>

#ifdef __aarch64__
#define PMUPIPE_READ_CASE(n) \
	case (n) + 1: __asm__ volatile("mrs %0, pmevcntr" #n "_el0" : "=r"(*value)); return true;
#define PMUPIPE_READ_CASES(tens) \
	PMUPIPE_READ_CASE(tens##0) PMUPIPE_READ_CASE(tens##1) PMUPIPE_READ_CASE(tens##2) \
	PMUPIPE_READ_CASE(tens##3) PMUPIPE_READ_CASE(tens##4) PMUPIPE_READ_CASE(tens##5) \
	PMUPIPE_READ_CASE(tens##6) PMUPIPE_READ_CASE(tens##7) PMUPIPE_READ_CASE(tens##8) \
	PMUPIPE_READ_CASE(tens##9)

/* @index is the page's: 0 while the event has no counter. */
__attribute__((always_inline))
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

/* Leaves errno alone. */
static inline void pmupipe_quiet_ioctl(int fd, unsigned long number, void *argument)
{
	register long x0 __asm__("x0") = fd;
	register unsigned long x1 __asm__("x1") = number;
	register void *x2 __asm__("x2") = argument;
	register long x8 __asm__("x8") = SYS_ioctl;

	__asm__ volatile("svc #0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x8) : "memory");
}
#else
static inline bool pmupipe_read_register(uint32_t index, uint64_t *value)
{
	return false;
}

static inline void pmupipe_quiet_ioctl(int fd, unsigned long number, void *argument)
{
}
#endif

/*
 * For a page that offers a counter of 32 bits. The kernel changes it only on
 * this thread's CPU, so keeping the compiler in order is enough.
 */
__attribute__((always_inline))
static inline bool pmupipe_read_page(const volatile struct perf_event_mmap_page *page,
				     uint64_t *count)
{
	uint32_t sequence;
	uint64_t value;

	do {
		sequence = page->lock;
		if (!pmupipe_read_register(page->index, &value))
			return false;
		value = page->offset + (int32_t)value;
	} while (page->lock != sequence);
	*count = value;
	return true;
}

#endif
