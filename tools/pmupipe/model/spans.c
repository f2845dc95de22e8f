// SPDX-License-Identifier: MIT
#include <math.h>

#include "codec/metadata.h"
#include "spans.h"
#include "util/text.h"
#include "util/tree.h"

void activity_init(struct activity *activity, struct capture *capture)
{
	*activity = (struct activity) { capture, .clock = capture->description.first_clock };
	span_tree_init(&activity->spans, &capture->description);
	process_series_load(&activity->processes, capture);
	activity->estimates = zeroed(activity->spans.nr_events, sizeof(*activity->estimates));
	for (size_t i = 0; i < activity->spans.nr_events; i++)
		activity->estimates[i] = NAN;
	if (activity->processes.multiplexed)
		activity->pools = zeroed(activity->spans.nr_events * activity->spans.nr_pools,
					 sizeof(*activity->pools));
}

static struct client *client_of(struct activity *activity, uint32_t number)
{
	struct client *client = tree_get(&activity->by_number, number, sizeof(*client));

	if (client->graph.spans)
		return client;
	client->peer = description_peer(&activity->capture->description, number);
	timeline_graph_init(&client->graph, &activity->spans);
	client->rings.spans = &activity->spans;
	client->rings.series = &activity->processes;
	client->rings.pid = client->peer.pid;
	activity->clients = grown(activity->clients, activity->nr_clients, sizeof(struct client *));
	activity->clients[activity->nr_clients++] = client;
	return client;
}

/* Modulo 2^64. */
static uint64_t to_raw_ns(const struct activity *activity, const struct client *client)
{
	switch (client->peer.clock) {
	case PMUPIPE_PEER_CLOCK_MONOTONIC:
		return activity->clock.raw_ns - activity->clock.monotonic_ns;
	case PMUPIPE_PEER_CLOCK_REALTIME:
		return activity->clock.raw_ns - activity->clock.realtime_ns;
	default:
		return client->peer.to_raw_ns;
	}
}

/* These return false for a malformed packet. */
static bool add_metadata(struct client *client, struct pmupipe_reader *body)
{
	struct pmupipe_metadata metadata;

	if (pmupipe_get_metadata(body, &metadata))
		return false;
	if (!client->process) {
		client->process = valid_utf8(metadata.process);
		client->software = valid_utf8(metadata.software);
	}
	return true;
}

static bool add_values(struct activity *activity, struct client *client,
		       struct pmupipe_packet *packet)
{
	const struct activity_observer *observer = &activity->observer;
	uint64_t timestamp_ns = counters_begin(&client->counters, packet);
	const struct counter_core *core;

	timestamp_ns += to_raw_ns(activity, client);
	if (!filter_admits_time(activity->filter, timestamp_ns))
		return true;
	while ((core = counters_next(&client->counters, packet)))
		if (observer->on_value)
			observer->on_value(observer->context, client, timestamp_ns, core);
	return !packet->body.failed;
}

static void add_run(struct activity *activity, struct client *client, struct span_run *run)
{
	uint64_t time_ns = run->end_ns - run->start_ns;
	bool is_whole = !run->adopted && !run->unfinished;

	run->start_ns += to_raw_ns(activity, client);
	run->end_ns = run->start_ns + time_ns;
	client->unfinished += run->unfinished;
	client->recorded += is_whole;
	client->overflowed += is_whole && run->node->is_overflow;
	if (!filter_admits_span(activity->filter, client->peer.pid, run))
		return;
	if (run->unfinished)
		*append(activity->unfinished, activity->nr_unfinished) = (struct unfinished_span) {
			client, run->node, run->thread, run->start_ns, time_ns, run->on_timeline,
		};
	if (is_whole &&
	    process_series_between(&activity->processes, client->peer.pid, 0, run->start_ns,
				   run->end_ns, activity->estimates, activity->pools)) {
		run->pools[SPAN_PROCESS] = activity->pools;
		run->estimates = activity->estimates;
		run->is_short = time_ns / 2 < activity->processes.period_ns;
	}
	span_tree_add(&activity->spans, run);
	if (activity->observer.on_run)
		activity->observer.on_run(activity->observer.context, client, run);
}

static bool add_messages(struct activity *activity, struct client *client,
			 struct pmupipe_reader *body)
{
	struct pmupipe_message message;
	struct span_run run;

