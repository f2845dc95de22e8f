/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_RING_H
#define PMUPIPE_RING_H

#include <linux/irq_work.h>
#include <linux/mm_types.h>
#include <linux/wait.h>

#include "pmupipe_ioctl.h"

/* The layout of a ring's mapping, in pages. */
enum {
	PMUPIPE_RING_CONSUMER_PAGE,
	PMUPIPE_RING_PRODUCER_PAGE,
	PMUPIPE_RING_DATA_PAGE,
};

struct pmupipe_ring_options {
	u32 size;
	u32 watermark;
	wait_queue_head_t *readers;
	const u64 *keep_from_ns;	/* NULL unless it overwrites; then, only what is older */
};

/* Where an overwriting ring can be cut. */
struct pmupipe_mark {
	u64 position;
	u64 timestamp_ns;
};

/*
 * A ring with one writer at a time. Positions run freely. The kernel's own
 * are kept here, where user space cannot reach them.
 */
struct pmupipe_ring {
	void *data;		/* mapped twice, so a write never splits */
	u64 head;
	u64 tail;		/* the last believable consumer position, or a mark's */
	u64 check_at;		/* the head that may reach the watermark, or needs a mark */
	u32 size;
	u32 watermark;
	bool wants_mark;
	struct pmupipe_ring_producer *producer;
	struct pmupipe_ring_consumer *consumer;
	u64 woken_at_tail;	/* one wake-up is enough until the reader moves */
	u64 bad_tails;
	struct irq_work wake_work;
	wait_queue_head_t *readers;
	const u64 *keep_from_ns;
	/* Those after the tail, oldest first. They are at least a part apart. */
	unsigned int nr_marks;
	struct pmupipe_mark marks[PMUPIPE_OVERWRITE_PARTS];
	struct page *pages[];	/* in the order of the mapping */
};

static inline unsigned long pmupipe_ring_map_pages(u32 size)
{
	return PMUPIPE_RING_DATA_PAGE + 2 * (size >> PAGE_SHIFT);
}

struct pmupipe_ring *pmupipe_ring_create(int node, const struct pmupipe_ring_options *options);
void pmupipe_ring_destroy(struct pmupipe_ring *ring);
int pmupipe_ring_mmap(struct pmupipe_ring *ring, struct vm_area_struct *vma,
		      unsigned long first_page);
u64 pmupipe_ring_unread(const struct pmupipe_ring *ring);

/* The rest is for the writer alone. */
void pmupipe_ring_refresh_tail(struct pmupipe_ring *ring);
void pmupipe_ring_check_watermark(struct pmupipe_ring *ring);
void pmupipe_ring_mark(struct pmupipe_ring *ring, u64 timestamp_ns);

/* Room, once found, lasts until it is written to: the tail never goes back. */
static inline bool pmupipe_ring_has_known_room(const struct pmupipe_ring *ring, u32 bytes)
{
	return ring->head + bytes - ring->tail <= ring->size;
}

static inline bool pmupipe_ring_has_room(struct pmupipe_ring *ring, u32 bytes)
{
	if (likely(pmupipe_ring_has_known_room(ring, bytes)))
		return true;
	pmupipe_ring_refresh_tail(ring);
	return pmupipe_ring_has_known_room(ring, bytes);
}

static inline void *pmupipe_ring_cursor(const struct pmupipe_ring *ring)
{
	return ring->data + (ring->head & (ring->size - 1));
}

/* Up to this head, @spare bytes stay free and nothing needs checking. It never goes back. */
static inline u64 pmupipe_ring_quiet_until(const struct pmupipe_ring *ring, u32 spare)
{
	u64 full_at = ring->tail + ring->size - spare;

	return (s64)(full_at - ring->check_at) < 0 ? full_at : ring->check_at;
}

/* Publishes @bytes that were written at the cursor, in a ring that stays quiet. */
static inline void pmupipe_ring_publish(struct pmupipe_ring *ring, u32 bytes)
{
	u64 head = ring->head + bytes;

	WRITE_ONCE(ring->head, head);
	/* Packets before the head. Pairs with the reader's acquire of it. */
	smp_store_release(&ring->producer->head, head);
}

static inline void pmupipe_ring_check(struct pmupipe_ring *ring)
{
	if (unlikely((s64)(ring->head - ring->check_at) >= 0))
		pmupipe_ring_check_watermark(ring);
}

/* The same in any ring. */
static inline void pmupipe_ring_commit(struct pmupipe_ring *ring, u32 bytes)
{
	pmupipe_ring_publish(ring, bytes);
	pmupipe_ring_check(ring);
}

#endif
