// SPDX-License-Identifier: MIT
#include "metadata.h"

#define VERSION_1_0_0	(1U << 22)
#define NR_STRINGS	4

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
