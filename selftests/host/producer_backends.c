// SPDX-License-Identifier: GPL-2.0-only
/* Backends, and how a selection is split among them. */
#include <stdatomic.h>

#include "service_fixture.h"

/* The test reads it after a flush, or after stopping. */
struct provider {
	struct pmupipe_backend *backend;
	int result;
	char calls[256];
	int control_result;
	atomic_int nr_samples;
};

static struct provider first, second;

#define note(provider, ...) \
	sprintf((provider)->calls + strlen((provider)->calls), __VA_ARGS__)

static int activate(struct pmupipe_backend *backend, uint64_t period_ns, const uint16_t *ids,
		    size_t nr_ids, void *context)
{
	struct pmupipe_service *service = pmupipe_backend_service(backend);
	struct provider *provider = context;

	note(provider, "on %llu:", (unsigned long long)period_ns / 1000);
	for (size_t i = 0; i < nr_ids; i++)
		note(provider, " %u", ids[i]);
	note(provider, ";");
	provider->control_result = pmupipe_service_stop(service) + pmupipe_service_flush(service);
	pmupipe_timeline_entity(service, 0, pmupipe_guid_dynamic());
	return provider->result;
}

static void sample(struct pmupipe_backend *backend, void *context)
{
	((struct provider *)context)->nr_samples++;
}

static void deactivate(struct pmupipe_backend *backend, void *context)
{
	note((struct provider *)context, "off;");
}

static void in_child(void *context)
{
	note((struct provider *)context, "forked;");
}

static void release(void *context)
{
	note((struct provider *)context, "released;");
}

static int add_provider(struct pmupipe_service *service, struct provider *provider,
			const char *name, uint64_t min_interval_ns)
{
	const struct pmupipe_backend_info info = {
		sizeof(info), name, provider, activate, sample, deactivate, in_child, release,
		min_interval_ns,
	};

	return pmupipe_backend_register(service, &info, &provider->backend);
}

static int provide(struct provider *provider, unsigned int id, const char *name, uint32_t cores)
{
	struct pmupipe_counter_info info = counter_named(name);

	info.cores = cores;
	return pmupipe_backend_register_counter(provider->backend, id, &info);
}

/* The first has the uids 5 to 10 as ids 0 to 5, the second 11 and 12 as 300 and 0. */
static bool register_all(struct pmupipe_service *service)
{
	return !pmupipe_counter_register_standard(service) &&
	       !add_provider(service, &first, "first", 0) &&
	       !add_provider(service, &second, "second", 0) &&
	       provide(&first, 0, "a", 0) == 5 && provide(&first, 1, "b", 0) == 6 &&
	       provide(&first, 2, "c", 4) == 7 &&
	       provide(&second, 300, "d", 0) == 11 && provide(&second, 0, "e", 0) == 12;
}

static int report_one(struct provider *provider, uint64_t timestamp_ns, uint16_t id, uint64_t value)
{
	return pmupipe_backend_report(provider->backend, timestamp_ns, &id, &value, 1);
}

TEST_F(service, ids_map_both_ways)
{
	ASSERT_TRUE(register_all(self->service));
	for (int id = 0; id < 6; id++) {
		EXPECT_EQ(5 + id, pmupipe_backend_counter_uid(first.backend, id));
		EXPECT_EQ(id, pmupipe_backend_counter_id(first.backend, 5 + id));
	}
	EXPECT_EQ(12, pmupipe_backend_counter_uid(second.backend, 0));
	EXPECT_EQ(300, pmupipe_backend_counter_id(second.backend, 11));
	EXPECT_EQ(-ENOENT, pmupipe_backend_counter_uid(first.backend, 6));
	EXPECT_EQ(-ENOENT, pmupipe_backend_counter_uid(first.backend, 65536));
	EXPECT_EQ(-ENOENT, pmupipe_backend_counter_id(first.backend, 4));
	EXPECT_EQ(-ENOENT, pmupipe_backend_counter_id(first.backend, 11));
	EXPECT_EQ(-ENOENT, pmupipe_backend_counter_id(first.backend, 13));
}

TEST_F(service, clashes_are_refused)
{
	struct provider third = {};

	ASSERT_TRUE(register_all(self->service));
	EXPECT_EQ(-EEXIST, provide(&first, 5, "f", 0));
	EXPECT_EQ(-EEXIST, provide(&second, 298, "f", 3));
	EXPECT_TRUE(error_says("id 300 is taken"));
	EXPECT_EQ(-ERANGE, provide(&second, 65535, "f", 2));
	EXPECT_EQ(13, provide(&second, 65535, "f", 1));
	EXPECT_EQ(-EEXIST, add_provider(self->service, &third, "first", 0));
	EXPECT_EQ(-EINVAL, add_provider(self->service, &third, NULL, 0));
	EXPECT_EQ(-ERANGE, add_provider(self->service, &third, "third", UINT64_MAX));
	EXPECT_EQ(NULL, third.backend);
}

