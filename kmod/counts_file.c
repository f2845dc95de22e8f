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
 * This is the edge of every span, so these two go word by word: for so few bytes,
 * copy_from_user() and copy_to_user() would cost as much as the counters.
 */
static __always_inline int get_request(struct pmupipe_ioc_counts *request,
				       const struct pmupipe_ioc_counts __user *user)
{
	if (!user_access_begin(user, sizeof(*user)))
		return -EFAULT;
	unsafe_get_user(request->size, &user->size, fault);
	/* A shorter one may end with its page. */
	if (likely(request->size >= sizeof(*user))) {
		unsafe_get_user(request->nr_values, &user->nr_values, fault);
		unsafe_get_user(request->values, &user->values, fault);
	}
	user_access_end();
	return likely(request->size == sizeof(*user)) ? 0 : check_size(user, request->size);

fault:
	user_access_end();
	return -EFAULT;
}

/* @user has passed get_request(). */
static __always_inline int put_reading(struct pmupipe_ioc_counts __user *user, u64 __user *values,
				       const struct pmupipe_reading *reading, u32 nr_values)
{
	u32 i;

	if (!user_access_begin(values, nr_values * sizeof(*values)))
		return -EFAULT;
	for (i = 0; i < nr_values; i++)
		unsafe_put_user(reading->values[i], values + i, fault);
	unsafe_put_user(reading->counted, &user->out_counted, fault);
	unsafe_put_user(reading->epoch, &user->out_epoch, fault);
	user_access_end();
	return 0;

fault:
	user_access_end();
	return -EFAULT;
}

static long counts_ioctl(struct file *file, unsigned int number, unsigned long address)
{
	struct pmupipe_ioc_counts __user *user = (void __user *)address;
	/* Not cleared, for speed: only what the per-task counts has written goes out. */
	u64 values[PMUPIPE_MAX_EVENTS] __uninitialized;
	struct pmupipe_reading reading = { .values = values };
	struct pmupipe_ioc_counts request = {};
	u32 nr_values;
	int err;

	if (number != PMUPIPE_IOC_READ_COUNTS)
		return -ENOTTY;
	err = get_request(&request, user);
	if (unlikely(err))
		return err;
	if (unlikely(request.nr_values > PMUPIPE_MAX_EVENTS))
		return -ERANGE;
	nr_values = array_index_nospec(request.nr_values, PMUPIPE_MAX_EVENTS + 1);

	for (;;) {
		local_irq_disable();
		err = pmupipe_task_counts_read(file->private_data, &reading, nr_values);
		local_irq_enable();
		if (likely(!err))
			return put_reading(user, u64_to_user_ptr(request.values), &reading,
					   nr_values);
		if (err == -ENOENT)
			err = pmupipe_task_counts_open_context(file->private_data);
		if (err)
			return err;
	}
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
