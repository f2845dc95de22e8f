/* SPDX-License-Identifier: MIT */
/* Ctrl-C and its kin, and a child's exit, as the end of a wait. */
#ifndef RECORD_SIGNALS_H
#define RECORD_SIGNALS_H

#include <poll.h>
#include <signal.h>
#include <stdint.h>

#define EXIT_BY_SIGNAL	128
#define NO_DEADLINE	UINT64_MAX

void signals_catch(void);
/* SIGUSR1 too. Call it first. */
void signals_catch_trigger(void);
/* When the first SIGUSR1 since the last call came, on the raw clock, or 0. */
uint64_t signals_take_trigger_ns(void);
/* The command that an exit from a handler would leave running, or 0. */
void signals_mind_command(pid_t pid);
const sigset_t *signals_original_mask(void);
/* The signal that asked us to stop, or 0. */
int signals_stop_request(void);
/*
 * poll() until @deadline_ns of CLOCK_MONOTONIC. It also returns for any signal
 * since it last returned, so none slips in between a check and the wait.
 */
bool signals_poll(struct pollfd *fds, nfds_t nr_fds, uint64_t deadline_ns);

#endif
