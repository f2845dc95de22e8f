/* SPDX-License-Identifier: MIT */
/* Keeps a failed write from killing the program that links the library. */
#ifndef PMUPIPE_BASE_SIGNALS_H
#define PMUPIPE_BASE_SIGNALS_H

#include <errno.h>
#include <signal.h>

static inline void pmupipe_hold_write_signals(sigset_t *saved)
{
	sigset_t held;

	sigemptyset(&held);
	sigaddset(&held, SIGPIPE);
	sigaddset(&held, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &held, saved);
}

/* Discards the signal that came with the write's negative errno @err, if any. */
static inline void pmupipe_drop_write_signals(const sigset_t *saved, int err)
{
	const struct timespec at_once = {};
	sigset_t raised;

	if (err == -EPIPE || err == -EFBIG) {
		sigemptyset(&raised);
		sigaddset(&raised, err == -EPIPE ? SIGPIPE : SIGXFSZ);
		sigtimedwait(&raised, NULL, &at_once);
	}
	pthread_sigmask(SIG_SETMASK, saved, NULL);
}

#endif
