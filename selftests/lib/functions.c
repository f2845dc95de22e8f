// SPDX-License-Identifier: GPL-2.0-only
/* functions SCENE [ARGUMENT...]: spends known numbers of instructions in known functions. */
#include <dlfcn.h>
#include <err.h>
#include <pmupipe.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "known_loop.h"

LEAF(static, heavy)
LEAF(static, medium)
LEAF(static, light)
static void in_cxx(long instructions) asm("_ZN5shape4Cube6volumeEv");
static void in_rust(long instructions) asm("_RNvNtCs1234_4core3fmt5write");
LEAF(static, in_cxx)
LEAF(static, in_rust)

/* The barrier keeps the call from being a jump. */
#define CALLER(name, callee, ...)						\
	static __attribute__((noipa, __VA_ARGS__)) void name(long instructions)	\
	{									\
		callee(instructions);						\
		asm volatile("");						\
	}

CALLER(calls_heavy, heavy, used)
CALLER(calls_medium, medium, used)
CALLER(calls_light, light, used)
CALLER(keeps_no_frame, heavy, optimize("omit-frame-pointer"))
#ifdef __aarch64__
CALLER(signs, calls_heavy, target("branch-protection=pac-ret"))
CALLER(signs_too, signs, target("branch-protection=pac-ret"))
#else
CALLER(signs_too, calls_heavy, used)
#endif

static char **arguments;

/* In turns that keep no step with the ticks. */
static void three(void)
{
	long unit = strtol(arguments[0], NULL, 10) / 100;

	for (int turn = 0; turn < 100; turn++) {
		long share = unit + (turn % 2 ? 1 : -1) * (turn / 2 * 7919 % 300) * 100;

		calls_heavy(6 * share);
		calls_medium(3 * share);
		calls_light(share);
	}
}

/* Each millisecond of the clock, as a control loop would. */
static void keep_step(int turns)
{
	struct timespec due = pmupipe_timespec(pmupipe_clock_ns(CLOCK_MONOTONIC) / NS_PER_MS *
					       NS_PER_MS);

	prctl(PR_SET_TIMERSLACK, 1);
	for (int turn = 0; turn < turns; turn++) {
		due = pmupipe_timespec(due.tv_sec * NS_PER_S + due.tv_nsec + NS_PER_MS);
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
		light(200000);
		heavy(600000);
	}
}

static void in_step(void)
{
	keep_step(200);
}

/* As if it had loaded its data first, which is mostly the kernel's work. */
static void late_in_step(void)
{
	uint64_t until_ns = pmupipe_clock_ns(CLOCK_MONOTONIC) + 100 * NS_PER_MS;
	size_t bytes = 4 << 20;

	while (pmupipe_clock_ns(CLOCK_MONOTONIC) < until_ns)
		munmap(mmap(NULL, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE,
			    -1, 0), bytes);
	keep_step(3000);
}

static void mangled(void)
{
	in_cxx(20000000);
	in_rust(20000000);
}

static void brief(void)
{
	heavy(20000000);
}

static void undumpable(void)
{
	prctl(PR_SET_DUMPABLE, 0);
	heavy(50000000);
}

static void deleted(void)
{
	if (unlink(arguments[0]))
		err(EXIT_FAILURE, "%s", arguments[0]);
	heavy(200000000);
}

static void frames(void)
{
	keeps_no_frame(30000000);
}

static void signed_frames(void)
{
	signs_too(30000000);
	asm volatile("");
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static __attribute__((noipa)) void descend(int levels)
{
	if (levels)
		descend(levels - 1);
	else
		heavy(20000000);
	asm volatile("");
}

static void deep(void)
{
	descend(500);
}

/* Each takes the place of the one before. */
static void plugins(void)
{
	for (char **path = arguments; *path; path++) {
		void *plugin = dlopen(*path, RTLD_NOW);
		void (*work)(long instructions) = plugin ? dlsym(plugin, "plugin_work") : NULL;

		if (!work)
			errx(EXIT_FAILURE, "%s", dlerror());
		work(20000000);
		dlclose(plugin);
	}
}

static void *compile(void)
{
	void *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(code, (const void *)heavy, 1024);
	__builtin___clear_cache(code, (char *)code + 1024);
	return code;
}

/* After @nr_others lines for code that never runs. */
static void name_code(const void *code, const char *name, const char *mode, int nr_others)
{
	char path[32];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, mode);
	if (!map)
		err(EXIT_FAILURE, "%s", path);
	for (int i = 1; i <= nr_others; i++)
		fprintf(map, "%x 10 %-100d\n", 16 * i, i);
	fprintf(map, "%lx 400 %s", (unsigned long)code, name);
	fclose(map);
}

