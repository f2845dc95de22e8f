// SPDX-License-Identifier: MIT
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "module.h"
#include "util/options.h"

#ifdef __aarch64__
#define HOW_TO_LOAD	"run 'sudo modprobe pmupipe', or 'make load' in its source"
#else
#define HOW_TO_LOAD	"it runs on arm64 only; 'tools/vm/run' in its source has such a guest"
#endif

const char *explain_open_error(int err)
{
	switch (err) {
	case -ENOENT:
		if (access("/sys/module/pmupipe", F_OK))
			return "the pmupipe module is not loaded: " HOW_TO_LOAD;
		return "the module is loaded, but has no node here: pass it into the container";
	case -EACCES:
	case -EPERM:
		return "permission denied: be root, or join its group: 'usermod -aG pmupipe USER'";
	case -EPROTO:
		return "the module is from another release: load the one that came with this";
	default:
		return strerror(-err);
	}
}

struct pmupipe_device *open_device(void)
{
	struct pmupipe_device *device;
	int err = pmupipe_device_open(&device);

	if (err)
		errx(EXIT_FAILURE, "cannot open /dev/pmupipe: %s", explain_open_error(err));
	if (!pmupipe_device_pmu_at(device, 0))
		errx(EXIT_FAILURE, NO_PMU_ADVICE);
	return device;
}

void check_device(const struct pmupipe_device *device, int result)
{
	if (result < 0)
		errx(EXIT_FAILURE, "%s", pmupipe_device_error(device));
}
