/* SPDX-License-Identifier: MIT */
/* What the edge of a span does in assembly. Only arm64 has counters for it. */
#ifndef PMUPIPE_PROFILER_REGISTERS_H
#define PMUPIPE_PROFILER_REGISTERS_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __aarch64__
#define PMUPIPE_HAS_COUNTERS	true
#define PMUPIPE_NR_REGISTERS	32

/* @index is the page's: 0 while the event has no counter. The cycle counter is the last. */
__attribute__((always_inline))
static inline bool pmupipe_read_register(uint32_t index, uint64_t *value)
{
	if (index - 1 >= PMUPIPE_NR_REGISTERS)
		return false;
	/* A table of 16-byte entries. "hint #36" is BTI's landing pad, or a no-op. */
	__asm__ volatile("adr %0, 1f\n"
			 "add %0, %0, %w1, uxtw #4\n"
			 "br %0\n"
			 "1: .irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"
			 "hint #36; mrs %0, pmevcntr\\n\\()_el0; b 2f; nop\n"
			 ".endr\n"
			 "hint #36; mrs %0, pmccntr_el0\n"
			 "2:" : "=&r"(*value) : "r"(index - 1));
	return true;
}

/* Or the counters might be read before the last instructions of a span have been counted. */
static inline void pmupipe_await_retirement(void)
{
	__asm__ volatile("isb" : : : "memory");
}

static inline uint64_t pmupipe_timer_cycles(void)
{
	uint64_t cycles;

	__asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(cycles));
	return cycles;
}

static inline uint64_t pmupipe_timer_frequency(void)
{
	uint64_t hertz;

	__asm__("mrs %0, cntfrq_el0" : "=r"(hertz));
	return hertz;
}

/* Leaves errno alone, and is no cancellation point. */
static inline void pmupipe_quiet_call(long number, int fd, unsigned long first,
				      unsigned long second)
{
	register long x0 __asm__("x0") = fd;
	register unsigned long x1 __asm__("x1") = first;
	register unsigned long x2 __asm__("x2") = second;
	register long x8 __asm__("x8") = number;

	__asm__ volatile("svc #0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x8) : "memory");
}
#else
/* So the code that counts is compiled here, and is not linked. */
#define PMUPIPE_HAS_COUNTERS	false

static inline bool pmupipe_read_register(uint32_t index, uint64_t *value)
{
	return false;
}

static inline void pmupipe_await_retirement(void)
{
}

static inline uint64_t pmupipe_timer_cycles(void)
{
	return 0;
}

static inline uint64_t pmupipe_timer_frequency(void)
{
	return 0;
}

static inline void pmupipe_quiet_call(long number, int fd, unsigned long first,
				      unsigned long second)
{
	syscall(number, fd, first, second);
}
#endif

static inline void pmupipe_quiet_ioctl(int fd, unsigned long number, void *argument)
{
	pmupipe_quiet_call(SYS_ioctl, fd, number, (uintptr_t)argument);
}

static inline void pmupipe_quiet_read(int fd, void *to, size_t bytes)
{
	pmupipe_quiet_call(SYS_read, fd, (uintptr_t)to, bytes);
}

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
