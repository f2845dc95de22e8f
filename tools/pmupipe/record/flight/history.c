// SPDX-License-Identifier: MIT
#include "codec/timeline.h"
#include "history.h"
#include "span_past.h"
#include "timeline_past.h"
#include "util/map.h"

#define MAX_BYTES	(64U << 20)

/* Of each of these, the last that was removed is needed again. */
static const uint32_t lasting_types[] = {
	PMUPIPE_PKT_METADATA, PMUPIPE_PKT_DIRECTORY, PMUPIPE_PKT_TIMELINE_DIRECTORY,
};

struct past_client {
	uint64_t number;
	struct pmupipe_chunk_peer peer;
	bool has_left;
	size_t nr_kept;
	struct span_triggers triggers;

	/* What remains of the packets that were removed. */
	struct buffer lasting[ARRAY_SIZE(lasting_types)];
	struct span_past spans;
	struct timeline_past timeline;
	uint64_t drops;

	uint64_t position;	/* in the capture that is being written */
};

struct kept_packet {
	STAILQ_ENTRY(kept_packet) link;
	struct past_client *client;
	uint64_t arrival_ns;
	size_t bytes;
	uint8_t data[];
};

static bool is_big_endian(const struct past_client *client)
{
	return client->peer.flags & PMUPIPE_PEER_BIG_ENDIAN;
}

static struct pmupipe_packet packet_of(const struct kept_packet *kept)
{
	struct pmupipe_reader bytes = { kept->data, kept->bytes, 0, is_big_endian(kept->client) };
	struct pmupipe_packet packet;

	pmupipe_get_packet(&bytes, &packet);
	return packet;
}

static void forget_client(struct history *history, struct past_client *client)
{
	for (size_t i = 0; i < ARRAY_SIZE(client->lasting); i++)
		free(client->lasting[i].data);
	span_triggers_free(&client->triggers);
	span_past_free(&client->spans);
	timeline_past_free(&client->timeline);
	map_remove(&history->clients, client);
}

static void forget_if_over(struct history *history, struct past_client *client)
{
	if (client->has_left && !client->nr_kept)
		forget_client(history, client);
}

static void remember(struct past_client *client, const struct kept_packet *kept)
{
	struct pmupipe_packet packet = packet_of(kept);

	for (size_t i = 0; i < ARRAY_SIZE(lasting_types); i++) {
		if (packet.type == lasting_types[i]) {
			client->lasting[i].used = 0;
			buffer_add(&client->lasting[i], kept->data, kept->bytes);
		}
	}
	if (packet.type == PMUPIPE_PKT_TIMELINE_DIRECTORY)
		client->timeline.thread_id_bytes = pmupipe_get_timeline_directory(&packet.body);
	else if (packet.type == PMUPIPE_PKT_TIMELINE)
		timeline_past_add(&client->timeline, packet.body);
	else if (packet.type == PMUPIPE_PKT_SPANS)
		span_past_add(&client->spans, packet.body);
	else if (packet.type == PMUPIPE_PKT_DROPS)
		client->drops = pmupipe_get_u64(&packet.body);
}

/* Removes what came before @limit_ns, and whatever more there is no room for. */
static void remove_oldest(struct history *history, uint64_t limit_ns)
{
	struct kept_packet *kept;

	while ((kept = STAILQ_FIRST(&history->packets)) &&
	       (kept->arrival_ns < limit_ns || history->bytes > MAX_BYTES)) {
		if (kept->arrival_ns >= limit_ns)
			history->crowded_until_ns = kept->arrival_ns;
		STAILQ_REMOVE_HEAD(&history->packets, link);
		history->bytes -= sizeof(*kept) + kept->bytes;
		remember(kept->client, kept);
		kept->client->nr_kept--;
		forget_if_over(history, kept->client);
		free(kept);
	}
}

static void on_peer(void *context, unsigned int number, const struct pmupipe_chunk_peer *peer)
{
	struct history *history = context;
	struct past_client *client = map_get(&history->clients, number, sizeof(*client));

	if (!client->timeline.thread_id_bytes)
		timeline_past_init(&client->timeline);
	client->peer = *peer;
}

