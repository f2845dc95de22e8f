/* SPDX-License-Identifier: MIT */
#ifndef RECORD_SYMBOLS_REGULAR_FILE_H
#define RECORD_SYMBOLS_REGULAR_FILE_H

/* Opens @path for reading, and frees it. Returns -1 unless it is a regular file. */
int regular_file_open(char *path, int flags);

#endif
