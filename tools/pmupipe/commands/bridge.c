// SPDX-License-Identifier: MIT
/* Offers the PMU to a pipe server, until a signal ends it. */
#include <pmupipe.h>
#include <signal.h>
#include <stdbool.h>

#include "base/clock.h"
#include "commands.h"
#include "options.h"
#include "record/source.h"
#include "util/text.h"

#define STATUS_EVERY_NS	(250 * NS_PER_MS)

static void take_user(const struct command_option *option, const char *name, const char *text)
{
	*(uint32_t *)option->to = parse_user(name, text);
}

/* Returns the events, or NULL. Each -e adds to them, as with perf. */
static char *parse(int argc, char **argv, struct pmupipe_service_options *service)
{
	char *events = NULL;
	const struct command_option options[] = {
		OPT_PROSE("Usage: pmupipe bridge [OPTIONS]\n"
			  "Offers the PMU's counters to gatord and samples what it\n"
			  "selects, until Ctrl-C.\n"),
		OPT_LIST('e', "event", "EVENTS", &events,
			 "what to offer (all that the cores announce)"),
		OPT_TEXT(0, "socket", "NAME", &service->socket,
			 "a path, or @abstract ($PMUPIPE_SOCKET, or gatord's)"),
		OPT_CALLBACK(0, "server-user", "USER", take_user, &service->server_uid,
			     "also accept a server of this user (root's and yours)"),
		{},
	};

	if (*parse_options(argc, argv, options, false))
		errx(EXIT_USAGE, "bridge takes no argument: name events with -e");
	return events;
}

static void print_problem(const char *message, void *context)
{
	warnx("%s", message);
}

static void check_service(int result)
{
	if (result < 0)
		errx(EXIT_FAILURE, "%s", pmupipe_service_error());
}

static void tell_status_until(struct pmupipe_service *service, const sigset_t *signals)
{
	const struct timespec interval = pmupipe_timespec(STATUS_EVERY_NS);
	bool connected = false;

	warnx("waiting for a server; Ctrl-C ends the bridge");
	while (sigtimedwait(signals, NULL, &interval) < 0) {
		if (connected == (pmupipe_service_get_state(service) == PMUPIPE_SERVICE_ACTIVE))
			continue;
		connected = !connected;
		warnx("%s", connected ? "connected" : "the server has left; waiting for another");
	}
}

int cmd_bridge(int argc, char **argv)
{
	struct pmupipe_service_options options = { sizeof(options), .log = print_problem };
	struct pmupipe_service_stats stats = { sizeof(stats) };
	char *events = parse(argc, argv, &options);
	struct pmupipe_service *service;
	sigset_t signals;
	int result;

	check_service(pmupipe_service_create(&service));
	if (pmupipe_service_configure(service, &options))
		errx(EXIT_USAGE, "%s", pmupipe_service_error());
	/* For the command's own advice, if there is no module or no PMU. */
	source_close(source_open(SOURCE_MODULE));
	check_service(pmupipe_backend_register_pmu(service, events));
	free(events);

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	check_service(pmupipe_service_start(service));
	tell_status_until(service, &signals);

	result = pmupipe_service_stop(service);
	pmupipe_service_get_stats(service, &stats);
	if (result)
		warnx("the server did not take the last samples");
	if (stats.dropped)
		warnx("dropped %s packets, because a server fell behind or left",
		      as_count(stats.dropped).text);
	pmupipe_service_destroy(service);
	return result ? EXIT_FAILURE : EXIT_SUCCESS;
}
