/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KNOWN_LOOP_H
#define KNOWN_LOOP_H

#ifdef __aarch64__
#define KNOWN_LOOP_END	"subs %0, %0, #1; b.ne 1b"
#else
#define KNOWN_LOOP_END	"dec %0; jnz 1b"
#endif

/* Executes @instructions, a multiple of 100. An emulator is slow at branches. */
static inline __attribute__((always_inline)) void known_loop(unsigned long instructions)
{
	unsigned long turns = instructions / 100;

	if (turns)
		asm volatile("1: .rept 98; nop; .endr; " KNOWN_LOOP_END : "+r" (turns) : : "cc");
}

/* A function that calls nothing, and has a name of its own in a profile. */
#define LEAF(linkage, name)						\
	linkage __attribute__((noipa)) void name(long instructions)	\
	{								\
		known_loop(instructions);				\
	}

#endif
