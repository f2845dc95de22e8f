/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_IOCTL_H
#define PMUPIPE_IOCTL_H

#include <linux/fs.h>

long pmupipe_ioctl(struct file *file, unsigned int command, unsigned long argument);

#endif