TEST_F(service, selections_are_cleaned_and_echoed)
{
	static const struct {
		uint32_t period_us, echoed_us;
		uint16_t uids[6], echoed[6];
		size_t nr_uids, nr_echoed;
	} cases[] = {
		{ 1000, 1000, { 12, 4, 4, 200, 7, 0 }, { 0, 4, 7, 12 }, 6, 4 },
		{ 1, 100, { 4 }, { 4 }, 1, 1 },
		{ 0, 0, { 4 }, { 4 }, 1, 1 },
		{ 20000, 20000, { 13, 65535 }, {}, 2, 0 },
	};

	ASSERT_TRUE(register_all(self->service));
	ASSERT_TRUE(start_live(self));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct pmupipe_reader echo;

		say_selection(&self->heard, cases[i].period_us, cases[i].uids, cases[i].nr_uids);
		echo = hear_body(&self->heard, PMUPIPE_PKT_SELECTION);
		EXPECT_EQ(cases[i].echoed_us, pmupipe_get_selection_period(&echo));
		ASSERT_EQ(2 * cases[i].nr_echoed, pmupipe_left(&echo));
		for (size_t j = 0; j < cases[i].nr_echoed; j++)
			EXPECT_EQ(cases[i].echoed[j], pmupipe_get_u16(&echo));
	}
}

TEST_F(service, each_backend_gets_its_share)
{
	ASSERT_TRUE(register_all(self->service));
	ASSERT_TRUE(start_live(self));
	ASSERT_TRUE(select_uids(&self->heard, 2000, 12, 9, 4, 5, 11));
	EXPECT_TRUE(eventually(first.nr_samples > 2 && second.nr_samples > 2));
	/* The first's share stays, then goes. */
	ASSERT_TRUE(select_uids(&self->heard, 2000, 5, 9, 12));
	ASSERT_TRUE(select_uids(&self->heard, 2000, 12));
	ASSERT_TRUE(select_uids(&self->heard, 3000, 12));
	ASSERT_TRUE(finish_live(self));
	ASSERT_EQ(0, pmupipe_service_reset(self->service));
	EXPECT_STREQ("on 2000: 0 4;off;released;", first.calls);
	EXPECT_STREQ("on 2000: 300 0;off;on 2000: 0;off;on 3000: 0;off;released;", second.calls);
}

TEST_F(service, no_counters_no_period_or_no_server_deactivates_all)
{
	ASSERT_TRUE(register_all(self->service));
	ASSERT_TRUE(start_live(self));
	for (int way = 0; way < 4; way++) {
		uint32_t before;

		ASSERT_TRUE(select_uids(&self->heard, 1000, 0, 5, 12));
		if (way == 0)
			say_selection(&self->heard, 1000, NULL, 0);
		else if (way == 1)
			say_selection(&self->heard, 0, (uint16_t[]) { 0, 5, 12 }, 3);
		else if (way == 2)
			say(&self->heard, PMUPIPE_PKT_SELECTION);
		else
			heard_close(&self->heard);
		ASSERT_TRUE(way < 3 ? hear_a(&self->heard, PMUPIPE_PKT_SELECTION) :
				      shake_hands(self));

		before = self->heard.nr_values[0];
		ASSERT_EQ(0, pmupipe_service_flush(self->service));
		EXPECT_STREQ("on 1000: 0;off;", first.calls);
		EXPECT_STREQ("on 1000: 0;off;", second.calls);
		*first.calls = '\0';
		*second.calls = '\0';
		ASSERT_EQ(0, pmupipe_service_flush(self->service));
		say(&self->heard, PMUPIPE_PKT_REQUEST_DIRECTORY);
		ASSERT_TRUE(hear_a(&self->heard, PMUPIPE_PKT_DIRECTORY));
		EXPECT_EQ(before, self->heard.nr_values[0]);
	}
}

TEST_F(service, an_activation_error_is_logged_and_stops_nobody_else)
{
	first.result = -EIO;
	ASSERT_TRUE(register_all(self->service));
	ASSERT_TRUE(start_live(self));
	ASSERT_TRUE(select_uids(&self->heard, 1000, 0, 5, 12));
	EXPECT_TRUE(eventually(second.nr_samples > 2));
	ASSERT_TRUE(finish_live(self));
	EXPECT_EQ(1, times_logged("cannot activate the backend 'first'"));
	EXPECT_STREQ("on 1000: 0;", first.calls);
	EXPECT_EQ(0, atomic_load(&first.nr_samples));
	EXPECT_LT(2, self->heard.nr_values[0]);
}

