/* SPDX-License-Identifier: MIT */
/* A capture that the user has named. */
#ifndef READ_INPUT_H
#define READ_INPUT_H

#include "capture.h"

/* "-" is standard input. Ends the program if there is no capture to read. */
struct capture *input_open(const char *path);
/* After the last item: says if parts were missing, and closes it. */
/* For a command that prints as it reads, where a line of progress would be in the way. */
struct capture *input_open_to_print(const char *path);
void input_close(struct capture *capture, const char *path);

#endif
