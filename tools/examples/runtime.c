// SPDX-License-Identifier: MIT
/*
 * example-runtime [INFERENCES [FILE]]: a small runtime that publishes its
 * counters and its timeline, to FILE or else to whichever server listens.
 *
 * Its network tells the direction of stripes in a noisy image. One backend runs
 * the convolution in 8-bit integers, the other runs the rest in floating point.
 */
#include <err.h>
#include <math.h>
#include <pmupipe.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define SIDE		64
#define MAP_SIDE	(SIDE - 2)
#define NR_CLASSES	4

/* Across and down: a step along the stripes of each class. */
static const int directions[NR_CLASSES][2] = { { 1, 0 }, { 0, 1 }, { 1, 1 }, { 1, -1 } };

struct tensors {
	int8_t image[SIDE][SIDE];
	int32_t maps[NR_CLASSES][MAP_SIDE][MAP_SIDE];
	float scores[NR_CLASSES];
};

/* Each backend numbers its counters itself. */
enum { OPERATIONS, LAYERS, NR_IDS };

struct backend {
	const char *name;
	struct pmupipe_backend *handle;
	atomic_bool sampled;
	atomic_ullong unreported[NR_IDS];
};

static struct backend integer = { "Int8" }, floating = { "Float32" };

/* The kernels return how many operations they did. */
static uint64_t convolve(struct tensors *tensors)
{
	for (int class = 0; class < NR_CLASSES; class++) {
		int8_t filter[3][3] = { { -1, -1, -1 }, { -1, 2, -1 }, { -1, -1, -1 } };
		const int *step = directions[class];

		filter[1 + step[1]][1 + step[0]] = 2;
		filter[1 - step[1]][1 - step[0]] = 2;
		for (int y = 0; y < MAP_SIDE; y++) {
			for (int x = 0; x < MAP_SIDE; x++) {
				int32_t sum = 0;

				for (int i = 0; i < 9; i++)
					sum += filter[i / 3][i % 3] *
					       tensors->image[y + i / 3][x + i % 3];
				tensors->maps[class][y][x] = sum;
			}
		}
	}
	return 9 * NR_CLASSES * MAP_SIDE * MAP_SIDE;
}

static uint64_t pool(struct tensors *tensors)
{
	for (int class = 0; class < NR_CLASSES; class++) {
		float sum = 0;

		for (int y = 0; y < MAP_SIDE; y++)
			for (int x = 0; x < MAP_SIDE; x++)
				sum += fabsf((float)tensors->maps[class][y][x]);
		tensors->scores[class] = sum / (MAP_SIDE * MAP_SIDE * INT8_MAX);
	}
	return NR_CLASSES * MAP_SIDE * MAP_SIDE;
}

static uint64_t softmax(struct tensors *tensors)
{
	float sum = 0;

	for (int class = 0; class < NR_CLASSES; class++) {
		tensors->scores[class] = expf(tensors->scores[class]);
		sum += tensors->scores[class];
	}
	for (int class = 0; class < NR_CLASSES; class++)
		tensors->scores[class] /= sum;
	return 2 * NR_CLASSES;
}

static struct layer {
	const char *name;
	struct backend *backend;
	uint64_t (*run)(struct tensors *tensors);
	uint64_t workload;
} layers[] = {
	{ "conv", &integer, convolve },
	{ "pool", &floating, pool },
	{ "softmax", &floating, softmax },
	{},
};

static void check(int result)
{
	if (result < 0)
		errx(EXIT_FAILURE, "%s", pmupipe_service_error());
}

static void report(struct pmupipe_backend *handle, void *context)
{
	static const uint16_t ids[NR_IDS] = { OPERATIONS, LAYERS };
	struct backend *backend = context;
	uint64_t values[NR_IDS];
	struct timespec now;

	for (int id = 0; id < NR_IDS; id++)
		values[id] = atomic_exchange(&backend->unreported[id], 0);
	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	pmupipe_backend_report(handle, now.tv_sec * UINT64_C(1000000000) + now.tv_nsec, ids, values,
			       NR_IDS);
}

static int activate(struct pmupipe_backend *handle, uint64_t period_ns, const uint16_t *ids,
		    size_t nr_ids, void *context)
{
	((struct backend *)context)->sampled = true;
	return 0;
}

static void deactivate(struct pmupipe_backend *handle, void *context)
{
	((struct backend *)context)->sampled = false;
}

