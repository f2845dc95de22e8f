// SPDX-License-Identifier: MIT
#include <pmupipe.h>

const char *pmupipe_version(void)
{
	return PMUPIPE_VERSION;
}
