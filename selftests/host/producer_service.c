// SPDX-License-Identifier: GPL-2.0-only
/* The service: its states, its options, its files, and servers that come and go. */
#include <sched.h>
#include <sys/resource.h>

#include "producer/service.h"
#include "service_fixture.h"

#define STATE(name)	PMUPIPE_SERVICE_##name
#define STRANGER	12345

TEST_F(service, passes_through_its_four_states)
{
	EXPECT_EQ(STATE(UNINITIALISED), pmupipe_service_get_state(self->service));
	ASSERT_EQ(0, pmupipe_service_configure(self->service, &self->options));
	EXPECT_EQ(STATE(NOT_CONNECTED), pmupipe_service_get_state(self->service));
	ASSERT_EQ(0, pmupipe_service_start(self->service));
	EXPECT_EQ(STATE(WAITING_FOR_ACK), pmupipe_service_get_state(self->service));
	ASSERT_TRUE(shake_hands(self));
	EXPECT_EQ(STATE(ACTIVE), pmupipe_service_get_state(self->service));
	EXPECT_TRUE(finish_live(self));
	EXPECT_EQ(STATE(NOT_CONNECTED), pmupipe_service_get_state(self->service));
	EXPECT_EQ(0, pmupipe_service_reset(self->service));
	EXPECT_EQ(STATE(UNINITIALISED), pmupipe_service_get_state(self->service));
}

TEST_F(service, makes_only_legal_transitions)
{
	static const bool legal[4][4] = {
		{ 1, 1, 0, 0 }, { 0, 1, 1, 0 }, { 0, 1, 1, 1 }, { 0, 1, 0, 1 },
	};

	for (unsigned int from = 0; from < 4; from++) {
		for (unsigned int to = 0; to < 4; to++) {
			self->service->state = from;
			EXPECT_EQ(legal[from][to] ? 0 : -EINVAL,
				  pmupipe_set_state(self->service, to));
			EXPECT_EQ(legal[from][to] ? to : from, self->service->state);
		}
	}
}

TEST_F(service, repeats_its_metadata_and_obeys_nothing_until_the_ack)
{
	struct pmupipe_packet next;

	ASSERT_EQ(0, start_service(self));
	ASSERT_TRUE(mock_accept(self->listener, &self->heard));
	EXPECT_STREQ(PMUPIPE_OWN_INFO, self->heard.metadata.info);
	EXPECT_STREQ(program_invocation_short_name, self->heard.metadata.process);
	EXPECT_EQ(getpid(), self->heard.metadata.pid);

	say(&self->heard, PMUPIPE_PKT_ACTIVATE_TIMELINE);
	say(&self->heard, PMUPIPE_PKT_REQUEST_DIRECTORY);
	ASSERT_TRUE(eventually(times_logged("before the ack") == 2));
	ASSERT_TRUE(hear(&self->heard, &next));
	EXPECT_EQ(PMUPIPE_PKT_METADATA, next.type);
	EXPECT_FALSE(pmupipe_timeline_is_active(self->service));
	/* It has nothing for this server, so stopping does not wait for it. */
	EXPECT_EQ(0, pmupipe_service_stop(self->service));
}

TEST_F(service, answers_requests_and_ignores_the_rest)
{
	const uint32_t request[] = { PMUPIPE_PKT_REQUEST_DIRECTORY, 0 };

	ASSERT_TRUE(start_live(self));
	say(&self->heard, PMUPIPE_PKT_ACK);
	say(&self->heard, PMUPIPE_PKT_JOB_SELECTION);
	say(&self->heard, PMUPIPE_PKT_TYPE(0, 99));
	/* A command may come in pieces. */
	for (size_t i = 0; i < sizeof(request); i++) {
		say_bytes(&self->heard, (const char *)request + i, 1);
		usleep(1000);
	}
	EXPECT_EQ(443, hear_body(&self->heard, PMUPIPE_PKT_TIMELINE_DIRECTORY).size);
	EXPECT_EQ(2, self->heard.nr_directories);
	EXPECT_EQ(1, times_logged("unknown command 0x00630000"));
	EXPECT_EQ(1, times_logged("\n"));
}

TEST_F(service, leaves_a_server_that_sends_garbage)
{
	static char garbage[300000];

	memset(garbage, 0x7f, sizeof(garbage));
	ASSERT_TRUE(start_live(self));
	say_bytes(&self->heard, garbage, sizeof(garbage));
	EXPECT_TRUE(hear_the_rest(&self->heard));
	EXPECT_EQ(1, times_logged("is it a pipe server?"));
	EXPECT_TRUE(shake_hands(self));
}

