// SPDX-License-Identifier: GPL-2.0-only
/* The counts descriptor. Its holder is not trusted, and learns only its own counts. */
#include <linux/anon_inodes.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "compat.h"
#include "counts_file.h"

/* A newer caller's argument is as good as ours if what we do not know is zero. */
static noinline int check_size(const struct pmupipe_ioc_counts __user *user, u32 size)
{
	int zeroed;

	if (size < sizeof(*user))
		return -EINVAL;
	if (size > PAGE_SIZE)
		return -E2BIG;
	zeroed = check_zeroed_user(user + 1, size - sizeof(*user));
	return zeroed ? min(zeroed, 0) : -E2BIG;
}

/*
 * This is the edge of every span, so it goes word by word: for so few bytes,
 * copy_from_user() and copy_to_user() would cost as much as the counters.
 */
static long counts_ioctl(struct file *file, unsigned int number, unsigned long address)
{
	struct pmupipe_ioc_counts __user *user = (void __user *)address;
	/* Not cleared, for speed: only what the per-task counts has written goes out. */
	u64 values[PMUPIPE_MAX_EVENTS] __uninitialized;
	struct pmupipe_reading reading;
	u64 values_address;
	u32 size, nr_values, i;
	u64 __user *to;
	int err;

	if (number != PMUPIPE_IOC_READ_COUNTS)
		return -ENOTTY;
	if (get_user(size, &user->size))
		return -EFAULT;
	err = likely(size == sizeof(*user)) ? 0 : check_size(user, size);
	if (err)
		return err;
	if (get_user(nr_values, &user->nr_values) || get_user(values_address, &user->values))
		return -EFAULT;
	if (nr_values > PMUPIPE_MAX_EVENTS)
		return -ERANGE;
	nr_values = array_index_nospec(nr_values, PMUPIPE_MAX_EVENTS + 1);

	err = pmupipe_task_counts_read(file->private_data, &reading, values, nr_values);
	if (err)
		return err;

	to = u64_to_user_ptr(values_address);
	for (i = 0; i < nr_values; i++)
		if (put_user(values[i], to + i))
			return -EFAULT;
	if (put_user(reading.counted, &user->out_counted) ||
	    put_user(reading.epoch, &user->out_epoch))
		return -EFAULT;
	return 0;
}

static int counts_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct pmupipe_task_counts *task_counts = file->private_data;

	if (!(vma->vm_flags & VM_MAYSHARE) || vma->vm_pgoff || vma_pages(vma) != 1)
		return -EINVAL;
	if (vma->vm_flags & (VM_WRITE | VM_EXEC))
		return -EPERM;
	vm_flags_mod(vma, VM_DONTEXPAND | VM_DONTDUMP, VM_MAYWRITE | VM_MAYEXEC);
	return vm_insert_page(vma, vma->vm_start, task_counts->closes);
}

/* The number is free by now, but the caller cannot use it before close() has returned. */
static int counts_flush(struct file *file, fl_owner_t id)
{
	struct pmupipe_task_counts *task_counts = file->private_data;
	atomic_t *closes = page_address(task_counts->closes);

	BUILD_BUG_ON(PMUPIPE_NR_CLOSE_COUNTS * sizeof(*closes) > PAGE_SIZE);
	atomic_inc(&closes[task_tgid_vnr(current) % PMUPIPE_NR_CLOSE_COUNTS]);
	return 0;
}

static int counts_release(struct inode *inode, struct file *file)
{
	pmupipe_task_counts_put(file->private_data);
	return 0;
}

static const struct file_operations counts_fops = {
	.owner = THIS_MODULE,
	.mmap = counts_mmap,
	.flush = counts_flush,
	.release = counts_release,
	.unlocked_ioctl = counts_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

/* Returns the descriptor, already installed. */
int pmupipe_counts_file_open(struct pmupipe_task_counts *task_counts)
{
	int fd;

	kref_get(&task_counts->kref);
	fd = anon_inode_getfd(PMUPIPE_COUNTS_NAME, &counts_fops, task_counts, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		pmupipe_task_counts_put(task_counts);
	return fd;
}
