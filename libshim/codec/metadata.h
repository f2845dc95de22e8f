/* SPDX-License-Identifier: MIT */
/* Stream metadata: the first packet of every client. */
#ifndef PMUPIPE_CODEC_METADATA_H
#define PMUPIPE_CODEC_METADATA_H

#include "packet.h"

#define PMUPIPE_PIPE_MAGIC	0x45495434
/* The info string of libpmupipe, which, unlike Arm NN, survives a server that closes. */
#define PMUPIPE_OWN_INFO	"pmupipe"
/* How much of a stream tells its byte order. */
#define PMUPIPE_OPENING_BYTES	(PMUPIPE_PKT_HEADER_BYTES + sizeof(uint32_t))

struct pmupipe_metadata {
	uint32_t largest_packet;
	uint32_t pid;
	const char *info;
	const char *hardware;
	const char *software;
	const char *process;
};

void pmupipe_put_metadata(struct pmupipe_writer *writer, const struct pmupipe_metadata *metadata);

/* Sets the byte order of @stream from its opening bytes. False if they are no client's. */
bool pmupipe_find_byte_order(struct pmupipe_reader *stream);
/* The strings point into @body. -EBADMSG, or -EPROTONOSUPPORT for the 2019 layout. */
int pmupipe_get_metadata(struct pmupipe_reader *body, struct pmupipe_metadata *metadata);

#endif
