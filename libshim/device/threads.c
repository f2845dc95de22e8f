// SPDX-License-Identifier: MIT
/* Counts by thread: task switches in the rings, and the descriptor for a thread's own. */
#include "device.h"

int pmupipe_device_require(struct pmupipe_device *device, uint64_t feature)
{
	if (device->features & feature)
		return 0;
	return pmupipe_fail(&device->error, -EOPNOTSUPP,
			    "the module cannot follow threads: build it for a kernel with CONFIG_TRACEPOINTS");
}

int pmupipe_device_set_switches(struct pmupipe_device *device, unsigned int flags)
{
	struct pmupipe_ioc_switches request = { sizeof(request), flags };
	int err = pmupipe_device_require(device, PMUPIPE_FEATURE_SWITCHES);

	if (err)
		return flags ? err : 0;
	err = pmupipe_ioctl(device, PMUPIPE_IOC_SWITCHES, &request);
	if (err == -EBUSY)
		return pmupipe_fail(&device->error, err,
				    "switches cannot be turned on or off while sampling: stop first");
	if (err)
		return pmupipe_device_fail(device, err, "record task switches");
	device->switch_flags = flags;
	return 0;
}

int pmupipe_device_record_switches(struct pmupipe_device *device, int on)
{
	return pmupipe_device_set_switches(device, on ? PMUPIPE_SWITCHES_ON : 0);
}

int pmupipe_device_open_counts(struct pmupipe_device *device)
{
	struct pmupipe_ioc_control request = { .size = sizeof(request) };
	int fd, err = pmupipe_device_require(device, PMUPIPE_FEATURE_COUNTS);

	if (err)
		return err;
	fd = ioctl(device->fd, PMUPIPE_IOC_OPEN_COUNTS, &request);
	return fd < 0 ? pmupipe_device_fail(device, -errno, "offer threads their counts") : fd;
}
