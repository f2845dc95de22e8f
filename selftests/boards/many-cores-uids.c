// SPDX-License-Identifier: GPL-2.0-only
/* Each event takes a uid per CPU, and the protocol has 65,536. */
#include "raw_system.h"

#include <pmupipe.h>

#define PER_SELECTION	4

static int select_codes(struct pmupipe_device *device, unsigned int first, unsigned int count)
{
	char events[PER_SELECTION * sizeof(",rffff")], *end = events;
	const struct pmupipe_selection selection = { sizeof(selection), events, "0", 10 * MS };

	for (unsigned int i = 0; i < count; i++)
		end += sprintf(end, "%sr%x", i ? "," : "", 0x8000 + first + i);
	return pmupipe_device_select(device, &selection);
}

FIXTURE(uids) {
	struct pmupipe_device *device;
};

FIXTURE_SETUP(uids)
{
	run_on(0);
	ASSERT_EQ(0, pmupipe_device_open(&self->device));
	ASSERT_EQ(16, pmupipe_device_nr_cpus(self->device));
}

FIXTURE_TEARDOWN(uids)
{
	pmupipe_device_close(self->device);
}

TEST_F_TIMEOUT(uids, last_to_the_end_and_are_then_refused, 300)
{
	for (unsigned int first = 0; first < 4096; first += PER_SELECTION)
		ASSERT_EQ(0, select_codes(self->device, first, PER_SELECTION));
	EXPECT_EQ(-ERANGE, select_codes(self->device, 4096, 1));
	EXPECT_NE(NULL, strstr(pmupipe_device_error(self->device),
			       "with 16 CPUs the protocol can name only 4096 events"));
	EXPECT_EQ(0, select_codes(self->device, 0, PER_SELECTION));
}

TEST_HARNESS_MAIN
