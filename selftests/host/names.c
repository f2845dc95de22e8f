// SPDX-License-Identifier: GPL-2.0-only
/* Event names and CPU lists. */
#include <pmupipe.h>

#include "codec/events.h"
#include "device/cpus.h"
#include "kselftest_harness.h"

static struct pmupipe_event_list list;
static struct pmupipe_error error;

TEST(events_go_by_perf_arm_and_raw_names)
{
	ASSERT_EQ(0, pmupipe_event_list_parse(&list, "cycles, L1D_Cache_Refill:u ,r4005:k,r0x8:uk",
					      &error));
	ASSERT_EQ(4, list.nr);
	EXPECT_EQ(0x11, list.events[0].code);
	EXPECT_EQ(0, list.events[0].flags);
	EXPECT_STREQ("L1D_Cache_Refill:u", list.events[1].name);
	EXPECT_EQ(0x03, list.events[1].code);
	EXPECT_EQ(PMUPIPE_EVENT_EXCLUDE_KERNEL, list.events[1].flags);
	EXPECT_EQ(0x4005, list.events[2].code);
	EXPECT_EQ(PMUPIPE_EVENT_EXCLUDE_USER, list.events[2].flags);
	EXPECT_EQ(0x08, list.events[3].code);
	EXPECT_EQ(0, list.events[3].flags);
}

TEST(every_listed_name_is_its_own)
{
	const struct pmupipe_event_info *info;
	unsigned int i;

	for (i = 0; (info = pmupipe_event_at(i)); i++) {
		ASSERT_EQ(0, pmupipe_event_list_parse(&list, info->name, &error));
		EXPECT_EQ(info->code, list.events[0].code);
	}
	EXPECT_GT(i, 64);
}

TEST(only_perfs_branches_fall_back)
{
	ASSERT_EQ(0, pmupipe_event_list_parse(&list, "branches,br_retired", &error));
	EXPECT_EQ(0x0c, list.events[0].fallback_code);
	EXPECT_EQ(0x21, list.events[1].fallback_code);
}

TEST(the_limit_on_events_is_exact)
{
	char text[1024] = "r100", *end = text + strlen(text);

	for (int i = 1; i < PMUPIPE_MAX_EVENTS; i++)
		end += sprintf(end, ",r%x", 0x100 + i);
	EXPECT_EQ(0, pmupipe_event_list_parse(&list, text, &error));
	sprintf(end, ",cycles");
	EXPECT_EQ(-ERANGE, pmupipe_event_list_parse(&list, text, &error));

	memset(text, 'x', 500);
	EXPECT_EQ(-EINVAL, pmupipe_event_list_parse(&list, text, &error));
}

TEST(cpu_lists_come_back_in_order)
{
	struct pmupipe_cpus cpus;
	char *text;

	ASSERT_EQ(0, pmupipe_cpus_parse(&cpus, "4095, 7-9,0,8,2-3", PMUPIPE_MAX_CPUS, &error));
	text = pmupipe_cpus_format(&cpus);
	EXPECT_STREQ("0,2-3,7-9,4095", text);
	free(text);

	EXPECT_EQ(-ENXIO, pmupipe_cpus_parse(&cpus, "0-4", 4, &error));
	EXPECT_EQ(-ENXIO, pmupipe_cpus_parse(&cpus, "99999999999999999999999", 4, &error));
}

TEST(braces_make_groups_and_share_a_modifier)
{
	static const char *const names[] = { "r1", "r2:u", "r3:u", "r4", "r5" };
	static const unsigned int groups[] = { 0, 1, 1, 2, 0 };

	ASSERT_EQ(0, pmupipe_event_list_parse(&list, "r1, { r2 , r3 }:u ,{r4},r5", &error));
	ASSERT_EQ(ARRAY_SIZE(names), list.nr);
	for (unsigned int i = 0; i < list.nr; i++) {
		EXPECT_STREQ(names[i], list.events[i].name);
		EXPECT_EQ(groups[i], list.events[i].group);
	}
	EXPECT_EQ(PMUPIPE_EVENT_EXCLUDE_KERNEL, list.events[2].flags);
}

TEST(an_event_can_be_renamed)
{
	char text[PMUPIPE_EVENT_TEXT_BYTES];

	ASSERT_EQ(0, pmupipe_event_list_parse(&list, "cycles,{cycles#2=cycles}:u", &error));
	EXPECT_STREQ("cycles#2:u", list.events[1].name);
	pmupipe_event_spell(text, &list.events[1]);
	EXPECT_STREQ("cycles#2:u=r11:u", text);
	EXPECT_EQ(-EEXIST, pmupipe_event_list_parse(&list, "r1,r1=r2", &error));
	EXPECT_EQ(-EINVAL, pmupipe_event_list_parse(&list, "=r2", &error));
	EXPECT_EQ(-EINVAL, pmupipe_event_list_parse(&list, "a b=r2", &error));
	EXPECT_EQ(-EINVAL, pmupipe_event_list_parse(&list, "a=", &error));
}

TEST(perfs_spellings_are_taken)
{
	static const struct {
		const char *text, *name;
		uint32_t flags;
	} cases[] = {
		{ "0x11" }, { "R11" }, { "r0x11" }, { "cycles:pppH" },
		{ "armv8_pmuv3/event=0x11/" },
		{ "armv8_pmuv3_0/event=17,long/" }, { "armv8_cortex_a76/cpu_cycles/" },
		{ "cycles,", "cycles" }, { "{cycles}, ", "cycles" },
		{ "armv8_pmuv3/config=0x11/u", .flags = PMUPIPE_EVENT_EXCLUDE_KERNEL },
		{ "{armv8_pmuv3/name=mine,event=0x11/}:k", "mine", PMUPIPE_EVENT_EXCLUDE_USER },
	};
	char spelt[PMUPIPE_EVENT_TEXT_BYTES];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_EQ(0, pmupipe_event_list_parse(&list, cases[i].text, &error));
		pmupipe_event_spell(spelt, list.events);
		ASSERT_EQ(0, pmupipe_event_list_parse(&list, spelt, &error));
		EXPECT_EQ(1, list.nr);
		EXPECT_EQ(PMUPIPE_CPU_CYCLES, list.events->code);
		EXPECT_EQ(cases[i].flags, list.events->flags);
		EXPECT_STREQ(cases[i].name ?: cases[i].text, list.events->name);
	}
}

TEST(bad_groups_are_refused)
{
	static const char *const texts[][2] = {
		{ "{", "brace" }, { "{r1", "brace" }, { "r1}", "brace" }, { "{r1,{r2}}", "brace" },
		{ "{r1}{r2}", "brace" }, { "{r1}r2", "brace" }, { "r1{r2}", "brace" },
		{ "{}", "no name" }, { "{r1,}", "no name" }, { ",{r1}", "no name" },
		{ "{r1}:x", "modifier" }, { "{r1:k}:u", "modifier" }, { "{r1},{r1}", "twice" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		ASSERT_GT(0, pmupipe_event_list_parse(&list, texts[i][0], &error));
		EXPECT_NE(NULL, strstr(error.text, texts[i][1]));
	}
}

TEST_HARNESS_MAIN
