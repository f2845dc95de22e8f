// SPDX-License-Identifier: GPL-2.0-only
/*
 * Races everything that the device offers with kills, hotplug and reloads. The
 * seed fixes what each thread does, though not how the threads interleave.
 * STRESS_SECONDS and STRESS_SEED make a longer or another run.
 */
#include "raw_stream.h"
#include "stress_actions.h"

#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define NR_WORKERS	2
#define NR_THREADS	3
#define MAX_SECONDS	86400
/* Far from all else, so that no spoiled half of a pointer hits the test itself. */
#define SCRATCH_BASE	(0x12UL << 32)

/* Shared by all processes. */
static struct score {
	__u64 tried;
	__u64 succeeded[ARRAY_SIZE(actions)];
	__u64 hotplugs;
	__u64 reloads;
	bool over;
} *score;

#define COUNT(field)	__atomic_fetch_add(&(field), 1, __ATOMIC_RELAXED)
#define PEEK(field)	__atomic_load_n(&(field), __ATOMIC_RELAXED)

static bool is_documented(int err)
{
	static const int errors[] = {
		/* EACCES: another thread has reused a device's number for read-only counts. */
		0, EACCES, E2BIG, EAGAIN, EBADF, EBUSY, EEXIST, EFAULT, EINVAL, ENOBUFS, ENODEV,
		ENOENT, ENOMEM, ENOSPC, ENOTTY, ENXIO, EOPNOTSUPP, EPERM, ERANGE, ESHUTDOWN,
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(errors); i++)
		if (err == errors[i])
			return true;
	return false;
}

static void *act(void *data)
{
	struct actor *actor = data;

	for (unsigned int i = 0; i < NR_FILES; i++)
		act_open(actor);
	for (;;) {
		unsigned int i = below(actor, ARRAY_SIZE(actions));

		if (below(actor, 8) >= actions[i].weight)
			continue;
		memset(actor->scratch, 0, offsetof(struct scratch, selection));
		errno = actions[i].run(actor);
		REQUIRE(is_documented(errno));
		COUNT(score->tried);
		if (!errno)
			COUNT(score->succeeded[i]);
	}
	return NULL;
}

/* Nothing may be left to disturb the next test if this one aborts. */
static pid_t fork_dependant(void)
{
	pid_t child = fork();

	REQUIRE(child > 0 || (!child && !prctl(PR_SET_PDEATHSIG, SIGKILL)));
	return child;
}

static pid_t start_worker(struct actor *director)
{
	static int devices[NR_FILES] = { -1, -1, -1 }, counts[NR_FILES] = { -1, -1, -1 };
	static struct actor actors[NR_THREADS];
	unsigned short seed = below(director, 1 << 16);
	pid_t worker = fork_dependant();
	pthread_t thread;

	if (worker)
		return worker;
	for (unsigned long i = 0; i < NR_THREADS; i++) {
		actors[i] = (struct actor) {
			.random = { director->random[0], seed, i },
			.scratch = mmap((void *)SCRATCH_BASE + 2 * i * SCRATCH_BYTES, SCRATCH_BYTES,
					PROT_READ | PROT_WRITE,
					MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0),
			.devices = devices,
			.counts = counts,
		};
		REQUIRE(actors[i].scratch != MAP_FAILED);
		REQUIRE(!pthread_create(&thread, NULL, act, &actors[i]));
	}
	_exit(pause());
}

static void cycle_a_cpu(struct actor *actor)
{
	unsigned int cpu = 1 + below(actor, MAX_CPUS - 1);

	set_online(cpu, false);
	sleep_ns(below(actor, 100) * MS);
	set_online(cpu, true);
	COUNT(score->hotplugs);
}

static void try_to_reload(struct actor *actor)
{
	int fd;

	if (syscall(SYS_delete_module, "pmupipe", O_NONBLOCK)) {
		REQUIRE(errno == EWOULDBLOCK);
		return;
	}
	fd = open("/lib/modules/pmupipe.ko", O_RDONLY);
	REQUIRE(!syscall(SYS_finit_module, fd, "", 0));
	close(fd);
	COUNT(score->reloads);
}

