// SPDX-License-Identifier: MIT
#include "clients.h"
#include "codec/content.h"
#include "codec/metadata.h"
#include "codec/spans.h"
#include "util/text.h"

uint64_t client_to_raw_ns(const struct client_decoder *decoder)
{
	const struct pmupipe_chunk_clock *clock = &decoder->clients->clock;

	switch (decoder->peer->said.clock) {
	case PMUPIPE_PEER_CLOCK_MONOTONIC:
		return clock->raw_ns - clock->monotonic_ns;
	case PMUPIPE_PEER_CLOCK_REALTIME:
		return clock->raw_ns - clock->realtime_ns;
	default:
		return decoder->peer->said.to_raw_ns;
	}
}

static struct client_decoder *decoder_of(struct clients *clients, struct peer *peer)
{
	struct reader *reader = clients->reader;

	if (!peer->decoder) {
		peer->decoder = zeroed(1, sizeof(*peer->decoder));
		peer->decoder->clients = clients;
		peer->decoder->peer = peer;
		*append(reader->clients, reader->nr_clients) = &peer->decoder->client;
	}
	return peer->decoder;
}

static void add_metadata(struct client *client, struct pmupipe_reader *body)
{
	struct pmupipe_metadata metadata;

	body->failed = pmupipe_get_metadata(body, &metadata);
	if (!body->failed && !client->process) {
		client->process = valid_utf8(metadata.process);
		client->software = valid_utf8(metadata.software);
	}
}

static void add_packet(void *context, struct peer *peer, struct pmupipe_packet *packet,
		       bool after_hole)
{
	struct clients *clients = context;
	struct client_decoder *decoder = decoder_of(clients, peer);
	struct client *client = &decoder->client;

	switch (packet->type) {
	case PMUPIPE_PKT_METADATA:
		add_metadata(client, &packet->body);
		break;
	case PMUPIPE_PKT_DIRECTORY:
		counters_declare(decoder, &packet->body);
		break;
	case PMUPIPE_PKT_SAMPLE:
	case PMUPIPE_PKT_PRE_JOB:
	case PMUPIPE_PKT_POST_JOB:
		client->has_values |= pmupipe_content_of(*packet) & PMUPIPE_CONTENT_VALUES;
		counters_add(decoder, packet);
		break;
	case PMUPIPE_PKT_DROPS:
		client->dropped_packets = pmupipe_get_u64(&packet->body);
		break;
	case PMUPIPE_PKT_TIMELINE:
	case PMUPIPE_PKT_SPANS:
		/* Their names would pile up for as long as a monitor runs. */
		if (clients->capture->description->is_live)
			break;
		client->has_spans = client->has_spans ||
				    pmupipe_content_of(*packet) & PMUPIPE_CONTENT_SPANS;
		if (packet->type == PMUPIPE_PKT_SPANS)
			span_rings_add(decoder, &packet->body);
		else
			timeline_graph_add(decoder, &packet->body);
		break;
	}
}

static void set_clock(void *clients, const struct pmupipe_chunk_clock *clock)
{
	((struct clients *)clients)->clock = *clock;
}

static void settle(struct clients *clients, struct peer *peer)
{
	static const char *const clocks[] = { "monotonic_raw", "monotonic", "realtime", "other" };
	uint64_t missing_bytes = peer->reached - MIN(peer->reached, peer->read_bytes);
	bool is_malformed = peer->said.flags & PMUPIPE_PEER_DROPPED;
	struct client *client;

	/* A client may have lost every packet, and then only its peer chunks tell of it. */
	if (!peer->decoder && !missing_bytes && !is_malformed)
		return;
	client = &decoder_of(clients, peer)->client;
	client->number = peer->number;
	client->pid = peer->said.pid;
	client->missing_bytes = missing_bytes;
	client->is_malformed = is_malformed;
	client->has_left = is_malformed || peer->said.flags & PMUPIPE_PEER_CLOSED;
	/* Only the recorder can tell. */
	if (!clients->capture->description->is_plain_stream &&
	    peer->said.clock < ARRAY_SIZE(clocks))
		client->clock = clocks[peer->said.clock];
}

void clients_load(struct clients *clients)
{
	const struct reader *reader = clients->reader;
	struct capture *capture = clients->capture;

	sorter_clear(&clients->values);
	clients->values = (struct sorter) { sizeof(struct queued_value),
					   capture->description->is_live };
	clients->clock = clients->clock.raw_ns ? clients->clock : capture->first_clock;
	if (!map_count(&capture->peers))
		return;
	capture_visit(capture, &(struct capture_visitor) { NULL, set_clock, add_packet, clients });
	map_sort(&capture->peers);
	map_for_each(struct peer, peer, &capture->peers)
		settle(clients, peer);
	for (size_t i = 0; !capture->description->is_live && i < reader->nr_clients; i++) {
		timeline_graph_finish((struct client_decoder *)reader->clients[i]);
		span_rings_finish((struct client_decoder *)reader->clients[i]);
	}
}

static void free_client(struct client *client)
{
	struct client_decoder *decoder = (struct client_decoder *)client;

	for (size_t i = 0; i < client->nr_counters; i++) {
		free(client->counters[i]->category);
		free(client->counters[i]->name);
		free(client->counters[i]->device);
		free(client->counters[i]->units);
		free(client->counters[i]->priv);
		free(client->counters[i]);
	}
	map_remove(&decoder->clients->capture->peers, decoder->peer);
	map_free(&decoder->counters);
	free(client->counters);
	free(client->process);
	free(client->software);
	free(client);
}

void reader_forget_clients(struct reader *reader)
{
	size_t nr_kept = 0;

	for (size_t i = 0; i < reader->nr_clients; i++) {
		if (reader->clients[i]->has_left)
			free_client(reader->clients[i]);
		else
			reader->clients[nr_kept++] = reader->clients[i];
	}
	reader->nr_clients = nr_kept;
}

void clients_free(struct clients *clients)
{
	struct reader *reader = clients->reader;

	for (size_t i = 0; i < reader->nr_clients; i++)
		free_client(reader->clients[i]);
	for (size_t i = 0; i < reader->nr_paths; i++)
		free(reader->paths[i]->backend);
	free(reader->clients);
	free(reader->paths);
	free(reader->span_overheads);
	sorter_clear(&clients->values);
	sorter_clear(&clients->spans);
	map_free(&clients->paths);
	map_free(&clients->units);
	map_free(&clients->network_shapes);
	map_free(&clients->threads);
	free(clients->path_key.data);
	free(clients->open_spans.all);
}
