/* SPDX-License-Identifier: MIT */
/* A capture's chunks, in the order of the file. For this directory alone. */
#ifndef READ_CAPTURE_H
#define READ_CAPTURE_H

#include <zstd.h>

#include "codec/chunk.h"
#include "codec/packet.h"
#include "description.h"
#include "names.h"
#include "util/buffer.h"
#include "util/map.h"

#define NR_UIDS	(UINT16_MAX + 1)

/* One client's stream. */
struct peer {
	uint64_t number;
	struct pmupipe_chunk_peer said;	/* the last chunk's, or all zero */
	uint64_t next;			/* where its next chunk should start */
	uint64_t reached;		/* as far as anything in the file says that it went */
	uint64_t read_bytes;
	unsigned int thread_id_bytes;
	struct client_decoder *decoder;	/* or NULL */
};

/* What it takes to expand a chunk, for one thread. Starts as all zero. */
struct chunk_scratch {
	ZSTD_DCtx *zstd;
	struct buffer compressed;
	struct buffer columns;
};

struct capture {
	struct description *description;
	int fd;
	uint64_t first_offset;		/* of a chunk */
	uint64_t size;
	uint32_t *event_by_uid;		/* see uid_entry() */
	struct map peers;
	struct names names;
	struct pmupipe_chunk_clock first_clock;
	uint64_t last_ring_chunks[PMUPIPE_MAX_CPUS];	/* by CPU: the offset, or 0 */
	bool has_unverified_events;

	struct chunk_scratch scratch;
	uint64_t progress_due_ns;	/* monotonic; 0 to show none */
	bool shows_progress;
};

struct chunk {
	struct pmupipe_chunk_header header;
	uint64_t offset;	/* of the payload */
};

/* Where to begin with chunk_next(). */
static inline struct chunk capture_start(const struct capture *capture)
{
	return (struct chunk) { .offset = capture->first_offset };
}

/* Whether it is compressed or not. */
static inline enum pmupipe_chunk_type chunk_type(const struct chunk *chunk)
{
	return chunk->header.type & ~(PMUPIPE_CHUNK_ZSTD | PMUPIPE_CHUNK_COLUMNS);
}

/* Moves on, past any damage, to a chunk whose header is sound and whose payload is all there. */
bool chunk_next(struct capture *capture, struct chunk *chunk);
/* These two return false, and the capture counts as damaged, unless all is there and sound. */
bool chunk_load(struct capture *capture, const struct chunk *chunk, struct buffer *payload);
bool capture_read_at(struct capture *capture, struct buffer *to, size_t length, uint64_t offset);
/* The two halves of chunk_load(). Any thread may do the first. The second returns @is_sound. */
bool chunk_read(int fd, struct chunk_scratch *scratch, const struct chunk *chunk,
		struct buffer *payload);
bool chunk_account(struct capture *capture, const struct chunk *chunk, bool is_sound);
void chunk_scratch_free(struct chunk_scratch *scratch);
/* After a pass over the file. */
void capture_clear_progress(struct capture *capture);

/* Takes over @fd, which must be seekable. NULL, with the reason, if it is no capture. */
struct capture *capture_open(int fd, struct description *description, struct pmupipe_error *error);
/* "-" is standard input. Ends the program if there is no capture to read. */
struct capture *capture_open_path(const char *path, struct description *description,
				  bool may_show_progress);
/* Takes what it needs from the chunks, and reads no payload of a ring or a client. */
void capture_describe(struct capture *capture);
/* With its description. Unless @path is NULL, it first says if parts were missing. */
void capture_close(struct capture *capture, const char *path);

/* Any of these may be NULL. */
struct capture_visitor {
	void (*on_ring)(void *context, const struct chunk *chunk, struct pmupipe_reader packets);
	void (*on_clock)(void *context, const struct pmupipe_chunk_clock *clock);
	/* Fails the body of a malformed packet. @after_hole: those before it are missing. */
	void (*on_packet)(void *context, struct peer *peer, struct pmupipe_packet *packet,
			  bool after_hole);
	void *context;
};

void capture_visit(struct capture *capture, const struct capture_visitor *visitor);

/* What a uid that means something has in the table. The others have 0. */
static inline uint32_t uid_entry(size_t event, unsigned int cpu)
{
	return (event + 1) * PMUPIPE_MAX_CPUS + cpu;
}

/* The index of the event that @uid names on @cpu, or NO_EVENT. */
static inline int capture_event(const struct capture *capture, unsigned int cpu, uint16_t uid)
{
	uint32_t entry = capture->event_by_uid[uid];

	return entry % PMUPIPE_MAX_CPUS == cpu ? (int)(entry / PMUPIPE_MAX_CPUS) - 1 : NO_EVENT;
}

/* For description_is_suspect(): first marks the events that may be, and then takes each count. */
void suspects_begin(struct capture *capture);
void suspects_add(struct capture *capture, size_t event, size_t type, uint64_t count);
/* From then on, capture_event() knows none that is still suspect. */
void suspects_hide(struct capture *capture);

#endif
