// SPDX-License-Identifier: GPL-2.0-only
/* A ring's memory, its mapping, and what is believed of its reader. */
#include <linux/overflow.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "ring.h"

/* Charged to the caller, and no reason to start the OOM killer. */
#define RING_GFP (GFP_MAPPABLE_ACCOUNT | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/* Of all captures; at most a quarter of the memory. */
static atomic_long_t total_pages;

static unsigned long owned_pages(u32 size)
{
	return PMUPIPE_RING_DATA_PAGE + (size >> PAGE_SHIFT);
}

static u32 part_bytes(const struct pmupipe_ring *ring)
{
	return ring->size / PMUPIPE_OVERWRITE_PARTS;
}

static void wake_readers(struct irq_work *work)
{
	wake_up_interruptible(container_of(work, struct pmupipe_ring, wake_work)->readers);
}

static int populate(struct pmupipe_ring *ring, int node)
{
	struct page **data = &ring->pages[PMUPIPE_RING_DATA_PAGE];
	unsigned long i, nr_data = ring->size >> PAGE_SHIFT;

	if (atomic_long_add_return(owned_pages(ring->size), &total_pages) > totalram_pages() / 4)
		return -ENOMEM;

	for (i = 0; i < owned_pages(ring->size); i++) {
		if (fatal_signal_pending(current))
			return -EINTR;
		ring->pages[i] = alloc_pages_node(node, RING_GFP, 0);
		if (!ring->pages[i])
			return -ENOMEM;
		cond_resched();
	}
	memcpy(data + nr_data, data, nr_data * sizeof(*data));

	ring->consumer = page_address(ring->pages[PMUPIPE_RING_CONSUMER_PAGE]);
	ring->producer = page_address(ring->pages[PMUPIPE_RING_PRODUCER_PAGE]);
	ring->data = vmap(data, 2 * nr_data, VM_MAP, PAGE_KERNEL);
	return ring->data ? 0 : -ENOMEM;
}

struct pmupipe_ring *pmupipe_ring_create(int node, const struct pmupipe_ring_options *options)
{
	struct pmupipe_ring *ring;

	ring = kvzalloc_node(struct_size(ring, pages, pmupipe_ring_map_pages(options->size)),
			     GFP_KERNEL_ACCOUNT, node);
	if (!ring)
		return NULL;

	ring->size = options->size;
	ring->watermark = options->watermark;
	ring->keep_from_ns = options->keep_from_ns;
	ring->check_at = ring->keep_from_ns ? part_bytes(ring) : ring->watermark;
	ring->woken_at_tail = U64_MAX;
	ring->readers = options->readers;
	init_irq_work(&ring->wake_work, wake_readers);
	if (populate(ring, node)) {
		pmupipe_ring_destroy(ring);
		return NULL;
	}
	return ring;
}

void pmupipe_ring_destroy(struct pmupipe_ring *ring)
{
	unsigned long i;

	irq_work_sync(&ring->wake_work);
	vunmap(ring->data);
	for (i = 0; i < owned_pages(ring->size) && ring->pages[i]; i++)
		put_page(ring->pages[i]);
	atomic_long_sub(owned_pages(ring->size), &total_pages);
	kvfree(ring);
}

int pmupipe_ring_mmap(struct pmupipe_ring *ring, struct vm_area_struct *vma,
		      unsigned long first_page)
{
	unsigned long i, nr_pages = vma_pages(vma);
	bool may_write = first_page == PMUPIPE_RING_CONSUMER_PAGE && nr_pages == 1;
	int err = 0;

	if (!(vma->vm_flags & VM_MAYSHARE) ||
	    first_page + nr_pages > pmupipe_ring_map_pages(ring->size))
		return -EINVAL;
	if (vma->vm_flags & VM_EXEC || (vma->vm_flags & VM_WRITE && !may_write))
		return -EPERM;

	vm_flags_mod(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP,
		     VM_MAYEXEC | (may_write ? 0 : VM_MAYWRITE));
	for (i = 0; i < nr_pages && !err; i++)
		err = vm_insert_page(vma, vma->vm_start + i * PAGE_SIZE,
				     ring->pages[first_page + i]);
	return err;
}

static bool believable(u64 claimed, u64 tail, u64 head)
{
	return claimed - tail <= head - tail;
}

/* The next packet is one that a reader can begin with. */
void pmupipe_ring_mark(struct pmupipe_ring *ring, u64 timestamp_ns)
{
	if (WARN_ON_ONCE(ring->nr_marks == ARRAY_SIZE(ring->marks)))
		return;
	ring->marks[ring->nr_marks++] = (struct pmupipe_mark) { ring->head, timestamp_ns };
	ring->check_at = ring->head + part_bytes(ring);
	ring->wants_mark = false;
}

static void give_up_oldest_part(struct pmupipe_ring *ring)
{
	if (!ring->nr_marks || ring->marks[0].timestamp_ns > READ_ONCE(*ring->keep_from_ns))
		return;

	ring->tail = ring->marks[0].position;
	memmove(ring->marks, ring->marks + 1, --ring->nr_marks * sizeof(*ring->marks));
	WRITE_ONCE(ring->producer->tail, ring->tail);
	/* The tail before our overwrites. Pairs with the reader's barrier after its copy. */
	smp_wmb();
}

static void follow_reader(struct pmupipe_ring *ring)
{
	/* Its reads before our overwrites. Pairs with the reader's release. */
	u64 claimed = smp_load_acquire(&ring->consumer->tail);

	if (believable(claimed, ring->tail, ring->head))
		/* The head before a tail that follows it; see pmupipe_ring_unread(). */
		smp_store_release(&ring->tail, claimed);
	else
		ring->bad_tails++;
}

void pmupipe_ring_refresh_tail(struct pmupipe_ring *ring)
{
	if (ring->keep_from_ns)
		give_up_oldest_part(ring);
	else
		follow_reader(ring);
}

/*
 * Below the watermark this runs about once, which keeps the reader's cache line
 * away. Above, it runs for every packet: the reader may catch up only in part,
 * and must then be woken as soon as the ring is at the watermark again.
 */
void pmupipe_ring_check_watermark(struct pmupipe_ring *ring)
{
	if (ring->keep_from_ns) {
		ring->wants_mark = true;
		return;
	}

	follow_reader(ring);
	if (ring->head - ring->tail < ring->watermark) {
		ring->check_at = ring->tail + ring->watermark;
		return;
	}
	if (ring->woken_at_tail == ring->tail)
		return;
	ring->woken_at_tail = ring->tail;
	/* A wait queue's lock sleeps on PREEMPT_RT. */
	irq_work_queue(&ring->wake_work);
}

/* May run beside the writer. */
u64 pmupipe_ring_unread(const struct pmupipe_ring *ring)
{
	/* Pairs with follow_reader(), so that tail <= head. */
	u64 tail = smp_load_acquire(&ring->tail);
	u64 claimed = READ_ONCE(ring->consumer->tail);
	u64 head = READ_ONCE(ring->head);

	return head - (believable(claimed, tail, head) ? claimed : tail);
}
