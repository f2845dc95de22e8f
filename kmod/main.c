// SPDX-License-Identifier: GPL-2.0-only
/* /dev/pmupipe: samples the PMU counters of Arm cores into per-CPU rings. */
#include <linux/miscdevice.h>
#include <linux/module.h>

#include "capture.h"
#include "clock.h"
#include "ioctl.h"
#include "pmu.h"

static int pmupipe_open(struct inode *inode, struct file *file)
{
	file->private_data = pmupipe_capture_create();
	return file->private_data ? nonseekable_open(inode, file) : -ENOMEM;
}

static int pmupipe_release(struct inode *inode, struct file *file)
{
	pmupipe_capture_destroy(file->private_data);
	return 0;
}

/* A mapping holds the file, and so the capture and the module. */
static int pmupipe_mmap(struct file *file, struct vm_area_struct *vma)
{
	return pmupipe_capture_mmap(file->private_data, vma);
}

static __poll_t pmupipe_poll(struct file *file, poll_table *wait)
{
	struct pmupipe_capture *capture = file->private_data;

	poll_wait(file, &capture->readers, wait);
	return pmupipe_capture_poll(capture);
}

static const struct file_operations pmupipe_fops = {
	.owner = THIS_MODULE,
	.open = pmupipe_open,
	.release = pmupipe_release,
	.unlocked_ioctl = pmupipe_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = pmupipe_mmap,
	.poll = pmupipe_poll,
};

static struct miscdevice pmupipe_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = PMUPIPE_DEVICE_NAME,
	.fops = &pmupipe_fops,
	/* System-wide counters reveal what other users run. */
	.mode = 0600,
};

static int __init pmupipe_init(void)
{
	int err;

	pmupipe_tracker_init();
	err = pmupipe_clock_init();
	if (err)
		return err;
	/* Before captures, so that a new core's PMU is known when they need it. */
	err = pmupipe_pmu_init();
	if (err)
		goto exit_clock;
	err = pmupipe_capture_init();
	if (err)
		goto exit_pmu;
	err = misc_register(&pmupipe_device);
	if (err)
		goto exit_capture;
	return 0;

exit_capture:
	pmupipe_capture_exit();
exit_pmu:
	pmupipe_pmu_exit();
exit_clock:
	pmupipe_clock_exit();
	return err;
}
module_init(pmupipe_init);

static void __exit pmupipe_exit(void)
{
	misc_deregister(&pmupipe_device);
	pmupipe_capture_exit();
	pmupipe_pmu_exit();
	pmupipe_clock_exit();
}
module_exit(pmupipe_exit);

MODULE_DESCRIPTION("Samples Arm PMU counters into per-CPU packet rings");
MODULE_LICENSE("GPL");
