// SPDX-License-Identifier: MIT
#include "chunk.h"
#include "packet.h"

#define POLYNOMIAL	0x82f63b78U
#define PAIR_BYTES	(2 * sizeof(uint64_t))
#define BLOCK_BYTES	((size_t)8192)
/* x to the power of a block's bits, modulo the polynomial. */
#define BLOCK_FACTOR	0x28461564U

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

static inline uint64_t crc_pair(uint64_t crc, const uint8_t *bytes)
{
	uint64_t pair[2];

	/* One instruction loads a pair. */
	memcpy(pair, bytes, sizeof(pair));
	return crc_word(crc_word(crc, pair[0]), pair[1]);
}

/* As if a block of zeros followed: a product of polynomials, whose bits are reflected. */
static uint32_t skip_block(uint32_t crc)
{
	uint32_t product = 0;

	for (uint32_t factor = BLOCK_FACTOR; factor; factor <<= 1) {
		product ^= factor >> 31 ? crc : 0;
		crc = crc >> 1 ^ (crc & 1 ? POLYNOMIAL : 0);
	}
	return product;
}

uint32_t pmupipe_crc32c(const void *data, size_t length)
{
	const uint8_t *next = data;
	uint64_t crc = UINT32_MAX;

	/* An instruction's result takes three cycles, in which two more can begin. */
	for (; length >= 3 * BLOCK_BYTES; length -= 3 * BLOCK_BYTES, next += 2 * BLOCK_BYTES) {
		uint64_t second = 0, third = 0;

#pragma GCC unroll 16
		for (size_t pairs = BLOCK_BYTES / PAIR_BYTES; pairs; pairs--, next += PAIR_BYTES) {
			crc = crc_pair(crc, next);
			second = crc_pair(second, next + BLOCK_BYTES);
			third = crc_pair(third, next + 2 * BLOCK_BYTES);
		}
		crc = skip_block(skip_block(crc) ^ second) ^ third;
	}
#pragma GCC unroll 16
	for (size_t pairs = length / PAIR_BYTES; pairs; pairs--, next += PAIR_BYTES)
		crc = crc_pair(crc, next);
	for (length %= PAIR_BYTES; length; length--)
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
