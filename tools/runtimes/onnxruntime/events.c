// SPDX-License-Identifier: MIT
#include <errno.h>
#include <jansson.h>
#include <poll.h>
#include <stdbool.h>
#include <string.h>

#include "events.h"
#include "log.h"
#include "node_names.h"

#define NODE_SUFFIX	"_kernel_time"
/* The runtime's own limit. */
#define MAX_EVENTS	1000000
#define MAX_THREADS	1024
/* For a recorder that reads nothing at all. */
#define MAX_WAIT_MS	10000

struct event {
	const struct pmupipe_name *name;
	struct event *parent;		/* or NULL */
	struct pmupipe_past_span run;
	uint64_t flops;
	bool is_inference;
};

struct events {
	struct ort_clock clock;
	const struct pmupipe_name *inference;
	struct event *all;		/* in the order of their ends */
	size_t nr;
	size_t nr_lines;
	size_t nr_unreadable;
};

/* A tensor is like {"float": [1, 3, 8, 8]}. */
static json_t *dimensions_of(json_t *tensors, size_t index)
{
	return json_object_iter_value(json_object_iter(json_array_get(tensors, index)));
}

/* Of those from @first on. 0 if there is no such tensor. */
static uint64_t product(json_t *dimensions, size_t first)
{
	uint64_t result = json_is_array(dimensions);

	for (size_t i = first; i < json_array_size(dimensions); i++)
		result *= json_integer_value(json_array_get(dimensions, i));
	return result;
}

/* Weights that the runtime has packed are missing from the inputs. */
static uint64_t flops_of(const char *type, json_t *inputs, json_t *outputs)
{
	json_t *input = dimensions_of(inputs, 0), *output = dimensions_of(outputs, 0);
	json_t *weights = dimensions_of(inputs, 1);

	if (!strcmp(type, "MatMul") && json_array_size(input))
		return 2 * product(output, 0) * product(input, json_array_size(input) - 1);
	if (!strcmp(type, "Gemm") || !strcmp(type, "FusedGemm"))
		return 2 * product(input, 0) * product(output, 1);
	if ((!strcmp(type, "Conv") || !strcmp(type, "FusedConv")) &&
	    json_array_size(weights) == json_array_size(input))
		return 2 * product(output, 0) * product(weights, 1);
	return 0;
}

static void describe_shapes(FILE *text, json_t *inputs)
{
	for (size_t i = 0; i < json_array_size(inputs); i++) {
		void *tensor = json_object_iter(json_array_get(inputs, i));
		char *dimensions = json_dumps(json_object_iter_value(tensor), JSON_COMPACT);

		if (dimensions)
			fprintf(text, "%s%s%s", i ? " " : "", json_object_iter_key(tensor),
				dimensions);
		free(dimensions);
	}
}

static bool describe_node(struct event *event, const char *full_name, json_t *arguments)
{
	json_t *inputs = json_object_get(arguments, "input_type_shape");
	const char *type, *provider;
	char name[1024], shape[256] = {};
	FILE *text;

	if (json_unpack(arguments, "{s:s,s:s}", "op_name", &type, "provider", &provider))
		return false;
	text = fmemopen(shape, sizeof(shape) - 1, "w");
	if (text) {
		describe_shapes(text, inputs);
		fclose(text);
	}
	snprintf(name, sizeof(name), "%.*s", (int)(strlen(full_name) - strlen(NODE_SUFFIX)),
		 full_name);
	event->name = node_name(PMUPIPE_NODE_LAYER, name, type, shape, provider);
	event->flops = flops_of(type, inputs, json_object_get(arguments, "output_type_shape"));
	return true;
}

static uint64_t raw_ns(const struct ort_clock *clock, json_int_t us)
{
	return clock->raw_origin_ns + (uint64_t)((double)us * clock->raw_ns_per_us);
}

