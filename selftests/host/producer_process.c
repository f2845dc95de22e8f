// SPDX-License-Identifier: GPL-2.0-only
/* The default service, and what fork() and exit() do to a service. */
#include "producer/service.h"
#include "service_fixture.h"

/* The emulator and the sanitizers may be too slow for the default of a second. */
static struct pmupipe_service *patient_default(void)
{
	struct pmupipe_service *service = pmupipe_service_default();

	pmupipe_lock(service);
	service->options.flush_timeout_ms = PATIENCE_MS;
	pmupipe_unlock(service);
	return service;
}

/* Returns 0 in the child, whose default service finds the mock. */
static pid_t launch(void)
{
	setenv(PMUPIPE_SOCKET_VARIABLE, SOCKET_PATH, true);
	fflush(stdout);
	return fork();
}

static void infer(struct pmupipe_service *service, uint64_t network)
{
	uint64_t inference;

	pmupipe_inference_begin(service, network, &inference);
	pmupipe_inference_end(service, inference);
	pmupipe_counter_increment(service, PMUPIPE_INFERENCES_RUN);
}

TEST_F(service, a_program_that_exits_before_the_ack_loses_nothing)
{
	int exiting[2];
	pid_t child;

	ASSERT_EQ(0, pipe(exiting));
	child = launch();
	if (!child) {
		struct pmupipe_service *service = patient_default();
		uint64_t network;

		pmupipe_counter_register_standard(service);
		pmupipe_network_load(service, &network);
		infer(service, network);
		pmupipe_network_unload(service, network);
		/* That is not its to do. */
		pmupipe_service_destroy(service);
		close(exiting[1]);
		exit(service != pmupipe_service_default());
	}
	close(exiting[1]);
	ASSERT_TRUE(is_readable(exiting[0], PATIENCE_MS));
	ASSERT_TRUE(mock_accept(self->listener, &self->heard));
	EXPECT_TRUE(mock_record(&self->heard));
	EXPECT_TRUE(exits_cleanly(child));
	EXPECT_EQ(1, self->heard.totals[PMUPIPE_INFERENCES_RUN]);
	EXPECT_EQ(1, count_typed(&self->heard, "network"));
	EXPECT_EQ(1, count_typed(&self->heard, "inference"));
	EXPECT_EQ(3, count_messages(&self->heard, PMUPIPE_MSG_EVENT));
}

TEST_F(service, a_silent_recorder_does_not_keep_a_program_from_exiting)
{
	pid_t child = launch();

	if (!child)
		exit(pmupipe_timeline_entity(pmupipe_service_default(), 0, 1));
	EXPECT_TRUE(exits_cleanly(child));
}

/* As when a signal handler calls exit(). */
TEST_F(service, exiting_from_within_a_call_does_not_hang)
{
	pid_t child = launch();

	if (!child) {
		pmupipe_lock(pmupipe_service_default());
		exit(0);
	}
	EXPECT_TRUE(exits_cleanly(child));
}

TEST_F(service, a_child_becomes_a_client_of_its_own)
{
	struct heard second = {};
	uint64_t network;
	char pid[16];
	pid_t child;

	self->options.flags = PMUPIPE_SERVICE_TIMELINE;
	ASSERT_EQ(0, pmupipe_counter_register_standard(self->service));
	ASSERT_TRUE(start_live(self));
	ASSERT_TRUE(select_uids(&self->heard, NEVER_US, PMUPIPE_INFERENCES_RUN));
	ASSERT_EQ(0, pmupipe_network_load(self->service, &network));
	infer(self->service, network);
	child = fork();
	if (!child) {
		infer(self->service, network);
		infer(self->service, network);
		_exit(pmupipe_service_stop(self->service));
	}

	ASSERT_TRUE(mock_accept(self->listener, &second));
	EXPECT_TRUE(mock_record(&second));
	EXPECT_TRUE(exits_cleanly(child));
	EXPECT_EQ(child, second.metadata.pid);
	EXPECT_EQ(2, second.totals[PMUPIPE_INFERENCES_RUN]);
	EXPECT_EQ(2, count_typed(&second, "inference"));
	sprintf(pid, "%d", child);
	EXPECT_EQ(1, count_labels(&second, pid));
	EXPECT_EQ(child, second.messages[second.nr_messages - 2].thread);
	heard_close(&second);

	EXPECT_TRUE(finish_live(self));
	EXPECT_EQ(1, self->heard.totals[PMUPIPE_INFERENCES_RUN]);
	EXPECT_EQ(1, count_typed(&self->heard, "inference"));
}

