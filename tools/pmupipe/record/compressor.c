// SPDX-License-Identifier: MIT
#include <zstd.h>

#include "codec/columns.h"
#include "compressor.h"
#include "util/buffer.h"

/* The recorder's own instructions show in its counts, and higher levels gain little here. */
#define LEVEL		1
/* A shorter column gains less from its own code than that takes. */
#define MIN_BLOCK_BYTES	256

struct compressor {
	struct pmupipe_compressor public;	/* first, to get from one to the other */
	ZSTD_CCtx *zstd;
	struct buffer chunks;
	/* A client's chunks are small, so adjacent ones are joined. */
	struct pmupipe_chunk_header client;
	struct buffer client_packets;
	uint8_t columns[PMUPIPE_COLUMNS_MAX_BYTES];
};

/* Each column that varies gets a block, and so a code, of its own. False if @out is too small. */
static bool compress(ZSTD_CCtx *zstd, ZSTD_outBuffer *out, const uint8_t *from, size_t bytes,
		     struct pmupipe_main_columns columns)
{
	ZSTD_inBuffer in = { from };

	ZSTD_CCtx_reset(zstd, ZSTD_reset_session_only);
	ZSTD_CCtx_setPledgedSrcSize(zstd, bytes);
	for (size_t at = columns.start; columns.bytes >= MIN_BLOCK_BYTES && at < columns.end;
	     at += columns.bytes) {
		in.size = at + columns.bytes;
		if (memcmp(from + at, from + at + 1, columns.bytes - 1) != 0 &&
		    ZSTD_compressStream2(zstd, out, &in, ZSTD_e_flush))
			return false;
	}
	in.size = bytes;
	return !ZSTD_compressStream2(zstd, out, &in, ZSTD_e_end);
}

/* A payload that would not shrink stays as it is. */
static void put_chunk(struct compressor *compressor, struct pmupipe_chunk_header header,
		      const void *payload)
{
	uint8_t *to = buffer_end(&compressor->chunks, sizeof(header) + header.length);
	ZSTD_outBuffer out = { to + sizeof(header), header.length };
	struct pmupipe_main_columns longest = {};
	size_t columns = 0;

	if (header.type == PMUPIPE_CHUNK_RING)
		columns = pmupipe_to_columns(compressor->columns, payload, header.length, &longest);
	if (compress(compressor->zstd, &out, columns ? compressor->columns : payload,
		     columns ?: header.length, longest)) {
		header.type |= PMUPIPE_CHUNK_ZSTD | (columns ? PMUPIPE_CHUNK_COLUMNS : 0);
		header.length = out.pos;
	} else {
		memcpy(out.dst, payload, header.length);
	}
	pmupipe_chunk_seal(&header, out.dst);
	memcpy(to, &header, sizeof(header));
	compressor->chunks.used += sizeof(header) + header.length;
}

static void put_client_packets(struct compressor *compressor)
{
	compressor->client.length = compressor->client_packets.used;
	if (compressor->client.length)
		put_chunk(compressor, compressor->client, compressor->client_packets.data);
	compressor->client_packets.used = 0;
}

static void add(struct pmupipe_compressor *public, struct pmupipe_chunk_header header,
		const void *payload)
{
	struct compressor *compressor = (struct compressor *)public;
	struct buffer *packets = &compressor->client_packets;

	if (header.type != PMUPIPE_CHUNK_CLIENT || header.source != compressor->client.source ||
	    header.position != compressor->client.position + packets->used ||
	    packets->used + header.length > PMUPIPE_CHUNK_MAX_BYTES)
		put_client_packets(compressor);
	if (header.type != PMUPIPE_CHUNK_CLIENT) {
		put_chunk(compressor, header, payload);
		return;
	}
	if (!packets->used)
		compressor->client = header;
	buffer_add(packets, payload, header.length);
}

static struct iovec take(struct pmupipe_compressor *public)
{
	struct compressor *compressor = (struct compressor *)public;
	struct iovec chunks;

	put_client_packets(compressor);
	chunks = (struct iovec) { compressor->chunks.data, compressor->chunks.used };
	compressor->chunks.used = 0;
	return chunks;
}

struct pmupipe_compressor *compressor_new(void)
{
	struct compressor *compressor = zeroed(1, sizeof(*compressor));

	compressor->public = (struct pmupipe_compressor) { add, take };
	compressor->zstd = checked(ZSTD_createCCtx());
	ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_compressionLevel, LEVEL);
	return &compressor->public;
}

void compressor_free(struct pmupipe_compressor *public)
{
	struct compressor *compressor = (struct compressor *)public;

	if (!compressor)
		return;
	ZSTD_freeCCtx(compressor->zstd);
	free(compressor->chunks.data);
	free(compressor->client_packets.data);
	free(compressor);
}
