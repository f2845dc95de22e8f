// SPDX-License-Identifier: MIT
#include "chunk.h"
#include "packet.h"

/* The recorder's own instructions show in its counts, so the CPU does the checksums. */
#if defined(__aarch64__)
static inline uint64_t crc_word(uint64_t crc, uint64_t word)
{
	asm(".arch_extension crc\n\tcrc32cx %w0, %w0, %x1" : "+r" (crc) : "r" (word));
	return crc;
}

static inline uint64_t crc_byte(uint64_t crc, uint8_t byte)
{
	asm(".arch_extension crc\n\tcrc32cb %w0, %w0, %w1" : "+r" (crc) : "r" (byte));
	return crc;
}
#elif defined(__x86_64__)
static inline uint64_t crc_word(uint64_t crc, uint64_t word)
{
	asm("crc32q %1, %0" : "+r" (crc) : "r" (word));
	return crc;
}

static inline uint64_t crc_byte(uint64_t crc, uint8_t byte)
{
	asm("crc32b %1, %k0" : "+r" (crc) : "r" (byte));
	return crc;
}
#else
#error "pmupipe needs arm64 or x86-64"
#endif

uint32_t pmupipe_crc32c(const void *data, size_t length)
{
	const uint8_t *next = data;
	uint64_t crc = UINT32_MAX, pair[2];

	/* One instruction loads a pair. */
#pragma GCC unroll 16
	for (size_t pairs = length / sizeof(pair); pairs; pairs--, next += sizeof(pair)) {
		memcpy(pair, next, sizeof(pair));
		crc = crc_word(crc_word(crc, pair[0]), pair[1]);
	}
	for (length %= sizeof(pair); length; length--)
		crc = crc_byte(crc, *next++);
	return ~(uint32_t)crc;
}

static uint32_t header_crc(const struct pmupipe_chunk_header *header)
{
	return pmupipe_crc32c(header, offsetof(struct pmupipe_chunk_header, header_crc));
}

void pmupipe_chunk_seal(struct pmupipe_chunk_header *header, const void *payload)
{
	memcpy(header->magic, PMUPIPE_CHUNK_MAGIC, sizeof(header->magic));
	header->payload_crc = pmupipe_crc32c(payload, header->length);
	header->header_crc = header_crc(header);
}

bool pmupipe_chunk_header_valid(const struct pmupipe_chunk_header *header)
{
	return !memcmp(header->magic, PMUPIPE_CHUNK_MAGIC, sizeof(header->magic)) &&
	       header->length <= PMUPIPE_CHUNK_MAX_BYTES &&
	       header->header_crc == header_crc(header);
}

/* Mostly all, and then none is looked at. */
size_t pmupipe_chunk_share(struct pmupipe_reader packets)
{
	struct pmupipe_packet packet;

	if (pmupipe_left(&packets) <= PMUPIPE_CHUNK_MAX_BYTES)
		return pmupipe_left(&packets);

	packets = (struct pmupipe_reader) { packets.data + packets.at, PMUPIPE_CHUNK_MAX_BYTES };
	while (pmupipe_get_packet(&packets, &packet))
		;
	return packets.at;
}
