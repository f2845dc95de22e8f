/* SPDX-License-Identifier: MIT */
/* The file that a capture goes to. An earlier one of that name is never overwritten. */
#ifndef RECORD_CAPTURE_FILE_H
#define RECORD_CAPTURE_FILE_H

#include <stdbool.h>

/* The counts of a whole machine are for its administrator to share. */
#define CAPTURE_MODE	0600

struct capture_file {
	const char *name;	/* for messages */
	int fd;
	char *created;		/* the path of the file, if it is new */
	char *backup;		/* where its predecessor went, if it had one */
	bool is_stdout;
};

/* "-" is standard output. Ends the program on failure. */
void capture_file_open(struct capture_file *output, const char *path);
/* For a capture that never began: puts things back as they were. */
void capture_file_undo(struct capture_file *output);
/* Tells the user the cause of the negative errno @err, and the fix. */
void capture_file_complain(const struct capture_file *output, int err, const char *consequence);
/* Returns 0, or the negative errno of a write that failed late. */
int capture_file_close(struct capture_file *output);
/* For a file that we have just created: under sudo, whoever called that may read it. */
void capture_file_give_to_caller(int fd);

#endif
