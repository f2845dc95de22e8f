/* SPDX-License-Identifier: MIT */
/* Lets a thread that has time to spare load the chunks that another will soon need. */
#ifndef READ_PRELOADER_H
#define READ_PRELOADER_H

#include "capture.h"

struct preloader;

struct preloader *preloader_new(struct capture *capture);
void preloader_free(struct preloader *preloader);

/* For the thread that needs them: names the next chunk of a CPU's ring. */
void preloader_ask(struct preloader *preloader, const struct chunk *chunk);
/* The same thread's chunk_load() for a ring. It may exchange the memory of @payload. */
bool preloader_load(struct preloader *preloader, const struct chunk *chunk, struct buffer *payload);

/* For the other thread: loads one chunk, or returns false if none is asked for. */
bool preloader_work(struct preloader *preloader);

#endif
