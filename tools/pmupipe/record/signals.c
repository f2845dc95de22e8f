// SPDX-License-Identifier: MIT
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "signals.h"

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };
static sigset_t original_mask, caught;
static volatile sig_atomic_t stop_request, pending;
static uint64_t trigger_ns;
static char last_words[96];
static volatile sig_atomic_t last_words_bytes;

static void give_up(int signal)
{
	struct pollfd messages = { STDERR_FILENO, POLLOUT };

	/* That may be the very pipe that is blocked. */
	if (last_words_bytes && poll(&messages, 1, 0) > 0)
		(void)!write(STDERR_FILENO, last_words, last_words_bytes);
	_exit(EXIT_BY_SIGNAL + signal);
}

static void on_signal(int signal)
{
	static uint64_t first_request_ns;

	pending = true;
	if (signal == SIGCHLD || signal == SIGPIPE)
		return;

	/* The way out of a blocked write. Some senders, like timeout(1), signal twice at once. */
	if (!stop_request)
		first_request_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);
	else if (pmupipe_clock_ns(CLOCK_MONOTONIC) - first_request_ns > NS_PER_S)
		give_up(signal);
	stop_request = signal;
}

static void on_trigger(int signal)
{
	pending = true;
	if (!__atomic_load_n(&trigger_ns, __ATOMIC_RELAXED))
		__atomic_store_n(&trigger_ns, pmupipe_clock_ns(CLOCK_MONOTONIC_RAW),
				 __ATOMIC_RELAXED);
}

static void catch(int signal)
{
	const struct sigaction action = {
		.sa_handler = signal == SIGUSR1 ? on_trigger : on_signal,
		.sa_flags = SA_RESTART,
	};

	sigaction(signal, &action, NULL);
	sigaddset(&caught, signal);
}

static bool is_ignored(int signal)
{
	struct sigaction inherited;

	return !sigaction(signal, NULL, &inherited) && inherited.sa_handler == SIG_IGN;
}

void signals_catch(void)
{
	catch(SIGCHLD);
	/* Progress on a closed stderr must not cost the capture. */
	catch(SIGPIPE);
	/* nohup means it. But shells ignore SIGINT after "&", and scripts still send it. */
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		if (stop_signals[i] != SIGHUP || !is_ignored(SIGHUP))
			catch(stop_signals[i]);
	sigprocmask(SIG_UNBLOCK, &caught, &original_mask);
}

void signals_catch_trigger(void)
{
	catch(SIGUSR1);
}

uint64_t signals_take_trigger_ns(void)
{
	return __atomic_exchange_n(&trigger_ns, 0, __ATOMIC_RELAXED);
}

void signals_mind_command(pid_t pid)
{
	last_words_bytes = !pid ? 0 :
		snprintf(last_words, sizeof(last_words),
			 "pmupipe: the command may still be running: end it with 'kill %d'\n", pid);
}

const sigset_t *signals_original_mask(void)
{
	return &original_mask;
}

int signals_stop_request(void)
{
	return stop_request;
}

bool signals_poll(struct pollfd *fds, nfds_t nr_fds, uint64_t deadline_ns)
{
	uint64_t now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);
	struct timespec timeout;
	sigset_t open_mask;
	bool has_come;

	pthread_sigmask(SIG_BLOCK, &caught, &open_mask);
	timeout = pmupipe_timespec(pending || deadline_ns < now_ns ? 0 : deadline_ns - now_ns);
	ppoll(fds, nr_fds, &timeout, &open_mask);
	has_come = pending;
	pending = false;
	pthread_sigmask(SIG_SETMASK, &open_mask, NULL);
	return has_come;
}
