/* SPDX-License-Identifier: MIT */
#ifndef BENCH_SPIN_H
#define BENCH_SPIN_H

/* Executes @instructions, a multiple of 100: an emulator is slow at branches. */
static inline void spin(unsigned long instructions)
{
	unsigned long turns = instructions / 100;

	if (turns)
		asm volatile("1: .rept 98; nop; .endr; subs %0, %0, #1; b.ne 1b"
			     : "+r" (turns) : : "cc");
}

#endif
