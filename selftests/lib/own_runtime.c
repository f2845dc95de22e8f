// SPDX-License-Identifier: GPL-2.0-only
/*
 * own_runtime SCENE [NUMBER]: a runtime that marks its own nodes.
 *
 *	graph [EXTRA]	five runs of four nodes, the first twice as long. MATMUL takes EXTRA more
 *	team		the same nodes with one worker, which does half as much
 *	past		runs that it has timed itself, with known times
 *	flood		more of those than a ring holds
 *	suspend		two coroutines
 */
#include <errno.h>
#include <poll.h>
#include <pmupipe.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "known_loop.h"

#define NR_NODES	4
#define NR_RUNS		5
#define NR_FLOODED	100000

static const struct pmupipe_name *names[NR_NODES];
static long instructions[NR_NODES] = { 30000, 10000, 30000, 10000 };
static pthread_barrier_t barrier;

static const struct pmupipe_name *node(unsigned int kind, const char *name, const char *type,
				       const char *shape)
{
	return pmupipe_intern_node(&(struct pmupipe_node) {
		sizeof(struct pmupipe_node), kind, name, type, shape, "toy",
	});
}

static void name_nodes(void)
{
	names[0] = node(PMUPIPE_NODE_OPERATOR, "attn-0", "MATMUL", "[8,8]");
	names[1] = node(PMUPIPE_NODE_OPERATOR, "norm-0", "NORM", "[8]");
	names[2] = node(PMUPIPE_NODE_OPERATOR, "attn-1", "MATMUL", "[8,16]");
	names[3] = node(PMUPIPE_NODE_OPERATOR, "\033[2J<b>\"\xff", "NORM", "[8]");
}

static void run_graph(long factor)
{
	const struct pmupipe_name *flops = pmupipe_intern("flops");
	const struct pmupipe_name *tokens = pmupipe_intern("tokens");
	uint64_t span = 0;

	PMUPIPE_SPAN("step");
	pmupipe_span_add(tokens, 1);
	for (int i = 0; i < NR_NODES; i++) {
		span = pmupipe_span_next(span, names[i]);
		if (i % 2 == 0)
			pmupipe_span_add(flops, 60000 * factor);
		known_loop(instructions[i] * factor);
	}
	pmupipe_span_end(span);
	pmupipe_span_add(tokens, 1);
}

static int graph(long extra)
{
	PMUPIPE_SPAN("main");
	instructions[0] += extra;
	instructions[2] += extra;
	for (int run = 0; run < NR_RUNS; run++)
		run_graph(run ? 1 : 2);
	return pmupipe_span_add(pmupipe_intern("123456789012345678901"), 1) != -ENAMETOOLONG;
}

static void wait_for_team(const struct pmupipe_name *name)
{
	uint64_t wait = pmupipe_span_begin_interned(name);

	pthread_barrier_wait(&barrier);
	pmupipe_span_end(wait);
}

/* The worker has a @step to adopt. */
static void *take_part(void *step)
{
	const struct pmupipe_name *wait = node(PMUPIPE_NODE_BARRIER, "barrier", NULL, NULL);
	uint64_t span;

	PMUPIPE_ADOPT(step);
	span = step ? pmupipe_span_adopt(pmupipe_span_within(step, names[0])) :
		      pmupipe_span_begin_interned(names[0]);
	for (int i = 0; i < NR_NODES * NR_RUNS; i++) {
		span = i ? pmupipe_span_next(span, names[i % NR_NODES]) : span;
		known_loop(instructions[i % NR_NODES] / (step ? 2 : 1));
		wait_for_team(wait);
	}
	pmupipe_span_end(span);
	return NULL;
}

static int team(void)
{
	pthread_t worker;

	PMUPIPE_SPAN("step");
	pthread_barrier_init(&barrier, NULL, 2);
	if (pthread_create(&worker, NULL, take_part, (void *)pmupipe_span_current()))
		return 1;
	take_part(NULL);
	return pthread_join(worker, NULL);
}

static int record(const struct pmupipe_past_span *run)
{
	int err;

	while ((err = pmupipe_span_record(run)) == -ENOBUFS)
		poll(NULL, 0, 1);
	return err;
}

static int past(int nr)
{
	const struct pmupipe_span_amount bytes = { pmupipe_intern("bytes"), 4000 };
	const struct pmupipe_span_handle *outer =
		pmupipe_span_within(NULL, node(PMUPIPE_NODE_INFERENCE, "inference", NULL, NULL));
	const struct pmupipe_name *layer = node(PMUPIPE_NODE_LAYER, "c", "Conv", NULL);
	struct pmupipe_past_span all = { sizeof(all), outer, 77, .nested_ns = nr * 2000L }, run;
	struct timespec now;
	int err = 0;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	all.end_ns = now.tv_sec * 1000000000L + now.tv_nsec;
	all.start_ns = all.end_ns - nr * 3000L;
	run = (struct pmupipe_past_span) {
		sizeof(run), pmupipe_span_within(outer, layer), 77, all.start_ns,
		.amounts = &bytes, .nr_amounts = 1,
	};
	for (int i = 0; !err && i < nr; i++, run.start_ns += 3000) {
		run.end_ns = run.start_ns + 2000;
		err = record(&run);
	}
	run.end_ns = 0;
	return err || record(&all) || record(&run) != -EINVAL || node(0, "wrong", NULL, NULL);
}

static int suspend(void)
{
	uint64_t first = pmupipe_span_begin("first");

	pmupipe_span_add(pmupipe_intern("rows"), 3);
	pmupipe_span_suspend(first);
	{
		PMUPIPE_SPAN("second");
		known_loop(10000);
	}
	return pmupipe_span_end(first);
}

int main(int argc, char **argv)
{
	name_nodes();
	if (argc > 1 && !strcmp(argv[1], "graph"))
		return graph(argc > 2 ? strtol(argv[2], NULL, 10) : 0);
	if (argc > 1 && !strcmp(argv[1], "team"))
		return team();
	if (argc > 1 && !strcmp(argv[1], "suspend"))
		return suspend();
	return argc < 2 || past(strcmp(argv[1], "flood") ? 10 : NR_FLOODED);
}