static void on_packet(void *context, unsigned int number, struct pmupipe_packet packet)
{
	uint64_t now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
	size_t bytes = pmupipe_packet_bytes(&packet);
	struct kept_packet *kept = zeroed(1, sizeof(*kept) + bytes);
	struct history *history = context;

	kept->client = map_find(&history->clients, number);
	kept->arrival_ns = now_ns;
	kept->bytes = bytes;
	memcpy(kept->data, pmupipe_packet_start(&packet), bytes);
	STAILQ_INSERT_TAIL(&history->packets, kept, link);
	history->bytes += sizeof(*kept) + bytes;
	kept->client->nr_kept++;

	if (packet.type == PMUPIPE_PKT_SPANS)
		span_triggers_add(&kept->client->triggers, &history->lookout, packet.body, false);
	remove_oldest(history,
		      MIN(history->keep_from_ns, now_ns - MIN(now_ns, history->retention_ns)));
}

static void on_leave(void *context, unsigned int number)
{
	struct history *history = context;
	struct past_client *client = map_find(&history->clients, number);

	client->has_left = true;
	forget_if_over(history, client);
}

static void on_open_spans(void *context, unsigned int number, struct pmupipe_reader body)
{
	struct history *history = context;
	struct past_client *client = map_find(&history->clients, number);

	span_triggers_add(&client->triggers, &history->lookout, body, true);
}

static void on_rings_read(void *context, struct server *server)
{
	struct history *history = context;

	server_peek_spans(server, on_open_spans, history);
	map_for_each(struct past_client, client, &history->clients)
		if (!client->has_left)
			span_triggers_check(&client->triggers, &history->lookout,
					    pmupipe_clock_ns(CLOCK_MONOTONIC_RAW));
}

void history_init(struct history *history, uint64_t retention_ns, struct lookout lookout)
{
	*history = (struct history) {
		.recipient = { on_peer, on_packet, on_leave, history },
		.lookout = lookout,
		.retention_ns = retention_ns,
		.keep_from_ns = UINT64_MAX,
	};
	if (lookout.conditions->nr_spans)
		history->recipient.on_rings_read = on_rings_read;
	STAILQ_INIT(&history->packets);
}

struct writer {
	struct spool *spool;
	struct history *history;
	struct window window;
	struct buffer packets;
};

static void send_packets(struct writer *writer, struct past_client *client)
{
	spool_add_packets(writer->spool, client->number, client->position, writer->packets.data,
			  writer->packets.used);
	client->position += writer->packets.used;
	writer->packets.used = 0;
}

static void introduce(struct writer *writer, struct past_client *client)
{
	client->position = 0;
	spool_add_peer(writer->spool, client->number, 0, &client->peer);
	for (size_t i = 0; i < ARRAY_SIZE(client->lasting); i++)
		if (client->lasting[i].used)
			buffer_add(&writer->packets, client->lasting[i].data,
				   client->lasting[i].used);
	timeline_past_replay(&client->timeline, &writer->packets, is_big_endian(client));
	span_past_announce(&client->spans, &writer->packets);
	send_packets(writer, client);
}

static void add_kept(struct buffer *packets, const struct kept_packet *kept, struct window window)
{
	struct pmupipe_packet packet = packet_of(kept);
	uint64_t drops;

	if (packet.type == PMUPIPE_PKT_SPANS) {
		span_past_select(&kept->client->spans, packets, packet.body, window);
		return;
	}
	buffer_add(packets, kept->data, kept->bytes);
	/* Those from before the window are not this capture's. */
	if (packet.type == PMUPIPE_PKT_DROPS && packet.body.size == sizeof(drops)) {
		drops = pmupipe_get_u64(&packet.body);
		drops -= MIN(drops, kept->client->drops);
		memcpy(packets->data + packets->used - sizeof(drops), &drops, sizeof(drops));
	}
}

static void add_open_spans(void *context, unsigned int number, struct pmupipe_reader body)
{
	struct writer *writer = context;
	struct past_client *client = map_find(&writer->history->clients, number);

	span_past_select(&client->spans, &writer->packets, body, writer->window);
	send_packets(writer, client);
}

void history_write(struct history *history, struct server *server, struct spool *spool,
		   struct window window)
{
	struct writer writer = { spool, history, window };
	struct kept_packet *kept, *next;

	remove_oldest(history, window.from_ns);
	map_for_each(struct past_client, client, &history->clients)
		introduce(&writer, client);
	for (kept = STAILQ_FIRST(&history->packets); kept; kept = next) {
		next = STAILQ_NEXT(kept, link);
		add_kept(&writer.packets, kept, window);
		if (!next || next->client != kept->client)
			send_packets(&writer, kept->client);
	}
	server_peek_spans(server, add_open_spans, &writer);
	free(writer.packets.data);
}

void history_free(struct history *history)
{
	remove_oldest(history, UINT64_MAX);
	map_for_each(struct past_client, client, &history->clients)
		forget_client(history, client);
}