	client->has_timeline = true;
	while (pmupipe_get_message(body, client->graph.thread_id_bytes, &message))
		if (timeline_graph_add(&client->graph, &message, &run))
			add_run(activity, client, &run);
	return !body->failed;
}

static bool add_spans(struct activity *activity, struct client *client, struct pmupipe_reader *body)
{
	struct span_run run;

	client->rings.to_raw_ns = to_raw_ns(activity, client);
	span_rings_begin(&client->rings, body);
	while (span_rings_next(&client->rings, body, &run))
		add_run(activity, client, &run);
	return !body->failed;
}

static bool add_packet(struct activity *activity, struct client *client,
		       struct pmupipe_packet packet)
{
	int result;

	switch (packet.type) {
	case PMUPIPE_PKT_METADATA:
		return add_metadata(client, &packet.body);
	case PMUPIPE_PKT_DIRECTORY:
		return counters_declare(&client->counters, &packet.body);
	case PMUPIPE_PKT_SAMPLE:
	case PMUPIPE_PKT_PRE_JOB:
	case PMUPIPE_PKT_POST_JOB:
		return add_values(activity, client, &packet);
	case PMUPIPE_PKT_TIMELINE_DIRECTORY:
		result = pmupipe_get_timeline_directory(&packet.body);
		if (result > 0)
			client->graph.thread_id_bytes = result;
		return result > 0;
	case PMUPIPE_PKT_TIMELINE:
		return add_messages(activity, client, &packet.body);
	case PMUPIPE_PKT_SPANS:
		return add_spans(activity, client, &packet.body);
	case PMUPIPE_PKT_DROPS:
		client->drops = pmupipe_get_u64(&packet.body);
		return !packet.body.failed;
	default:
		return true;
	}
}

void activity_add(struct activity *activity, const struct item *item)
{
	if (item->kind == ITEM_CLOCK)
		activity->clock = item->clock;
	else if (item->kind == ITEM_PACKET &&
		 !add_packet(activity, client_of(activity, item->client), item->packet))
		activity->capture->chunks.damaged = true;
}

struct finishing {
	struct activity *activity;
	struct client *client;
};

static void add_unfinished(void *context, struct span_run *run)
{
	const struct finishing *finishing = context;

	add_run(finishing->activity, finishing->client, run);
}

/* A client may have lost every packet, and then only its peer chunks tell of it. */
static void add_stream_loss(void *member, void *context)
{
	const struct numbered_peer *entry = member;
	struct activity *activity = context;
	uint64_t bytes = client_reader_missing_bytes(&activity->capture->clients, entry->client);

	if (bytes || entry->peer.flags & PMUPIPE_PEER_DROPPED)
		client_of(activity, entry->client)->missing_bytes = bytes;
}

static int compare_longest_first(const void *a, const void *b)
{
	const struct unfinished_span *left = a, *right = b;

	return compare_keys(&right->open_ns, &left->open_ns) ?:
	       (int)left->node->depth - (int)right->node->depth ?:
	       compare_keys(&left->thread, &right->thread);
}

void activity_finish(struct activity *activity)
{
	if (activity->is_finished)
		return;
	activity->is_finished = true;
	tree_for_each(activity->capture->description.peers, add_stream_loss, activity);
	for (size_t i = 0; i < activity->nr_clients; i++) {
		struct finishing finishing = { activity, activity->clients[i] };

		timeline_graph_finish(&finishing.client->graph, add_unfinished, &finishing);
		span_rings_finish(&finishing.client->rings, add_unfinished, &finishing);
	}
	span_tree_drop_silent(&activity->spans, activity->capture->description.nr_events);
	if (activity->nr_unfinished)
		qsort(activity->unfinished, activity->nr_unfinished, sizeof(*activity->unfinished),
		      compare_longest_first);
}

struct losses activity_losses(const struct activity *activity)
{
	struct losses losses = {};

	for (size_t i = 0; i < activity->nr_clients; i++)
		losses_add(&losses, activity->clients[i]);
	return losses;
}

static void free_client(void *member)
{
	struct client *client = member;

	counters_free(&client->counters);
	span_rings_free(&client->rings);
	free(client->process);
	free(client->software);
	free(client);
}

void activity_free(struct activity *activity)
{
	activity->observer = (struct activity_observer) {};
	activity_finish(activity);
	free(activity->unfinished);
	tdestroy(activity->by_number, free_client);
	free(activity->clients);
	span_tree_free(&activity->spans);
	process_series_free(&activity->processes);
	free(activity->estimates);
	free(activity->pools);
}
