// SPDX-License-Identifier: GPL-2.0-only
/* Follows the frame pointers of the interrupted task. Its stack may hold anything. */
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "callchain.h"

#define INSTRUCTION_SHIFT	2

struct user_frame {
	u64 next;
	u64 return_address;
};

/* @mask takes off a signature of pointer authentication, and the bits within an instruction. */
static __always_inline u8 *put_address(u8 *to, u64 *last, u64 address, u64 mask)
{
	s64 distance = (address & mask) - *last;
	u64 zigzag = distance >> (INSTRUCTION_SHIFT - 1) ^ distance >> 63;

	*last = address & mask;
	for (; zigzag >= 0x80; zigzag >>= 7)
		*to++ = zigzag | 0x80;
	*to++ = zigzag;
	return to;
}

/* Callers lie ever higher, so a loop of frames ends the walk. It needs faults disabled. */
static __always_inline u8 *put_frames(u8 *to, u64 last, u64 address, u64 mask)
{
	const u64 highest = mask - sizeof(struct user_frame);
	unsigned int left = PMUPIPE_MAX_STACK_DEPTH - 2;
	struct user_frame frame;

	if (!address || address > highest ||
	    !user_access_begin(u64_to_user_ptr(address), mask - address))
		return to;
	while (IS_ALIGNED(address, sizeof(u64))) {
		const struct user_frame __user *from = u64_to_user_ptr(address);

		unsafe_get_user(frame.next, &from->next, done);
		unsafe_get_user(frame.return_address, &from->return_address, done);
		to = put_address(to, &last, frame.return_address, mask);
		if (!--left || frame.next <= address || frame.next > highest)
			break;
		address = frame.next;
	}
done:
	user_access_end();
	return to;
}

/* Writes the addresses of a &struct pmupipe_pkt_stack, and returns their end. */
u8 *pmupipe_callchain_write(u8 *to, u64 ip)
{
	const struct pt_regs *regs = task_pt_regs(current);
	const u64 mask = TASK_SIZE_64 - BIT(INSTRUCTION_SHIFT);
	u64 last = pmupipe_ip_is_kernel(ip) ? 0 : ip & mask;

	/* A worker of io_uring has no user stack, and 32-bit code no one layout of frames. */
	if ((regs->pstate & (PSR_MODE32_BIT | PSR_MODE_MASK)) != PSR_MODE_EL0t)
		return to;

	to = put_address(to, &last, regs->pc, mask);
	to = put_address(to, &last, regs->regs[30], mask);
	pagefault_disable();
	to = put_frames(to, last, regs->regs[29], mask);
	pagefault_enable();
	return to;
}
