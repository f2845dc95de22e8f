// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps addresses from whoever could not get them with ptrace. The kernel's own
 * check takes the task's lock and asks security modules, so a tick cannot call it.
 */
#include <linux/capability.h>
#include <linux/security.h>
#include <linux/user_namespace.h>

#include "compat.h"
#include "viewer.h"

/* Without it we only show less, which is nothing to audit. */
static bool is_admin(void)
{
	return ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN);
}

bool pmupipe_may_see_kernel(void)
{
	return is_admin() && !security_locked_down(LOCKDOWN_PERF);
}

void pmupipe_viewer_init(struct pmupipe_viewer *viewer, struct pid_namespace *ns)
{
	viewer->ns = ns;
	viewer->cred = is_admin() ? NULL : get_current_cred();
	viewer->sees_kernel = pmupipe_may_see_kernel();
}

void pmupipe_viewer_destroy(struct pmupipe_viewer *viewer)
{
	put_cred(viewer->cred);
	*viewer = (struct pmupipe_viewer) {};
}

/* The owner of a user namespace has every capability in it, as over a rootless container. */
static bool owns_namespace(const struct cred *cred, const struct user_namespace *ns)
{
	for (; ns->level > cred->user_ns->level; ns = ns->parent)
		if (ns->parent == cred->user_ns)
			return uid_eq(ns->owner, cred->euid);
	return false;
}

static bool may_trace(const struct cred *cred, const struct cred *task)
{
	if (cred->user_ns != task->user_ns)
		return owns_namespace(cred, task->user_ns);
	return uid_eq(cred->uid, task->uid) && uid_eq(cred->uid, task->euid) &&
	       uid_eq(cred->uid, task->suid) && gid_eq(cred->gid, task->gid) &&
	       gid_eq(cred->gid, task->egid) && gid_eq(cred->gid, task->sgid) &&
	       cap_issubset(task->cap_permitted, cred->cap_permitted);
}

bool pmupipe_viewer_sees_current(const struct pmupipe_viewer *viewer)
{
	bool sees;

	/* Within exec, the memory may be a setuid program's before the credentials are. */
	if (!current->mm || current->flags & PF_KTHREAD || current->in_execve)
		return false;
	if (!viewer->cred)
		return true;
	if (!task_pid_nr_ns(current, viewer->ns))
		return false;

	/* The task changes these itself, and clears the second before it drops privileges. */
	rcu_read_lock();
	sees = may_trace(viewer->cred, __task_cred(current)) && current_is_dumpable();
	rcu_read_unlock();
	return sees;
}
