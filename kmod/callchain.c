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

/* @last is in instructions. @mask takes off a signature of pointer authentication. */
static __always_inline u8 *put_address(u8 *to, u64 *last, u64 address, u64 mask)
{
	u64 instruction = (address & mask) >> INSTRUCTION_SHIFT;
	s64 distance = instruction - *last;
	u64 zigzag = (u64)distance << 1 ^ distance >> 63;

	*last = instruction;
	for (; zigzag >= 0x80; zigzag >>= 7)
		*to++ = zigzag | 0x80;
	*to++ = zigzag;
	return to;
}

static __always_inline bool read_frame(struct user_frame *frame, u64 address)
{
	const struct user_frame __user *from = u64_to_user_ptr(address);

	if (!user_access_begin(from, sizeof(*from)))
		return false;
	unsafe_get_user(frame->next, &from->next, fault);
	unsafe_get_user(frame->return_address, &from->return_address, fault);
	user_access_end();
	return true;
fault:
	user_access_end();
	return false;
}

/* Writes the addresses of a &struct pmupipe_pkt_stack, and returns their end. */
u8 *pmupipe_callchain_write(u8 *to, u64 ip)
{
	const struct pt_regs *regs = task_pt_regs(current);
	const u64 mask = TASK_SIZE_64 - 1;
	u64 last = pmupipe_ip_is_kernel(ip) ? 0 : (ip & mask) >> INSTRUCTION_SHIFT;
	u64 below = 0, address = regs->regs[29];
	struct user_frame frame;
	unsigned int depth;

	/* 32-bit code has no one layout of frames. */
	if (compat_user_mode(regs))
		return to;

	to = put_address(to, &last, regs->pc, mask);
	to = put_address(to, &last, regs->regs[30], mask);
	pagefault_disable();
	/* Callers lie ever higher, so a loop of frames ends the walk. */
	for (depth = 2; depth < PMUPIPE_MAX_STACK_DEPTH; depth++) {
		if (address <= below || !IS_ALIGNED(address, sizeof(u64)) ||
		    !read_frame(&frame, address))
			break;
		to = put_address(to, &last, frame.return_address, mask);
		below = address;
		address = frame.next;
	}
	pagefault_enable();
	return to;
}
