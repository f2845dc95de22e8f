/* SPDX-License-Identifier: MIT */
#ifndef PMUPIPE_BASE_ERROR_H
#define PMUPIPE_BASE_ERROR_H

#include <stdio.h>

/* A sentence for the user: the cause of a failure, then its fix. */
struct pmupipe_error {
	char text[320];
};

/* Sets the sentence, and yields the negative errno @err. */
#define pmupipe_fail(error, err, ...) \
	((void)snprintf((error)->text, sizeof((error)->text), __VA_ARGS__), (err))

#endif
