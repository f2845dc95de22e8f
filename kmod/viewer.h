/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_VIEWER_H
#define PMUPIPE_VIEWER_H

#include <linux/cred.h>
#include <linux/pid_namespace.h>

/* Whose addresses the owner of a capture may see. */
struct pmupipe_viewer {
	const struct cred *cred;	/* NULL if those of any task */
	struct pid_namespace *ns;	/* the tracker holds it */
	bool sees_kernel;
};

/* These two are about the calling task. */
void pmupipe_viewer_init(struct pmupipe_viewer *viewer, struct pid_namespace *ns);
bool pmupipe_may_see_kernel(void);
void pmupipe_viewer_destroy(struct pmupipe_viewer *viewer);

/* This runs in the tick, and is about the task that it has interrupted. */
bool pmupipe_viewer_sees_current(const struct pmupipe_viewer *viewer);

#endif