TEST_F(service, attaches_to_a_late_server_and_owes_it_no_old_counts)
{
	ASSERT_EQ(0, add_counter(self->service, "jobs", 0));
	self->options.socket = "later";
	ASSERT_EQ(0, start_service(self));
	pmupipe_counter_add(self->service, 0, 1000);
	EXPECT_EQ(0, pmupipe_service_flush(self->service));
	EXPECT_EQ(STATE(NOT_CONNECTED), pmupipe_service_get_state(self->service));

	ASSERT_EQ(0, rename(SOCKET_PATH, "later"));
	ASSERT_TRUE(shake_hands(self));
	pmupipe_counter_add(self->service, 0, 7);
	ASSERT_TRUE(select_uids(&self->heard, 1000, 0));
	EXPECT_TRUE(finish_live(self));
	EXPECT_EQ(7, self->heard.totals[0]);
	EXPECT_EQ(0, times_logged("\n"));
}

TEST_F(service, survives_servers_that_die)
{
	ASSERT_EQ(0, add_counter(self->service, "jobs", 0));
	ASSERT_TRUE(start_live(self));
	for (int death = 0; death < 2; death++) {
		ASSERT_TRUE(select_uids(&self->heard, 100, 0));
		ASSERT_TRUE(switch_timeline(self, true));
		/* The first lets a write fail, as a dying process would. */
		if (death)
			heard_close(&self->heard);
		else
			shutdown(self->heard.fd, SHUT_RD);
		ASSERT_TRUE(eventually(!pmupipe_timeline_is_active(self->service)));
		ASSERT_TRUE(shake_hands(self));
	}
	EXPECT_TRUE(finish_live(self));
	EXPECT_EQ(0, self->heard.nr_values[0]);
	EXPECT_EQ(3, stats_of(self->service).connections);
}

TEST_F(service, gives_up_on_a_stalled_server)
{
	self->options.flush_timeout_ms = 50;
	self->options.nr_buffers = 32;
	ASSERT_TRUE(start_live(self));
	ASSERT_TRUE(switch_timeline(self, true));
	while (pmupipe_timeline_entity(self->service, 0, 1) != -ENOBUFS)
		;
	EXPECT_EQ(-ETIMEDOUT, pmupipe_service_flush(self->service));
	EXPECT_EQ(-ETIMEDOUT, pmupipe_service_stop(self->service));
	EXPECT_TRUE(error_says("flush_timeout_ms"));
	EXPECT_EQ(STATE(NOT_CONNECTED), pmupipe_service_get_state(self->service));
	EXPECT_LT(1, stats_of(self->service).dropped);
}

TEST_F(service, prefers_its_own_socket_to_the_environments)
{
	int other = mock_listen("other");

	setenv(PMUPIPE_SOCKET_VARIABLE, "other", true);
	ASSERT_TRUE(start_live(self));
	EXPECT_FALSE(pmupipe_timeline_is_active(self->service));
	EXPECT_FALSE(is_readable(other, 0));

	self->options.socket = NULL;
	ASSERT_EQ(0, start_service(self));
	EXPECT_TRUE(pmupipe_timeline_is_active(self->service));
	EXPECT_TRUE(mock_accept(other, &self->heard));
	close(other);
}

TEST_F(service, falls_back_to_gatords_socket)
{
	const struct sockaddr_un gatord = { AF_UNIX, "\0gatord_namespace" };

	if (unshare(CLONE_NEWNET) && unshare(CLONE_NEWUSER | CLONE_NEWNET))
		SKIP(return, "no network namespace of its own");
	close(self->listener);
	self->listener = socket(AF_UNIX, SOCK_STREAM, 0);
	ASSERT_EQ(0, bind(self->listener, (const struct sockaddr *)&gatord, 110));
	ASSERT_EQ(0, listen(self->listener, 1));
	ASSERT_EQ(0, pmupipe_service_start(self->service));
	EXPECT_TRUE(shake_hands(self));
}

TEST_F(service, refuses_a_strangers_server_unless_told_otherwise)
{
	/* A listener's credentials are those of its last listen(). */
	if (seteuid(STRANGER))
		SKIP(return, "it needs root");
	ASSERT_EQ(0, listen(self->listener, 8));
	ASSERT_EQ(0, seteuid(0));

	ASSERT_EQ(0, start_service(self));
	ASSERT_TRUE(eventually(times_logged("is run by uid 12345")));
	EXPECT_EQ(0, pmupipe_service_stop(self->service));
	EXPECT_EQ(0, stats_of(self->service).connections);
	while (is_readable(self->listener, 0)) {
		EXPECT_FALSE(mock_accept(self->listener, &self->heard));
		EXPECT_EQ(0, self->heard.stream.size);
	}

	self->options.server_uid = STRANGER;
	EXPECT_TRUE(start_live(self));
}

