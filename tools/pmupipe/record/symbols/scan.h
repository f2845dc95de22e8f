/* SPDX-License-Identifier: MIT */
/* Finds the addresses and cgroups in a ring that have not been seen before. */
#ifndef RECORD_SYMBOLS_SCAN_H
#define RECORD_SYMBOLS_SCAN_H

#include "codec/packet.h"
#include "device/cpus.h"
#include "mmap_events.h"

#define NR_SEEN	(1U << 15)

struct new_address {
	struct space *space;
	struct object *object;	/* NULL if it is in no file */
	uint64_t address;
	uint64_t offset;
};

struct scan {
	struct spaces spaces;
	struct mmap_events events;
	bool has_ips;
	uint64_t began_ns;			/* of the current batch */
	uint64_t followed_ns;			/* when the JITs' maps were last read */
	uint32_t running[PMUPIPE_MAX_CPUS];	/* a pid, or a PMUPIPE_ID_* */
	struct new_address *addresses;
	size_t nr_addresses;
	uint64_t *kernel_addresses;
	size_t nr_kernel_addresses;
	struct map cgroup_ids;			/* of uint64_t */
	/* A cache of addresses and of whole stacks, each mixed with its space's number. */
	uint64_t seen[NR_SEEN];
};

void scan_ring(struct scan *scan, unsigned int cpu, struct pmupipe_reader packets);

#endif
