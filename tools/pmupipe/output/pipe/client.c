// SPDX-License-Identifier: MIT
/* One client's stream of the pipe protocol, with the spans of its rings put on the timeline. */
#include "codec/metadata.h"
#include "model/spans.h"
#include "output/export.h"
#include "read/content.h"
#include "timeline.h"

struct client_export {
	struct timeline_spans spans;
	bool has_metadata;
	bool has_directory;
	bool has_spans;
};

/* A client that had only rings has sent nothing that a timeline builds on. */
static void put_preamble(const struct client_export *export, const struct client *client)
{
	const struct pmupipe_metadata metadata = {
		TIMELINE_PACKET_BYTES, client->peer.pid, PMUPIPE_OWN_INFO, "",
		"pmupipe " PMUPIPE_VERSION, "",
	};
	uint8_t bytes[TIMELINE_PACKET_BYTES];
	struct pmupipe_writer writer = { bytes, sizeof(bytes) };

	if (!export->has_metadata)
		pmupipe_put_metadata(&writer, &metadata);
	if (!export->has_directory)
		pmupipe_put_timeline_directory(&writer);
	pmupipe_put_known_labels(&writer);
	fwrite(bytes, 1, writer.used, export->spans.out);
}

static void put_run(void *context, const struct client *client, const struct span_run *run)
{
	struct client_export *export = context;

	/* An adoption brings counts and no time, and the timeline has no place for those. */
	if (run->adopted)
		return;
	if (!export->has_spans)
		put_preamble(export, client);
	export->has_spans = true;
	timeline_spans_add(&export->spans, run);
}

bool export_pipe_client(struct capture *capture, uint32_t client, FILE *out)
{
	struct client_export export = { { out } };
	struct activity activity;
	unsigned int content = 0;
	struct item item;

	activity_init(&activity, capture);
	activity.observer = (struct activity_observer) { put_run, .context = &export };
	while (capture_next(capture, &item)) {
		const struct pmupipe_packet *packet = &item.packet;

		if (item.kind != ITEM_PACKET || item.client != client)
			continue;
		if (packet->type == PMUPIPE_PKT_SPANS)
			activity_add(&activity, &item);
		if (PMUPIPE_PKT_FAMILY(packet->type) == PMUPIPE_FAMILY_PRIVATE)
			continue;
		export.has_metadata |= packet->type == PMUPIPE_PKT_METADATA;
		export.has_directory |= packet->type == PMUPIPE_PKT_TIMELINE_DIRECTORY;
		content |= content_of(*packet);
		fwrite(pmupipe_packet_start(packet), 1, pmupipe_packet_bytes(packet), out);
	}
	activity_finish(&activity);
	timeline_spans_finish(&export.spans);
	activity_free(&activity);
	return content || export.has_spans;
}
