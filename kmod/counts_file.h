/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_COUNTS_FILE_H
#define PMUPIPE_COUNTS_FILE_H

#include "task_counts.h"

int pmupipe_counts_file_open(struct pmupipe_task_counts *task_counts);

#endif
