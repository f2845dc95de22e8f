// SPDX-License-Identifier: MIT
/* Offers the PMU to a pipe server, until a signal ends it. */
#include <pmupipe.h>
#include <pwd.h>
#include <signal.h>
#include <stdbool.h>

#include "base/clock.h"
#include "commands.h"
#include "record/source.h"
#include "util/memory.h"
#include "util/options.h"
#include "util/text.h"

#define STATUS_EVERY_NS	(250 * NS_PER_MS)

enum { OPTION_SOCKET = 256, OPTION_SERVER_USER };

static const struct syntax syntax = {
	"Usage: pmupipe bridge [OPTIONS]\n"
	"Offers the PMU's counters to gatord and samples what it selects, until Ctrl-C.\n"
	"\n"
	"  -e, --event EVENTS   what to offer (all that the cores announce)\n"
	"  --socket NAME        a path, or @abstract ($PMUPIPE_SOCKET, or gatord's)\n"
	"  --server-user USER   also accept a server of this user (root's and yours)\n",
	":he:",
	(const struct option[]) {
		{ "event", required_argument, NULL, 'e' },
		{ "socket", required_argument, NULL, OPTION_SOCKET },
		{ "server-user", required_argument, NULL, OPTION_SERVER_USER },
		{ "help", no_argument, NULL, 'h' },
		{},
	},
};

static uid_t parse_user(const char *text)
{
	const struct passwd *user = getpwnam(text);
	char *end;
	unsigned long uid = strtoul(text, &end, 10);

	if (user)
		return user->pw_uid;
	if (end == text || *end || uid >= (uid_t)-1)
		errx(EXIT_USAGE, "unknown user '%s': give a user's name or number", text);
	return uid;
}

/* Returns the events, or NULL. Each -e adds to them, as with perf. */
static char *parse_options(int argc, char **argv, struct pmupipe_service_options *options)
{
	char *events = NULL;
	int option;

	while ((option = next_option(argc, argv, &syntax)) != -1) {
		if (option == OPTION_SOCKET)
			options->socket = optarg;
		else if (option == OPTION_SERVER_USER)
			options->server_uid = parse_user(optarg);
		else
			extend_list(&events, optarg);
	}
	if (optind < argc)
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
	char *events = parse_options(argc, argv, &options);
	struct pmupipe_service *service;
	sigset_t signals;
	int result;

	check_service(pmupipe_service_create(&service));
	if (pmupipe_service_configure(service, &options))
		errx(EXIT_USAGE, "%s", pmupipe_service_error());
	/* For the command's own advice, if there is no module or no PMU. */
	source_close(source_open());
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
