/* SPDX-License-Identifier: MIT */
/* The framing of the pipe protocol. */
#ifndef PMUPIPE_CODEC_PACKET_H
#define PMUPIPE_CODEC_PACKET_H

#include "bytes.h"
#include "pmupipe_packet.h"

#define PMUPIPE_PKT_METADATA		PMUPIPE_PKT_TYPE(0, 0)
#define PMUPIPE_PKT_ACK			PMUPIPE_PKT_TYPE(0, 1)
#define PMUPIPE_PKT_DIRECTORY		PMUPIPE_PKT_TYPE(0, 2)
#define PMUPIPE_PKT_REQUEST_DIRECTORY	PMUPIPE_PKT_TYPE(0, 3)
#define PMUPIPE_PKT_SELECTION		PMUPIPE_PKT_TYPE(0, 4)
#define PMUPIPE_PKT_JOB_SELECTION	PMUPIPE_PKT_TYPE(0, 5)
#define PMUPIPE_PKT_ACTIVATE_TIMELINE	PMUPIPE_PKT_TYPE(0, 6)
#define PMUPIPE_PKT_DEACTIVATE_TIMELINE	PMUPIPE_PKT_TYPE(0, 7)
#define PMUPIPE_PKT_PRE_JOB		PMUPIPE_PKT_TYPE(3, 8)
#define PMUPIPE_PKT_POST_JOB		PMUPIPE_PKT_TYPE(3, 9)
#define PMUPIPE_PKT_TIMELINE_DIRECTORY	PMUPIPE_PKT_TYPE(1, 0)
#define PMUPIPE_PKT_TIMELINE		PMUPIPE_PKT_TYPE(1, 1)

/* Between libpmupipe and its recorder only. The hello is empty, and allows the others. */
#define PMUPIPE_PKT_RECORDER_HELLO	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 64)
/* From the client: a u64, all the packets that it has dropped on this connection. */
#define PMUPIPE_PKT_DROPS		PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 65)

#define PMUPIPE_PKT_HEADER_BYTES	sizeof(struct pmupipe_pkt_header)
/* The protocol has no limit. Ours leaves 256 bytes for each of its 65,536 counters. */
#define PMUPIPE_PKT_MAX_BYTES		(16U << 20)

struct pmupipe_packet {
	uint32_t type;
	struct pmupipe_reader body;
};

/* Takes the next packet of @stream. If it is not all there, nothing is taken. */
static inline bool pmupipe_get_packet(struct pmupipe_reader *stream, struct pmupipe_packet *packet)
{
	struct pmupipe_reader ahead = *stream;

	*packet = (struct pmupipe_packet) { .body.big_endian = stream->big_endian };
	packet->type = pmupipe_get_u32(&ahead);
	packet->body.size = pmupipe_get_u32(&ahead);
	packet->body.data = pmupipe_get(&ahead, packet->body.size);
	if (ahead.failed)
		return false;
	*stream = ahead;
	return true;
}

/* Where a packet that was taken from a stream lies there, with its header. */
static inline const uint8_t *pmupipe_packet_start(const struct pmupipe_packet *packet)
{
	return packet->body.data - PMUPIPE_PKT_HEADER_BYTES;
}

static inline size_t pmupipe_packet_bytes(const struct pmupipe_packet *packet)
{
	return PMUPIPE_PKT_HEADER_BYTES + packet->body.size;
}

/* Returns where the body starts, for pmupipe_end_packet(). */
static inline size_t pmupipe_begin_packet(struct pmupipe_writer *writer, uint32_t type)
{
	pmupipe_put_u32(writer, type);
	pmupipe_put_u32(writer, 0);
	return writer->used;
}

static inline void pmupipe_end_packet(struct pmupipe_writer *writer, size_t body)
{
	pmupipe_put_offset(writer, body - sizeof(uint32_t), body);
}

static inline bool pmupipe_is_wide(const struct pmupipe_packet *packet)
{
	switch (packet->type) {
	case PMUPIPE_PKT_WIDE_SAMPLE:
	case PMUPIPE_PKT_WIDE_SWITCH:
	case PMUPIPE_PKT_WIDE_IP:
	case PMUPIPE_PKT_WIDE_STACK:
	case PMUPIPE_PKT_WIDE_SCHED:
		return true;
	default:
		return false;
	}
}

/* Takes the next (uid, value) of a sample or a switch whose other fields have been read. */
static inline bool pmupipe_get_pair(struct pmupipe_packet *sample, uint16_t *uid, uint64_t *value)
{
	struct pmupipe_reader *body = &sample->body;
	bool wide = pmupipe_is_wide(sample);
	size_t bytes = sizeof(*uid) + (wide ? sizeof(uint64_t) : sizeof(uint32_t));
	const struct pmupipe_pkt_pair *pair;

	/* Reading a capture is mostly this, so it checks the bounds just once. */
	if (pmupipe_left(body) < bytes) {
		pmupipe_get(body, pmupipe_left(body) ? bytes : 0);
		return false;
	}
	pair = (const void *)(body->data + body->at);
	body->at += bytes;
	*uid = pair->uid;
	*value = wide ? ((const struct pmupipe_pkt_wide_pair *)pair)->delta : pair->delta;
	if (__builtin_expect(body->big_endian, 0)) {
		*uid = be16toh(*uid);
		*value = wide ? be64toh(*value) : be32toh(*value);
	}
	return true;
}

#endif
