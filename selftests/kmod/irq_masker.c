// SPDX-License-Identifier: GPL-2.0-only
/* A badly behaved driver: writing N to its parameter masks interrupts for N microseconds. */
#include <linux/delay.h>
#include <linux/irqflags.h>
#include <linux/module.h>

#define MAX_US	5000

static int mask(const char *text, const struct kernel_param *parameter)
{
	unsigned long flags;
	unsigned int us;

	if (kstrtouint(text, 10, &us) || us > MAX_US)
		return -EINVAL;
	local_irq_save(flags);
	mdelay(us / 1000);
	udelay(us % 1000);
	local_irq_restore(flags);
	return 0;
}

module_param_call(mask_us, mask, NULL, NULL, 0200);

MODULE_DESCRIPTION("Masks interrupts, for pmupipe's tests");
MODULE_LICENSE("GPL");
