// SPDX-License-Identifier: GPL-2.0-only
/* PMUPIPE_IOC_INFO and PMUPIPE_IOC_PMU, against what sysfs says. */
#include "raw_device.h"

#include <dirent.h>

#define PMU_DIRECTORY	"/sys/bus/event_source/devices"

FIXTURE(discovery) {
	int fd;
	struct pmupipe_ioc_pmu pmu;
	__u64 cpus;
};

FIXTURE_SETUP(discovery)
{
	self->fd = open_device();
	self->pmu.size = sizeof(self->pmu);
	self->pmu.cpus = cpu_set_of(&self->cpus);
}

FIXTURE_TEARDOWN(discovery)
{
	close(self->fd);
}

TEST_F(discovery, info_describes_the_module_and_the_machine)
{
	struct pmupipe_ioc_info info = { .size = sizeof(info) };

	ASSERT_EQ(0, call(self->fd, PMUPIPE_IOC_INFO, &info));
	EXPECT_EQ(PMUPIPE_ABI_VERSION, info.out_abi_version);
	EXPECT_EQ(PMUPIPE_FEATURE_IPS |
		  PMUPIPE_FEATURE_SAMPLING | PMUPIPE_FEATURE_SWITCHES | PMUPIPE_FEATURE_COUNTS |
		  PMUPIPE_FEATURE_MULTIPLEX | PMUPIPE_FEATURE_FLUSH | PMUPIPE_FEATURE_SKIP_IDLE |
		  PMUPIPE_FEATURE_FLIGHT | PMUPIPE_FEATURE_CORE_TYPES, info.out_features);
	EXPECT_EQ(nr_cpus(), info.out_nr_cpus);
	EXPECT_LE(1, info.out_nr_pmus);
}

TEST_F(discovery, every_cpu_has_one_pmu)
{
	struct pmupipe_ioc_info info = { .size = sizeof(info) };
	__u64 seen = 0;

	ASSERT_EQ(0, call(self->fd, PMUPIPE_IOC_INFO, &info));
	for (; self->pmu.index < info.out_nr_pmus; self->pmu.index++) {
		self->cpus = ~0ULL;
		ASSERT_EQ(0, call(self->fd, PMUPIPE_IOC_PMU, &self->pmu));
		EXPECT_EQ(0, seen & self->cpus);
		seen |= self->cpus;
	}
	EXPECT_EQ(CPU(info.out_nr_cpus) - 1, seen);
	EXPECT_EQ(ENOENT, call(self->fd, PMUPIPE_IOC_PMU, &self->pmu));
}

TEST_F(discovery, core_type_agrees_with_sysfs)
{
	ASSERT_EQ(0, call(self->fd, PMUPIPE_IOC_PMU, &self->pmu));
	EXPECT_EQ(read_number(AT_FDCWD, "/sys/devices/system/cpu/cpu0/regs/identification/midr_el1",
			      "%llx"), self->pmu.out_midr);
}

TEST_F(discovery, events_agree_with_sysfs)
{
	const struct pmupipe_ioc_pmu *pmu = &self->pmu;
	__u64 common = 0;
	struct dirent *entry;
	char path[128];
	DIR *events;

	ASSERT_EQ(0, call(self->fd, PMUPIPE_IOC_PMU, &self->pmu));
	snprintf(path, sizeof(path), PMU_DIRECTORY "/%s/events", pmu->out_name);
	events = opendir(path);
	ASSERT_NE(NULL, events);
	while ((entry = readdir(events))) {
		__u64 code;

		if (entry->d_name[0] == '.')
			continue;
		code = read_number(dirfd(events), entry->d_name, "event=%llx");
		EXPECT_FALSE(pmupipe_pmu_lacks(pmu->out_common_events, pmu->out_extended_events,
					       code));
		common |= code < 64 ? 1ULL << code : 0;
	}
	closedir(events);
	/* sysfs hides the software increment and the chaining event. */
	EXPECT_EQ(common | 1 | 1 << CHAIN, pmu->out_common_events | 1 | 1 << CHAIN);
}

TEST_F(discovery, every_reported_counter_can_be_taken)
{
	unsigned int counters = nr_counters(self->fd);

	EXPECT_EQ(0, select_cycles(self->fd, CPU(0), MS, counters));
	EXPECT_EQ(ENOSPC, select_cycles(self->fd, CPU(0), MS, counters + 1));
}

TEST_F(discovery, pmu_refuses_a_huge_index)
{
	self->pmu.index = UINT32_MAX;
	EXPECT_EQ(ENOENT, call(self->fd, PMUPIPE_IOC_PMU, &self->pmu));
}

TEST_F(discovery, pmu_refuses_a_reserved_field)
{
	self->pmu.cpus.reserved = 1;
	EXPECT_EQ(EINVAL, call(self->fd, PMUPIPE_IOC_PMU, &self->pmu));
}

TEST_F(discovery, pmu_refuses_a_huge_bitmap)
{
	self->pmu.cpus.bytes = UINT32_MAX;
	EXPECT_EQ(ERANGE, call(self->fd, PMUPIPE_IOC_PMU, &self->pmu));
}

TEST_F(discovery, pmu_refuses_an_unwritable_bitmap)
{
	self->pmu.cpus.bits = 0;
	EXPECT_EQ(EFAULT, call(self->fd, PMUPIPE_IOC_PMU, &self->pmu));
}

TEST_HARNESS_MAIN