/* False if it is not as expected. */
static bool add_event(struct events *events, json_t *object)
{
	struct event *event = &events->all[events->nr];
	json_int_t tid, start_us, length_us;
	const char *name;
	json_t *arguments;

	if (json_unpack(object, "{s:s,s:I,s:I,s:I,s:o}", "name", &name, "tid", &tid, "ts",
			&start_us, "dur", &length_us, "args", &arguments) || length_us < 0)
		return false;
	*event = (struct event) { events->inference, .is_inference = !strcmp(name, "model_run") };
	if (!event->is_inference) {
		if (strlen(name) < strlen(NODE_SUFFIX) ||
		    strcmp(name + strlen(name) - strlen(NODE_SUFFIX), NODE_SUFFIX) != 0)
			return true;
		if (!describe_node(event, name, arguments))
			return false;
	}
	event->run = (struct pmupipe_past_span) {
		sizeof(event->run), NULL, tid, raw_ns(&events->clock, start_us),
		raw_ns(&events->clock, start_us + length_us),
	};
	events->nr++;
	return true;
}

/* Each event begins a line, so the whole file need not be in memory. */
static void read_events(struct events *events, FILE *json)
{
	int first;

	while (events->nr < MAX_EVENTS && (first = getc(json)) != EOF) {
		json_t *object;

		ungetc(first, json);
		if (first == '{') {
			object = json_loadf(json, JSON_DISABLE_EOF_CHECK, NULL);
			events->nr_lines++;
			events->nr_unreadable += !add_event(events, object);
			json_decref(object);
		}
		while ((first = getc(json)) != EOF && first != '\n')
			;
	}
}

/*
 * From the last on, so that a node comes before those of its subgraph. With parallel
 * execution, a node has no enclosing event on its own thread.
 */
static void nest(struct events *events)
{
	const struct pmupipe_span_handle *top = pmupipe_span_within(NULL, events->inference);
	struct { uint32_t tid; struct event *last; } threads[MAX_THREADS];
	size_t nr_threads = 0;

	for (struct event *event = events->all + events->nr; event-- != events->all;) {
		struct event *outer = NULL;
		size_t i = 0;

		while (i < nr_threads && threads[i].tid != event->run.tid)
			i++;
		if (i < nr_threads && !event->is_inference)
			outer = threads[i].last;
		while (outer && outer->run.start_ns > event->run.start_ns)
			outer = outer->parent;
		if (outer)
			outer->run.nested_ns += event->run.end_ns - event->run.start_ns;
		event->parent = outer;
		event->run.handle = event->is_inference ? top :
			pmupipe_span_within(outer ? outer->run.handle : top, event->name);

		/* Those that are forgotten have mostly not begun yet. */
		if (i == MAX_THREADS) {
			i = 0;
			nr_threads = 0;
		}
		nr_threads += i == nr_threads;
		threads[i].tid = event->run.tid;
		threads[i].last = event;
	}
}

/* They come faster than a recorder reads them. */
static int record_patiently(struct event *event)
{
	const struct pmupipe_span_amount flops = { pmupipe_intern("flops"), event->flops };
	int err;

	event->run.amounts = &flops;
	event->run.nr_amounts = !!event->flops;
	for (int ms = 0; (err = pmupipe_span_record(&event->run)) == -ENOBUFS && ms < MAX_WAIT_MS;
	     ms++)
		poll(NULL, 0, 1);
	event->run.amounts = NULL;
	return err;
}

void ort_events_record(FILE *json, struct ort_clock clock)
{
	/* Only what is used takes memory. */
	struct events events = {
		clock, node_name(PMUPIPE_NODE_INFERENCE, "inference", NULL, NULL, NULL),
		calloc(MAX_EVENTS, sizeof(struct event)),
	};
	int err = events.all ? 0 : -ENOMEM;

	if (!err) {
		read_events(&events, json);
		nest(&events);
	}
	for (size_t i = 0; !err && i < events.nr; i++)
		err = record_patiently(&events.all[i]);
	free(events.all);

	if (err)
		runtime_log(RUNTIME_PROBLEM,
			    "Some of ONNX Runtime's nodes did not reach the recorder (%s): record until the program ends.",
			    strerror(-err));
	if (events.nr_unreadable)
		runtime_log(RUNTIME_PROBLEM,
			    "%zu of ONNX Runtime's events cannot be read, and are left out: take quotes and backslashes out of the nodes' names, or update pmupipe.",
			    events.nr_unreadable);
	if (events.nr_lines >= MAX_EVENTS)
		runtime_log(RUNTIME_PROBLEM,
			    "ONNX Runtime keeps only the first million nodes of a session: record fewer runs.");
}
