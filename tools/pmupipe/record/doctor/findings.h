/* SPDX-License-Identifier: MIT */
/* What "pmupipe doctor" checks, and how it says so. */
#ifndef RECORD_DOCTOR_FINDINGS_H
#define RECORD_DOCTOR_FINDINGS_H

#include <pmupipe.h>
#include <stdbool.h>

struct machine;

enum verdict {
	VERDICT_OK,
	VERDICT_NOTE,		/* something is slower or poorer than it could be */
	VERDICT_PROBLEM,	/* recording fails, or its numbers are wrong */
};

/* Prints the text, wrapped within 80 columns. */
__attribute__((format(printf, 3, 4)))
void finding(enum verdict verdict, const char *subject, const char *pattern, ...);
/* Returns whether there is no problem. */
bool check_everything(void);

/* Returns the device, or NULL. To do without it is as bad as @lack. */
struct pmupipe_device *check_module(enum verdict lack);
void check_perf(const struct machine *machine, bool has_module);
void check_user_reads(const struct pmupipe_device *device);
void check_io_uring(void);
void check_socket(void);
/* Moves the calling thread to one of the PMU's CPUs for a while. */
void check_pmu(struct pmupipe_device *device, const struct pmupipe_pmu *pmu);

#endif
