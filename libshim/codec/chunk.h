/* SPDX-License-Identifier: MIT */
/* The framing of a capture file: see Documentation/capture-format.md. */
#ifndef PMUPIPE_CODEC_CHUNK_H
#define PMUPIPE_CODEC_CHUNK_H

#include "bytes.h"

#define PMUPIPE_FILE_MAGIC	"\x89PMUPIPE"
#define PMUPIPE_FILE_VERSION	1
/* With compression or PMUPIPE_SWITCHES_STATES. A reader that skipped those would go wrong. */
#define PMUPIPE_FILE_VERSION_LATEST	2

struct pmupipe_file_header {
	char magic[8];
	uint32_t version;
	uint32_t reserved;
};

#define PMUPIPE_CHUNK_MAGIC	"PPck"
#define PMUPIPE_CHUNK_MAX_BYTES	(1U << 20)
#define PMUPIPE_MAX_NOTES	(1U << 20)

enum pmupipe_chunk_type {
	PMUPIPE_CHUNK_NOTE = 1,
	PMUPIPE_CHUNK_CORES = 2,
	PMUPIPE_CHUNK_EVENT = 3,
	PMUPIPE_CHUNK_CLOCK = 4,
	PMUPIPE_CHUNK_RING = 5,
	PMUPIPE_CHUNK_END = 6,
	PMUPIPE_CHUNK_PEER = 7,
	PMUPIPE_CHUNK_CLIENT = 8,
	PMUPIPE_CHUNK_CLIENT_MORE = 9,
	PMUPIPE_CHUNK_NAMES = 10,
};

/* Added to a type: the payload is a Zstandard frame, and with the second that of its columns. */
#define PMUPIPE_CHUNK_ZSTD	(1U << 8)
#define PMUPIPE_CHUNK_COLUMNS	(1U << 9)

struct pmupipe_chunk_header {
	char magic[4];
	uint32_t type;
	uint32_t source;
	uint32_t length;
	uint64_t position;
	uint32_t payload_crc;
	uint32_t header_crc;	/* of the fields above */
};

struct pmupipe_chunk_clock {
	uint64_t raw_ns;
	uint64_t monotonic_ns;
	uint64_t realtime_ns;
};

enum pmupipe_peer_clock {
	PMUPIPE_PEER_CLOCK_RAW = 0,
	PMUPIPE_PEER_CLOCK_MONOTONIC = 1,
	PMUPIPE_PEER_CLOCK_REALTIME = 2,
	PMUPIPE_PEER_CLOCK_OTHER = 3,
};

#define PMUPIPE_PEER_BIG_ENDIAN	(1U << 0)
/* The launched or named process, or one that descends from it. */
#define PMUPIPE_PEER_TARGET	(1U << 1)
/* It was dropped for a malformed packet, so its data ends early. */
#define PMUPIPE_PEER_DROPPED	(1U << 2)
/* Nothing more of it follows. */
#define PMUPIPE_PEER_CLOSED	(1U << 3)

struct pmupipe_chunk_peer {
	uint32_t pid;		/* in the recorder's namespace; 0 if it has none there */
	uint32_t uid;
	uint32_t flags;
	uint32_t clock;
	uint64_t to_raw_ns;	/* for another clock: what to add, modulo 2^64 */
};

uint32_t pmupipe_crc32c(const void *data, size_t length);
/* Adds the magic and the checksums to a header that has its other fields. */
void pmupipe_chunk_seal(struct pmupipe_chunk_header *header, const void *payload);
bool pmupipe_chunk_header_valid(const struct pmupipe_chunk_header *header);
/* How much of a ring's @packets goes into one chunk. */
size_t pmupipe_chunk_share(struct pmupipe_reader packets);

#endif