TEST_F(service, reports_keep_their_timestamps_and_only_what_is_selected)
{
	const uint16_t ids[] = { 0, 1, 5 };
	const uint64_t values[] = { 10, 20, UINT64_C(3) << 32 };

	ASSERT_TRUE(register_all(self->service));
	ASSERT_TRUE(start_live(self));
	ASSERT_TRUE(select_uids(&self->heard, NEVER_US, 5, 10, 11));
	ASSERT_EQ(0, pmupipe_service_flush(self->service));

	EXPECT_EQ(-ENOENT, report_one(&first, 1, 300, 1));
	EXPECT_EQ(0, report_one(&second, 777, 300, 5));
	ASSERT_TRUE(hear_a(&self->heard, PMUPIPE_PKT_SAMPLE));
	EXPECT_EQ(777, self->heard.timestamp_ns);
	EXPECT_EQ(5, self->heard.last[11]);

	EXPECT_EQ(0, pmupipe_backend_report(first.backend, 123, ids, values, 3));
	ASSERT_TRUE(finish_live(self));
	EXPECT_EQ(123, self->heard.timestamp_ns);
	EXPECT_EQ(10, self->heard.totals[5]);
	EXPECT_EQ(0, self->heard.nr_values[6]);
	EXPECT_EQ(values[2], self->heard.totals[10]);
}

TEST_F(service, dropped_and_early_reports_lose_no_count)
{
	uint64_t total = 1;

	self->options.nr_buffers = 2;
	self->options.buffer_bytes = 4096;
	ASSERT_TRUE(register_all(self->service));
	ASSERT_TRUE(start_live(self));
	EXPECT_EQ(0, report_one(&first, 1, 0, 1));
	ASSERT_TRUE(select_uids(&self->heard, NEVER_US, 5));
	do
		total++;
	while (report_one(&first, total, 0, 1) != -ENOBUFS);
	ASSERT_TRUE(finish_live(self));
	EXPECT_EQ(total, self->heard.totals[5]);
	EXPECT_EQ(1, stats_of(self->service).dropped);
}

TEST_F(service, a_backend_can_ask_to_be_sampled_less_often)
{
	ASSERT_EQ(0, add_provider(self->service, &first, "first", 3600 * NS_PER_S));
	ASSERT_EQ(0, add_provider(self->service, &second, "second", 0));
	ASSERT_EQ(0, provide(&first, 0, "a", 0));
	ASSERT_EQ(1, provide(&second, 0, "b", 0));
	ASSERT_EQ(0, start_file_only(self));
	ASSERT_TRUE(eventually(second.nr_samples > 3));
	EXPECT_EQ(0, atomic_load(&first.nr_samples));
	ASSERT_EQ(0, pmupipe_service_flush(self->service));
	EXPECT_EQ(1, atomic_load(&first.nr_samples));
}

TEST_F(service, callbacks_may_write_the_timeline_but_not_wait_for_themselves)
{
	self->options.flags = PMUPIPE_SERVICE_TIMELINE;
	ASSERT_TRUE(register_all(self->service));
	ASSERT_EQ(0, start_file_only(self));
	ASSERT_TRUE(finish_file(self));
	EXPECT_EQ(2, count_messages(&self->heard, PMUPIPE_MSG_ENTITY));
	EXPECT_EQ(2 * -EDEADLK, first.control_result);
}

TEST_F(service, a_child_activates_its_backends_anew)
{
	pid_t child;

	ASSERT_TRUE(register_all(self->service));
	ASSERT_EQ(0, start_file_only(self));
	ASSERT_EQ(0, pmupipe_service_flush(self->service));
	child = fork();
	if (!child)
		_exit(pmupipe_service_flush(self->service) || pmupipe_service_stop(self->service) ||
		      strcmp(second.calls, "on 10000: 300 0;forked;on 10000: 300 0;off;"));
	EXPECT_TRUE(exits_cleanly(child));
}

TEST_F(service, the_pmu_needs_the_module)
{
	bool absent = access("/dev/pmupipe", F_OK);

	EXPECT_EQ(absent, pmupipe_backend_register_pmu(self->service, NULL) == -ENOENT);
	EXPECT_EQ(absent, error_says("load the pmupipe module"));
}

TEST_HARNESS_MAIN