TEST_F(service, a_child_that_does_not_use_it_holds_nothing_open)
{
	int hold[2];
	pid_t child;

	ASSERT_TRUE(start_live(self));
	ASSERT_EQ(0, pipe(hold));
	child = fork();
	if (!child) {
		close(hold[1]);
		_exit(!is_readable(hold[0], 2 * PATIENCE_MS));
	}
	EXPECT_TRUE(finish_live(self));
	EXPECT_FALSE(is_readable(self->listener, 0));
	close(hold[1]);
	EXPECT_TRUE(exits_cleanly(child));
}

TEST_F(service, a_child_writes_a_file_of_its_own)
{
	char name[32];
	pid_t child;

	ASSERT_EQ(0, add_counter(self->service, "jobs", 0));
	ASSERT_EQ(0, start_file_only(self));
	/* A thread that is starting holds locks of AddressSanitizer's, which fork() ignores. */
	ASSERT_EQ(0, pmupipe_service_flush(self->service));
	pmupipe_counter_add(self->service, 0, 5);
	child = fork();
	if (!child)
		_exit(pmupipe_counter_add(self->service, 0, 70) ?:
		      pmupipe_service_stop(self->service));
	ASSERT_TRUE(exits_cleanly(child));
	ASSERT_TRUE(finish_file(self));
	EXPECT_EQ(5, self->heard.totals[0]);
	sprintf(name, "out.%d", child);
	ASSERT_TRUE(hear_file(&self->heard, name));
	EXPECT_EQ(70, self->heard.totals[0]);
}

static void *infer_until_unloaded(void *service)
{
	uint64_t value, network;

	while (!pmupipe_counter_read(service, PMUPIPE_NETWORK_UNLOADS, &value) && !value) {
		pmupipe_network_load(service, &network);
		infer(service, network);
		pmupipe_network_unload(service, network);
		usleep(20);
	}
	return NULL;
}

TEST_F(service, forking_amid_busy_threads_leaves_no_lock_held)
{
	uint64_t inferences;
	pthread_t busy;

	self->options.period_ns = 100 * NS_PER_US;
	self->options.flags = PMUPIPE_SERVICE_TIMELINE;
	ASSERT_EQ(0, pmupipe_counter_register_standard(self->service));
	ASSERT_EQ(0, start_file_only(self));
	ASSERT_EQ(0, pthread_create(&busy, NULL, infer_until_unloaded, self->service));
	ASSERT_EQ(0, pmupipe_service_flush(self->service));
	ASSERT_TRUE(eventually(!pmupipe_counter_read(self->service, PMUPIPE_INFERENCES_RUN,
						     &inferences) && inferences));
	for (int i = 0; i < 20; i++) {
		pid_t child = fork();

		if (!child)
			_exit(pmupipe_timeline_entity(self->service, 0, 1) ?:
			      pmupipe_service_stop(self->service));
		EXPECT_TRUE(exits_cleanly(child));
	}
	pmupipe_counter_increment(self->service, PMUPIPE_NETWORK_UNLOADS);
	pthread_join(busy, NULL);
	EXPECT_TRUE(finish_file(self));
}

TEST_F(service, its_thread_takes_none_of_the_programs_signals)
{
	const struct timespec patience = { PATIENCE_MS / 1000 };
	sigset_t fatal;

	ASSERT_TRUE(start_live(self));
	sigemptyset(&fatal);
	sigaddset(&fatal, SIGUSR1);
	sigprocmask(SIG_BLOCK, &fatal, NULL);
	kill(getpid(), SIGUSR1);
	EXPECT_EQ(0, pmupipe_service_flush(self->service));
	EXPECT_EQ(SIGUSR1, sigtimedwait(&fatal, NULL, &patience));
}

TEST_HARNESS_MAIN
