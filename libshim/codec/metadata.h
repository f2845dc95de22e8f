/* SPDX-License-Identifier: MIT */
/* Stream metadata: the first packet of every client. */
#ifndef PMUPIPE_CODEC_METADATA_H
#define PMUPIPE_CODEC_METADATA_H

#include "packet.h"

#define PMUPIPE_PIPE_MAGIC	0x45495434

struct pmupipe_metadata {
	uint32_t largest_packet;
	uint32_t pid;
	const char *info;
	const char *hardware;
	const char *software;
	const char *process;
};

void pmupipe_put_metadata(struct pmupipe_writer *writer, const struct pmupipe_metadata *metadata);

#endif
