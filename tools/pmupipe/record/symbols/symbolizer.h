/* SPDX-License-Identifier: MIT */
/*
 * Names the addresses and cgroups in the rings, so that a capture needs nothing else. It notes
 * which file an address is in as soon as it sees it, and reads the files only now and then.
 * Where one is taken, NULL does nothing.
 */
#ifndef RECORD_SYMBOLS_SYMBOLIZER_H
#define RECORD_SYMBOLS_SYMBOLIZER_H

#include <poll.h>

#include "record/source.h"

/* @history_ns is a flight recorder's, or 0. @pids are processes to follow, or NULL. */
struct symbolizer *symbolizer_new(struct source *source, uint64_t history_ns, const pid_t *pids);
void symbolizer_free(struct symbolizer *symbolizer);

/* A pmupipe_ring_watcher. Each CPU's packets must come in order. */
void symbolizer_scan(void *symbolizer, unsigned int cpu, struct pmupipe_reader packets);
/* Writes the names of what it has seen. Unless @is_urgent, it may leave that for later. */
int symbolizer_write(struct symbolizer *symbolizer, struct pmupipe_stream *stream, bool is_urgent);
/* For another capture, which needs all names anew. */
void symbolizer_restart(struct symbolizer *symbolizer);

/* signals_poll(), during which it follows the processes. @fds has room for one more. */
void symbolizer_sleep(struct symbolizer *symbolizer, struct pollfd *fds, nfds_t nr_fds,
		      uint64_t deadline_ns);
/* How soon it must see the rings again, if that is sooner than @interval_ns. */
uint64_t symbolizer_interval_ns(const struct symbolizer *symbolizer, uint64_t interval_ns);

#endif
