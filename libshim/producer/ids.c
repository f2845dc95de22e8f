// SPDX-License-Identifier: MIT
#include <pmupipe.h>
#include <unistd.h>

#include "codec/timeline.h"
#include "ids.h"

/* Arm NN starts at 0, which cannot be told from "none" as an attribute. */
static uint64_t next_guid = 1;
static __thread uint32_t thread_id;

uint64_t pmupipe_draw_guids(uint64_t count)
{
	return __atomic_fetch_add(&next_guid, count, __ATOMIC_RELAXED);
}

uint64_t pmupipe_guid_dynamic(void)
{
	return pmupipe_draw_guids(1);
}

uint64_t pmupipe_guid_static(const char *text)
{
	return pmupipe_hash_guid(text);
}

uint32_t pmupipe_thread_id(void)
{
	if (!thread_id)
		thread_id = gettid();
	return thread_id;
}

void pmupipe_forget_thread_id(void)
{
	thread_id = 0;
}
