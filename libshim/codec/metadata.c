// SPDX-License-Identifier: MIT
#include <errno.h>

#include "metadata.h"

#define MAJOR_SHIFT	22
#define VERSION_1_0_0	(1U << MAJOR_SHIFT)
#define NR_STRINGS	4
#define FIXED_BYTES	40
#define NR_TYPES_2019	6

/* In Arm NN's order. */
static const uint32_t packet_types[] = {
	PMUPIPE_PKT_METADATA,
	PMUPIPE_PKT_ACK,
	PMUPIPE_PKT_DIRECTORY,
	PMUPIPE_PKT_REQUEST_DIRECTORY,
	PMUPIPE_PKT_SELECTION,
	PMUPIPE_PKT_JOB_SELECTION,
	PMUPIPE_PKT_ACTIVATE_TIMELINE,
	PMUPIPE_PKT_DEACTIVATE_TIMELINE,
	PMUPIPE_PKT_SAMPLE,
	PMUPIPE_PKT_PRE_JOB,
	PMUPIPE_PKT_POST_JOB,
	PMUPIPE_PKT_TIMELINE_DIRECTORY,
	PMUPIPE_PKT_TIMELINE,
};

void pmupipe_put_metadata(struct pmupipe_writer *writer, const struct pmupipe_metadata *metadata)
{
	const char *strings[NR_STRINGS] = {
		metadata->info, metadata->hardware, metadata->software, metadata->process,
	};
	size_t body = pmupipe_begin_packet(writer, PMUPIPE_PKT_METADATA), offsets, i;

	pmupipe_put_u32(writer, PMUPIPE_PIPE_MAGIC);
	pmupipe_put_u32(writer, VERSION_1_0_0);
	pmupipe_put_u32(writer, metadata->largest_packet);
	pmupipe_put_u32(writer, metadata->pid);

	/* An offset for each string and for the version table, and a reserved word. */
	offsets = writer->used;
	for (i = 0; i < NR_STRINGS + 2; i++)
		pmupipe_put_u32(writer, 0);
	for (i = 0; i < NR_STRINGS; i++, offsets += sizeof(uint32_t)) {
		pmupipe_put_offset(writer, offsets, body);
		pmupipe_put_text(writer, strings[i]);
	}

	pmupipe_put_offset(writer, offsets, body);
	pmupipe_put_u32(writer, ARRAY_SIZE(packet_types) << 16);
	for (i = 0; i < ARRAY_SIZE(packet_types); i++) {
		pmupipe_put_u32(writer, packet_types[i]);
		pmupipe_put_u32(writer, VERSION_1_0_0);
	}
	pmupipe_end_packet(writer, body);
}

bool pmupipe_find_byte_order(struct pmupipe_reader *stream)
{
	struct pmupipe_reader ahead = { stream->data, stream->size, stream->at };
	uint32_t type = pmupipe_get_u32(&ahead), magic;

	pmupipe_get_u32(&ahead);
	magic = pmupipe_get_u32(&ahead);
	stream->big_endian = magic == htobe32(PMUPIPE_PIPE_MAGIC);
	return type == PMUPIPE_PKT_METADATA && (stream->big_endian || magic == PMUPIPE_PIPE_MAGIC);
}

/* The version words never changed, but that table was short, with captures in family 1. */
static bool is_2019_table(struct pmupipe_reader *body)
{
	uint32_t entries = pmupipe_get_u32(body) >> 16;
	bool lists_capture = false;

	for (uint32_t i = 0; i < entries; i++) {
		lists_capture |= pmupipe_get_u32(body) == PMUPIPE_PKT_SAMPLE;
		pmupipe_get_u32(body);
	}
	return entries == NR_TYPES_2019 && !lists_capture;
}

int pmupipe_get_metadata(struct pmupipe_reader *body, struct pmupipe_metadata *metadata)
{
	const char **strings[NR_STRINGS] = {
		&metadata->info, &metadata->hardware, &metadata->software, &metadata->process,
	};
	uint32_t offsets[NR_STRINGS], i;
	bool is_2019;

	if (pmupipe_get_u32(body) != PMUPIPE_PIPE_MAGIC ||
	    pmupipe_get_u32(body) >> MAJOR_SHIFT != 1)
		return -EBADMSG;
	metadata->largest_packet = pmupipe_get_u32(body);
	metadata->pid = pmupipe_get_u32(body);
	for (i = 0; i < NR_STRINGS; i++)
		offsets[i] = pmupipe_get_u32(body);
	pmupipe_seek(body, pmupipe_get_u32(body));
	is_2019 = is_2019_table(body);

	for (i = 0; i < NR_STRINGS; i++) {
		/* That was its way to say "no string". */
		is_2019 |= !offsets[i];
		body->failed |= offsets[i] && offsets[i] < FIXED_BYTES;
		pmupipe_seek(body, offsets[i]);
		*strings[i] = pmupipe_get_text(body);
	}
	if (body->failed)
		return -EBADMSG;
	return is_2019 ? -EPROTONOSUPPORT : 0;
}