static void run_layer(const struct layer *layer, struct tensors *tensors)
{
	struct backend *backend = layer->backend;

	backend->unreported[OPERATIONS] += layer->run(tensors);
	backend->unreported[LAYERS]++;
	/* Only the service knows whether a server that selects later is owed these counts. */
	if (!backend->sampled)
		report(backend->handle, backend);
}

static void register_backend(struct pmupipe_service *service, struct backend *backend)
{
	static const char *const texts[NR_IDS][2] = {
		[OPERATIONS] = { "operations", "Arithmetic done by this backend" },
		[LAYERS] = { "layers", "Layers run by this backend" },
	};
	const struct pmupipe_backend_info info = {
		.size = sizeof(info),
		.name = backend->name,
		.context = backend,
		.activate = activate,
		.sample = report,
		.deactivate = deactivate,
	};

	check(pmupipe_backend_register(service, &info, &backend->handle));
	for (int id = 0; id < NR_IDS; id++) {
		char name[32];
		const struct pmupipe_counter_info counter = {
			.size = sizeof(counter),
			.category = backend->name,
			.name = name,
			.description = texts[id][1],
			.units = texts[id][0],
		};

		snprintf(name, sizeof(name), "%s %s", backend->name, texts[id][0]);
		check(pmupipe_backend_register_counter(backend->handle, id, &counter));
	}
	pmupipe_counter_increment(service, PMUPIPE_BACKENDS_REGISTERED);
}

static uint64_t load_network(struct pmupipe_service *service)
{
	uint64_t network, previous = 0, guid;

	pmupipe_network_load(service, &network);
	for (struct layer *layer = layers; layer->name; layer++) {
		pmupipe_network_add_layer(service, network, layer->name, &previous, !!previous,
					  &guid);
		pmupipe_network_add_workload(service, network, guid, layer->backend->name,
					     &layer->workload);
		previous = guid;
	}
	pmupipe_counter_increment(service, PMUPIPE_NETWORK_LOADS);
	return network;
}

static void draw_stripes(struct tensors *tensors, int class)
{
	const int *step = directions[class];

	for (int y = 0; y < SIDE; y++)
		for (int x = 0; x < SIDE; x++)
			tensors->image[y][x] = ((x * step[1] - y * step[0]) % 3 ? 0 : 60) +
					       random() % 60;
}

/* Returns the likeliest class. A full buffer costs timeline data, which the service counts. */
static int infer(struct pmupipe_service *service, uint64_t network, struct tensors *tensors)
{
	uint64_t inference, execution;
	int best = 0;

	pmupipe_inference_begin(service, network, &inference);
	for (const struct layer *layer = layers; layer->name; layer++) {
		pmupipe_execution_begin(service, inference, layer->workload, &execution);
		run_layer(layer, tensors);
		pmupipe_execution_end(service, execution);
	}
	pmupipe_inference_end(service, inference);
	pmupipe_counter_increment(service, PMUPIPE_INFERENCES_RUN);

	for (int class = 1; class < NR_CLASSES; class++)
		if (tensors->scores[class] > tensors->scores[best])
			best = class;
	return best;
}

static void print_problem(const char *message, void *context)
{
	warnx("%s", message);
}

int main(int argc, char **argv)
{
	static struct tensors tensors;
	const struct pmupipe_service_options options = {
		.size = sizeof(options),
		.flags = argc > 2 ? PMUPIPE_SERVICE_FILE_ONLY | PMUPIPE_SERVICE_TIMELINE : 0,
		.outgoing_file = argc > 2 ? argv[2] : NULL,
		.flush_timeout_ms = 10000,
		.log = print_problem,
	};
	char *end = "";
	long count = argc > 1 ? strtol(argv[1], &end, 10) : 1000, correct = 0;
	struct pmupipe_service *service;
	uint64_t network;

	if (argc > 3 || count < 1 || *end)
		errx(2, "usage: example-runtime [INFERENCES [FILE]]");

	check(pmupipe_service_create(&service));
	check(pmupipe_service_configure(service, &options));
	check(pmupipe_counter_register_standard(service));
	register_backend(service, &integer);
	register_backend(service, &floating);
	check(pmupipe_service_start(service));

	network = load_network(service);
	for (long i = 0; i < count; i++) {
		draw_stripes(&tensors, i % NR_CLASSES);
		correct += infer(service, network, &tensors) == i % NR_CLASSES;
	}
	pmupipe_network_unload(service, network);
	pmupipe_counter_increment(service, PMUPIPE_NETWORK_UNLOADS);

	printf("%ld of %ld images classified correctly\n", correct, count);
	check(pmupipe_service_stop(service));
	pmupipe_service_destroy(service);
	return 0;
}
