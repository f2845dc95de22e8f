/* SPDX-License-Identifier: MIT */
/* The packets of a chunk of names: see Documentation/capture-format.md. */
#ifndef PMUPIPE_CODEC_NAMES_H
#define PMUPIPE_CODEC_NAMES_H

#include "packet.h"

/* A u32 id, u32 flags, the object's path, and the function's name. */
#define PMUPIPE_PKT_FUNCTION	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 80)
#define PMUPIPE_PKT_RANGE	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 81)
/* A u64 id, and the path. */
#define PMUPIPE_PKT_CGROUP	PMUPIPE_PKT_TYPE(PMUPIPE_FAMILY_PRIVATE, 82)

/* It saves the link register but sets no frame pointer, so a stack lacks its caller. */
#define PMUPIPE_FUNCTION_NO_FRAME	(1U << 0)
/* Only an address: nothing says where its function begins, or that it is code. */
#define PMUPIPE_FUNCTION_UNBOUNDED	(1U << 1)

/* Where a function lies in a process, until a range of that pid has a later @since_ns. */
struct pmupipe_range {
	uint32_t pid;		/* 0 for the kernel */
	uint32_t function;
	uint64_t since_ns;
	uint64_t start;
	uint64_t size;		/* 0 if it only ends the earlier ones */
};

#endif