TEST_F(service, file_only_acknowledges_itself_and_samples_everything)
{
	struct pmupipe_packet ack, selection;
	uint8_t bytes[256];
	struct pmupipe_reader incoming = { bytes };

	self->options.period_ns = 100 * NS_PER_US;
	self->options.incoming_file = "in";
	ASSERT_EQ(0, pmupipe_counter_register_standard(self->service));
	ASSERT_EQ(0, start_file_only(self));
	pmupipe_counter_add(self->service, PMUPIPE_INFERENCES_RUN, 3);
	ASSERT_TRUE(eventually(stats_of(self->service).ticks >= 50));
	EXPECT_EQ(STATE(ACTIVE), pmupipe_service_get_state(self->service));
	ASSERT_EQ(5, add_counter(self->service, "late", 0));
	pmupipe_counter_add(self->service, 5, 9);
	ASSERT_TRUE(finish_file(self));

	EXPECT_FALSE(is_readable(self->listener, 0));
	for (int uid = 0; uid < 5; uid++)
		EXPECT_LT(50, self->heard.nr_values[uid]);
	EXPECT_EQ(3, self->heard.totals[PMUPIPE_INFERENCES_RUN]);
	EXPECT_EQ(9, self->heard.totals[5]);
	EXPECT_EQ(0, self->heard.nr_timeline_packets);
	EXPECT_EQ(self->heard.stream.size, stats_of(self->service).sent_bytes);

	incoming.size = read(open("in", O_RDONLY), bytes, sizeof(bytes));
	ASSERT_TRUE(pmupipe_get_packet(&incoming, &ack));
	EXPECT_EQ(PMUPIPE_PKT_ACK, ack.type);
	ASSERT_TRUE(pmupipe_get_packet(&incoming, &selection));
	EXPECT_EQ(100, pmupipe_get_selection_period(&selection.body));
}

TEST_F(service, copies_each_direction_to_a_file)
{
	const uint32_t said[] = {
		PMUPIPE_PKT_ACK, 0, PMUPIPE_PKT_ACTIVATE_TIMELINE, 0,
		PMUPIPE_PKT_SELECTION, 8, 1000, 4 << 16 | 2,
	};
	struct heard copy = {};
	uint8_t bytes[256];

	self->options.outgoing_file = "out";
	self->options.incoming_file = "in";
	ASSERT_EQ(0, pmupipe_counter_register_standard(self->service));
	ASSERT_TRUE(start_live(self));
	ASSERT_TRUE(switch_timeline(self, true));
	ASSERT_TRUE(select_uids(&self->heard, 1000, 2, 4));
	ASSERT_TRUE(finish_live(self));

	ASSERT_TRUE(hear_file(&copy, "out"));
	ASSERT_EQ(self->heard.stream.size, copy.stream.size);
	EXPECT_EQ(0, memcmp(self->heard.stream.data, copy.stream.data, copy.stream.size));
	heard_close(&copy);
	ASSERT_EQ(sizeof(said), read(open("in", O_RDONLY), bytes, sizeof(bytes)));
	EXPECT_EQ(0, memcmp(said, bytes, sizeof(said)));
}

TEST_F(service, tells_of_files_that_fail)
{
	self->options.outgoing_file = "missing/out";
	EXPECT_EQ(-ENOENT, start_service(self));
	EXPECT_TRUE(error_says("cannot create missing/out"));
	EXPECT_FALSE(is_readable(self->listener, 0));

	/* A copy that fails does not end the connection. */
	self->options.outgoing_file = "/dev/full";
	ASSERT_TRUE(start_live(self));
	EXPECT_EQ(-ENOSPC, pmupipe_service_stop(self->service));
	EXPECT_EQ(1, times_logged("cannot write /dev/full"));
}

TEST_F(service, outgrowing_the_file_size_limit_raises_no_signal)
{
	struct rlimit before, small = { 400, RLIM_INFINITY };
	int started, stopped;

	ASSERT_EQ(0, pmupipe_counter_register_standard(self->service));
	getrlimit(RLIMIT_FSIZE, &before);
	small.rlim_max = before.rlim_max;
	setrlimit(RLIMIT_FSIZE, &small);
	started = start_file_only(self);
	stopped = pmupipe_service_stop(self->service);
	setrlimit(RLIMIT_FSIZE, &before);
	EXPECT_EQ(0, started);
	EXPECT_EQ(-EFBIG, stopped);
}

