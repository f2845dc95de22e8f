// SPDX-License-Identifier: MIT
/* bench-rivals INSTRUCTIONS...: a thread for each length, named rival0, rival1, ... */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "spin.h"

#define MAX_RIVALS	10

static void *compete(void *length)
{
	spin(strtoul(length, NULL, 10));
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t rivals[MAX_RIVALS];
	char name[] = "rival0";
	int i;

	if (argc < 2 || argc > MAX_RIVALS + 1)
		errx(EXIT_FAILURE, "usage: bench-rivals INSTRUCTIONS...");
	/* A thread is born with its creator's name. */
	for (i = 0; i < argc - 1; i++, name[sizeof(name) - 2]++)
		if (pthread_setname_np(pthread_self(), name) ||
		    pthread_create(&rivals[i], NULL, compete, argv[i + 1]))
			errx(EXIT_FAILURE, "cannot start a thread");
	pthread_setname_np(pthread_self(), "referee");
	while (i--)
		pthread_join(rivals[i], NULL);
	return 0;
}
