/* SPDX-License-Identifier: MIT */
/* The file that a capture goes to. An earlier one of that name is never overwritten. */
#ifndef RECORD_OUTPUT_H
#define RECORD_OUTPUT_H

#include <stdbool.h>

/* The counts of a whole machine are for its administrator to share. */
#define CAPTURE_MODE	0600

struct output {
	const char *name;	/* for messages */
	int fd;
	char *created;		/* the path of the file, if it is new */
	char *backup;		/* where its predecessor went, if it had one */
	bool is_stdout;
};

/* "-" is standard output. Ends the program on failure. */
void output_open(struct output *output, const char *path);
/* For a capture that never began: puts things back as they were. */
void output_undo(struct output *output);
/* Tells the user the cause of the negative errno @err, and the fix. */
void output_complain(const struct output *output, int err, const char *consequence);
/* Returns 0, or the negative errno of a write that failed late. */
int output_close(struct output *output);

#endif