TEST_F(service, reconfiguring_keeps_counters_and_resetting_does_not)
{
	uint64_t network;

	ASSERT_EQ(0, add_counter(self->service, "jobs", 0));
	ASSERT_EQ(0, pmupipe_network_load(self->service, &network));
	ASSERT_EQ(0, start_file_only(self));
	pmupipe_counter_add(self->service, 0, 2);

	self->options.flags = 0;
	self->options.outgoing_file = NULL;
	ASSERT_EQ(0, pmupipe_service_configure(self->service, &self->options));
	ASSERT_TRUE(hear_file(&self->heard, "out"));
	EXPECT_EQ(2, self->heard.totals[0]);
	ASSERT_TRUE(start_live(self));
	EXPECT_EQ(1, heard_nr_uids(&self->heard));

	ASSERT_EQ(0, pmupipe_service_reset(self->service));
	EXPECT_TRUE(hear_the_rest(&self->heard));
	EXPECT_FALSE(pmupipe_counter_is_registered(self->service, 0));
	EXPECT_EQ(0, stats_of(self->service).connections);
	ASSERT_EQ(0, add_counter(self->service, "jobs", 0));
	pmupipe_counter_increment(self->service, 0);
	self->options.flags = PMUPIPE_SERVICE_TIMELINE;
	ASSERT_EQ(0, start_file_only(self));
	ASSERT_TRUE(finish_file(self));
	EXPECT_EQ(1, self->heard.totals[0]);
	EXPECT_EQ(0, count_typed(&self->heard, "network"));
}

TEST_F(service, bad_options_are_explained_and_change_nothing)
{
	static char long_name[109];
	const size_t size = sizeof(self->options);
	const struct {
		struct pmupipe_service_options options;
		int err;
		const char *words;
	} cases[] = {
		{ { 8 }, -EINVAL, "set .size" },
		{ { size, .flags = 1 << 9 }, -EINVAL, "unknown flags" },
		{ { size, .flags = PMUPIPE_SERVICE_FILE_ONLY }, -EINVAL, "set outgoing_file" },
		{ { size, .outgoing_file = "a", .incoming_file = "a" }, -EINVAL, "name two" },
		{ { size, .socket = "" }, -EINVAL, "1 to 107" },
		{ { size, .socket = memset(long_name, 'x', 108) }, -EINVAL, "1 to 107" },
		{ { size, .period_ns = 99000 }, -ERANGE, "from 100 us" },
		{ { size, .period_ns = 100500 }, -ERANGE, "whole microseconds" },
		{ { size, .period_ns = 3601 * NS_PER_S }, -ERANGE, "to 1 h" },
		{ { size, .buffer_bytes = (16 << 20) + 1 }, -ERANGE, "16 MiB" },
	};
	struct {
		struct pmupipe_service_options known;
		uint64_t unknown;
	} newer = { self->options, 1 };

	ASSERT_TRUE(start_live(self));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(cases[i].err,
			  pmupipe_service_configure(self->service, &cases[i].options));
		EXPECT_TRUE(error_says(cases[i].words));
	}
	newer.known.size = sizeof(newer);
	EXPECT_EQ(-E2BIG, pmupipe_service_configure(self->service, &newer.known));
	EXPECT_EQ(STATE(ACTIVE), pmupipe_service_get_state(self->service));
	newer.unknown = 0;
	EXPECT_EQ(0, pmupipe_service_configure(self->service, &newer.known));
}

static long sleeps_so_far(void)
{
	struct rusage all, own;

	getrusage(RUSAGE_SELF, &all);
	getrusage(RUSAGE_THREAD, &own);
	return all.ru_nvcsw - own.ru_nvcsw;
}

TEST_F(service, an_idle_service_sleeps)
{
	uint64_t before_ns;
	long before;

#ifdef __SANITIZE_THREAD__
	SKIP(return, "the sanitizer has a thread that wakes");
#endif
	ASSERT_EQ(0, add_counter(self->service, "jobs", 0));
	ASSERT_TRUE(start_live(self));
	ASSERT_TRUE(switch_timeline(self, true));
	ASSERT_EQ(0, pmupipe_service_flush(self->service));
	before = sleeps_so_far();
	before_ns = pmupipe_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	usleep(600000);
	/* It may only now have gone to sleep, and it must not spin instead. */
	EXPECT_GE(3, sleeps_so_far() - before);
	EXPECT_GT(200 * NS_PER_MS, pmupipe_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - before_ns);
}

TEST_HARNESS_MAIN