static pid_t start_disturber(struct actor *actor, void (*disturb)(struct actor *actor))
{
	pid_t parent = getpid(), child = fork();

	REQUIRE(child >= 0);
	if (child)
		return child;
	/* It is not killed, so that it leaves the CPUs online and the module loaded. */
	while (!PEEK(score->over) && getppid() == parent) {
		sleep_ns(below(actor, 300) * MS);
		disturb(actor);
	}
	_exit(0);
}

static void await_end(pid_t child, int wanted_status)
{
	int status;

	REQUIRE(waitpid(child, &status, 0) == child && status == wanted_status);
}

static void run_round(struct actor *director)
{
	__u64 enough = PEEK(score->tried) + below(director, 1000);
	__u64 limit_ns = now_ns() + 10 * SECOND;
	bool holds_module = below(director, 4);
	pid_t workers[NR_WORKERS];
	int fd = -1;

	/* Where loading is slow, most rounds would otherwise meet no device at all. */
	while (holds_module && (fd = open(DEVICE, O_RDWR)) < 0 && now_ns() < limit_ns)
		sleep_ns(10 * MS);
	for (unsigned int i = 0; i < NR_WORKERS; i++)
		workers[i] = start_worker(director);
	close(fd);
	while (PEEK(score->tried) < enough && now_ns() < limit_ns)
		sleep_ns(10 * MS);
	for (unsigned int i = 0; i < NR_WORKERS; i++) {
		sleep_ns(below(director, 1500) * MS);
		kill(workers[i], SIGKILL);
	}
	for (unsigned int i = 0; i < NR_WORKERS; i++)
		await_end(workers[i], SIGKILL);
	/* The module's only chance to go. */
	sleep_ns(below(director, 1000) * MS);
}

static bool all_has_happened(void)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(actions); i++)
		if (!PEEK(score->succeeded[i]))
			return false;
	return PEEK(score->hotplugs) && PEEK(score->reloads);
}

static long setting(const char *name, long otherwise)
{
	const char *text = getenv(name);

	return text ? strtol(text, NULL, 0) : otherwise;
}

FIXTURE(stress) {
	struct capture capture;
	struct stream stream;
};

FIXTURE_SETUP(stress)
{
	score = mmap(NULL, sizeof(*score), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		     -1, 0);
	ASSERT_NE(MAP_FAILED, score);
}

FIXTURE_TEARDOWN(stress)
{
	score->over = true;
}

TEST_F_TIMEOUT(stress, leaves_a_working_device, MAX_SECONDS)
{
	long seed = setting("STRESS_SEED", 1);
	__u64 end_ns = now_ns() + setting("STRESS_SECONDS", 10) * SECOND;
	struct actor director = { .random = { seed, seed >> 16 } };
	pid_t hotplugger = start_disturber(&director, cycle_a_cpu);
	pid_t reloader = start_disturber(&director, try_to_reload);

	while (now_ns() < end_ns || (!all_has_happened() && now_ns() < end_ns + 300 * SECOND))
		run_round(&director);
	__atomic_store_n(&score->over, true, __ATOMIC_RELAXED);
	await_end(hotplugger, 0);
	await_end(reloader, 0);

	TH_LOG("seed %ld: %llu actions, %llu hotplugs, %llu reloads", seed, score->tried,
	       score->hotplugs, score->reloads);
	EXPECT_TRUE(all_has_happened()) {
		for (unsigned int i = 0; i < ARRAY_SIZE(actions); i++)
			TH_LOG("%s succeeded %llu times", actions[i].name, score->succeeded[i]);
	}

	AWAIT(!read_number(AT_FDCWD, "/sys/module/pmupipe/refcnt", "%llu"));
	capture_open(&self->capture, ALL_CPUS, LARGE_RING, 0);
	capture_cycles(&self->capture, ALL_CPUS, 10 * MS, nr_counters(self->capture.fd));
	await_samples(&self->capture, 1, 5);
	finish(&self->capture, 1, &self->stream);
}

TEST_HARNESS_MAIN
