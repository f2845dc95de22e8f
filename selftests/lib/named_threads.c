// SPDX-License-Identifier: GPL-2.0-only
/*
 * named_threads NAME...: threads with these names, which wake often, until it is killed.
 * named_threads --brief N: starts N threads that end at once, one after the other.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static void *doze(void *name)
{
	if (name)
		prctl(PR_SET_NAME, name);
	while (name)
		usleep(20000);
	return NULL;
}

static pthread_t start(char *name)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, doze, name))
		errx(EXIT_FAILURE, "cannot create a thread");
	return thread;
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "--brief")) {
		for (unsigned long left = strtoul(argv[2], NULL, 10); left; left--)
			pthread_join(start(NULL), NULL);
		return 0;
	}
	for (int i = 1; i < argc; i++)
		start(argv[i]);
	return pause();
}