static void jit(void)
{
	void *code = compile();

	if (arguments[0])
		name_code(code, arguments[0], "we", 0);
	((void (*)(long))code)(50000000);
	if (arguments[0] && arguments[1])
		sleep(strtoul(arguments[1], NULL, 10));
}

/* Each pause lets the recorder see the samples. The argument is the mode for the second name. */
static void jit_again(void)
{
	void *code = compile();

	name_code(code, "first\n", "we", 0);
	((void (*)(long))code)(50000000);
	usleep(1200000);
	name_code(code, "second\r\n", arguments[0], 0);
	((void (*)(long))code)(100000000);
}

/* Its map comes long after the recorder has written the first names. */
static void jit_late(void)
{
	void *code = compile();

	((void (*)(long))code)(50000000);
	sleep(12);
	name_code(code, "late\n", "we", 11000);
}

static void clock_reads(void)
{
	for (int i = 0; i < 500000; i++)
		pmupipe_clock_ns(CLOCK_MONOTONIC);
}

/* 60 ms on a CPU, 100 ms asleep, and 1,000 faults. An argument is its nice value. */
static void states(void)
{
	char *pages = mmap(NULL, 1000L * getpagesize(), PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (arguments[0])
		setpriority(PRIO_PROCESS, 0, (int)strtol(arguments[0], NULL, 10));
	madvise(pages, 1000L * getpagesize(), MADV_NOHUGEPAGE);
	for (long i = 0; i < 1000; i++)
		pages[i * getpagesize()] = 1;
	for (int i = 0; i < 10; i++) {
		heavy(6000000);
		usleep(10000);
	}
}

static void read_random(void)
{
	static char buffer[1 << 20];
	FILE *random = fopen("/dev/urandom", "re");

	if (!random || !fread(buffer, sizeof(buffer), 1, random))
		err(EXIT_FAILURE, "/dev/urandom");
	fclose(random);
}

/* One run of each span is unlike the rest. */
static void outliers(void)
{
	for (int run = 0; run < 40; run++) {
		{
			PMUPIPE_SPAN("works");
			light(1000000);
			if (run == 10)
				heavy(9000000);
		}
		{
			PMUPIPE_SPAN("sleeps");
			medium(1000000);
			if (run == 20)
				usleep(20000);
		}
		{
			PMUPIPE_SPAN("slows");
			medium(1000000);
			if (run == 30)
				read_random();
		}
	}
}

static void spin_with_frame_pointer(unsigned long address)
{
#ifdef __aarch64__
	unsigned long turns = 20000;

	asm volatile("mov x9, x29; mov x29, %1; mov x30, %1; 1: subs %0, %0, #1; b.ne 1b; mov x29, x9"
		     : "+r" (turns) : "r" (address) : "x9", "x30", "cc", "memory");
#endif
}

/* Frames that loop, run on for ever, end at a hole, or lie in the kernel. */
static void garbage(void)
{
	long page = getpagesize(), nr = page / (long)sizeof(long);
	unsigned long *words = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	unsigned int seed = 1;

	mprotect(words + nr, page, PROT_NONE);
	for (int round = 0; round < 3000; round++) {
		unsigned long any = (unsigned long)rand_r(&seed) << 33 ^ rand_r(&seed) * 8UL;
		const unsigned long starts[] = {
			(unsigned long)words, (unsigned long)(words + nr - 1), any, any >> 17, 0, 8,
			(unsigned long)(words + 2 * nr), (unsigned long)words + 1, -4096UL, -8UL,
			0xffff800080010000,
		};

		for (long i = 0; i < MIN(nr, 512); i += 2) {
			words[i] = (unsigned long)&words[round % 3 ? i + 2 : 0];
			words[i + 1] = round % 2 ? any * i : ~0UL * (i & 2);
		}
		spin_with_frame_pointer(starts[round % (sizeof(starts) / sizeof(*starts))]);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "three", three }, { "in_step", in_step }, { "mangled", mangled },
		{ "brief", brief }, { "undumpable", undumpable }, { "deleted", deleted },
		{ "frames", frames }, { "signed", signed_frames }, { "deep", deep },
		{ "plugins", plugins }, { "jit", jit }, { "clock", clock_reads },
		{ "jit_again", jit_again }, { "jit_late", jit_late },
		{ "states", states }, { "outliers", outliers }, { "garbage", garbage },
		{ "late_in_step", late_in_step },
	};

	arguments = argv + 2;
	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes); i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].play();
			return 0;
		}
	}
	errx(EXIT_FAILURE, "name a scene");
}
