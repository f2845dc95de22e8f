/* SPDX-License-Identifier: MIT */
/* The ids that messages carry. */
#ifndef PMUPIPE_PRODUCER_IDS_H
#define PMUPIPE_PRODUCER_IDS_H

#include <stdint.h>

/* The first of @count dynamic GUIDs. */
uint64_t pmupipe_draw_guids(uint64_t count);
/* gettid(), without the system call. */
uint32_t pmupipe_thread_id(void);
void pmupipe_forget_thread_id(void);

#endif
