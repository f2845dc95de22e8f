// SPDX-License-Identifier: MIT
#include <pmupipe.h>
#include <stdio.h>

int main(void)
{
	printf("pmupipe %s\n", pmupipe_version());
	return 0;
}
