// SPDX-License-Identifier: GPL-2.0-only
/* The ioctls of a capture: everything that is copied from or to user space. */
#include <linux/cpu.h>
#include <linux/kallsyms.h>
#include <linux/log2.h>
#include <linux/nospec.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "capture.h"
#include "counts_file.h"
#include "ioctl.h"
#include "pmu.h"

/* Far more than any CPU count needs; bounds the search for stray bits. */
#define CPU_SET_MAX_BYTES	65536

union argument {
	struct pmupipe_ioc_info info;
	struct pmupipe_ioc_pmu pmu;
	struct pmupipe_ioc_rings rings;
	struct pmupipe_ioc_selection selection;
	struct pmupipe_ioc_control control;
	struct pmupipe_ioc_stats stats;
	struct pmupipe_ioc_switches switches;
	struct pmupipe_ioc_triggers triggers;
	struct pmupipe_ioc_alarm alarm;
	struct pmupipe_ioc_symbol symbol;
};

/* The size of a struct that ended with @last when it was first released. */
#define MIN_SIZE(type, last)	offsetofend(struct pmupipe_ioc_##type, last)

/* Reads a struct that begins with its size, and returns that size. */
static int copy_sized(void *to, size_t size, size_t min_size, const void __user *from)
{
	u32 user_size;

	if (get_user(user_size, (const u32 __user *)from))
		return -EFAULT;
	if (user_size < min_size)
		return -EINVAL;
	if (user_size > PAGE_SIZE)
		return -E2BIG;
	return copy_struct_from_user(to, size, from, user_size) ?: user_size;
}

static int check_cpu_set(const struct pmupipe_cpu_set *set)
{
	if (set->reserved)
		return -EINVAL;
	return set->bytes > CPU_SET_MAX_BYTES ? -ERANGE : 0;
}

static int get_cpu_set(struct cpumask *cpus, const struct pmupipe_cpu_set *set)
{
	const u8 __user *bits = u64_to_user_ptr(set->bits);
	int err = check_cpu_set(set);

	if (err)
		return err;
	if (!set->bytes) {
		cpumask_copy(cpus, cpu_present_mask);
		return 0;
	}

	err = copy_struct_from_user(cpus, sizeof(*cpus), bits, set->bytes);
	if (err)
		return err == -E2BIG ? -ENXIO : err;
	/* The cpumask functions may look no further than nr_cpu_ids. */
	if (!bitmap_subset(cpumask_bits(cpus), cpumask_bits(cpu_possible_mask),
			   BITS_PER_TYPE(*cpus)))
		return -ENXIO;
	return cpumask_empty(cpus) ? -EINVAL : 0;
}

static int put_cpu_set(const struct pmupipe_cpu_set *set, const struct cpumask *cpus)
{
	u8 __user *bits = u64_to_user_ptr(set->bits);
	u32 bytes = BITS_TO_BYTES(nr_cpu_ids);
	int err = check_cpu_set(set);

	if (err || !set->bytes)
		return err;
	if (set->bytes < bytes)
		return -ERANGE;
	if (copy_to_user(bits, cpus, bytes) || clear_user(bits + bytes, set->bytes - bytes))
		return -EFAULT;
	return 0;
}

static int ioctl_info(struct pmupipe_capture *capture, union argument *argument)
{
	struct pmupipe_ioc_info *info = &argument->info;

	info->out_abi_version = PMUPIPE_ABI_VERSION;
	info->out_features = PMUPIPE_FEATURE_SAMPLING | PMUPIPE_FEATURE_MULTIPLEX |
			     PMUPIPE_FEATURE_FLUSH | PMUPIPE_FEATURE_CORE_TYPES;
	if (pmupipe_tracker_available())
		info->out_features |= PMUPIPE_FEATURE_SWITCHES | PMUPIPE_FEATURE_COUNTS |
				      PMUPIPE_FEATURE_SKIP_IDLE | PMUPIPE_FEATURE_FLIGHT |
				      PMUPIPE_FEATURE_IPS;
	info->out_nr_cpus = nr_cpu_ids;
	cpus_read_lock();
	info->out_nr_pmus = pmupipe_pmu_count();
	cpus_read_unlock();
	return 0;
}

static int ioctl_pmu(struct pmupipe_capture *capture, union argument *argument)
{
	struct pmupipe_ioc_pmu *request = &argument->pmu;
	struct pmupipe_pmu *copy = kmalloc(sizeof(*copy), GFP_KERNEL);
	const struct pmupipe_pmu *pmu;
	int err = -ENOENT;

	if (!copy)
		return -ENOMEM;
	/* A copy, since a page fault must not hold up CPU hotplug. */
	cpus_read_lock();
	pmu = pmupipe_pmu_at(request->index);
	if (pmu)
		*copy = *pmu;
	cpus_read_unlock();

	if (pmu) {
		strscpy_pad(request->out_name, copy->driver->pmu.name, sizeof(request->out_name));
		request->out_common_events = copy->common_events;
		request->out_extended_events = copy->extended_events;
		request->out_nr_counters = arm_pmu_nr_counters(copy->driver);
		request->out_midr = copy->midr;
		request->out_max_code = copy->max_code;
		request->out_flags = copy->flags;
		err = put_cpu_set(&request->cpus, &copy->cpus);
	}
	kfree(copy);
	return err;
}

static int ioctl_rings(struct pmupipe_capture *capture, union argument *argument)
{
	struct pmupipe_ioc_rings *rings = &argument->rings;
	struct cpumask *cpus;
	int err;

	if (rings->flags & ~PMUPIPE_RINGS_OVERWRITE)
		return -EOPNOTSUPP;
	if (rings->flags && rings->ring_bytes < PMUPIPE_OVERWRITE_MIN_BYTES)
		return -ERANGE;
	if (!is_power_of_2(rings->ring_bytes) || rings->ring_bytes < PMUPIPE_RING_MIN_BYTES ||
	    rings->ring_bytes > PMUPIPE_RING_MAX_BYTES ||
	    rings->watermark_bytes > rings->ring_bytes / 2)
		return -ERANGE;

	rings->ring_bytes = PAGE_ALIGN(rings->ring_bytes);
	if (!rings->watermark_bytes)
		rings->watermark_bytes = rings->ring_bytes / 2;
	rings->out_map_stride = pmupipe_ring_map_pages(rings->ring_bytes) * PAGE_SIZE;
	rings->out_consumer_offset = PMUPIPE_RING_CONSUMER_PAGE * PAGE_SIZE;
	rings->out_producer_offset = PMUPIPE_RING_PRODUCER_PAGE * PAGE_SIZE;
	rings->out_data_offset = PMUPIPE_RING_DATA_PAGE * PAGE_SIZE;

	cpus = kzalloc(sizeof(*cpus), GFP_KERNEL);
	if (!cpus)
		return -ENOMEM;
	err = get_cpu_set(cpus, &rings->cpus);
	if (!err)
		err = pmupipe_capture_create_rings(capture, cpus, rings);
	kfree(cpus);
	return err;
}

static int get_selection(struct pmupipe_selection *selection,
			 const struct pmupipe_ioc_selection *request)
{
	const void __user *from = u64_to_user_ptr(request->events);
	unsigned int i;
	int size;

	for (i = 0; i < request->nr_events; i++, from += size) {
		size = copy_sized(&selection->events[i], sizeof(selection->events[i]),
				  MIN_SIZE(event, uid), from);
		if (size < 0)
			return size;
	}
	selection->nr_events = request->nr_events;
	selection->period_ns = request->period_ns;
	selection->skips_idle = request->flags & PMUPIPE_SELECTION_SKIP_IDLE;
	return get_cpu_set(&selection->cpus, &request->cpus) ?:
	       pmupipe_selection_validate(selection);
}

static int put_events(const struct pmupipe_ioc_selection *request,
		      const struct pmupipe_selection *selection)
{
	void __user *to = u64_to_user_ptr(request->events);
	struct pmupipe_ioc_event event;
	unsigned int i;
	int size;

	if (request->nr_events < selection->nr_events)
		return -ERANGE;

	for (i = 0; i < selection->nr_events; i++, to += size) {
		size = copy_sized(&event, sizeof(event), MIN_SIZE(event, uid), to);
		if (size < 0)
			return size;
		event = selection->events[i];
		event.size = size;
		if (copy_to_user(to, &event, min_t(size_t, size, sizeof(event))))
			return -EFAULT;
	}
	return 0;
}

static void describe_selection(struct pmupipe_ioc_selection *request,
			       const struct pmupipe_capture *capture)
{
	request->period_ns = capture->selection ? capture->selection->period_ns : 0;
	request->nr_events = capture->selection ? capture->selection->nr_events : 0;
	request->flags = capture->selection && capture->selection->skips_idle ?
			 PMUPIPE_SELECTION_SKIP_IDLE : 0;
	request->out_generation = capture->generation;
}

static int ioctl_select(struct pmupipe_capture *capture, union argument *argument)
{
	struct pmupipe_ioc_selection *request = &argument->selection;
	struct pmupipe_selection *selection = NULL;
	int err;

	if (request->flags & ~PMUPIPE_SELECTION_SKIP_IDLE)
		return -EOPNOTSUPP;
	if (request->nr_events > PMUPIPE_MAX_EVENTS)
		return -ERANGE;
	err = check_cpu_set(&request->cpus);
	if (!err && request->flags)
		err = pmupipe_tracker_attach(&capture->tracker);
	if (err)
		return err;

	if (request->period_ns && request->nr_events) {
		selection = pmupipe_selection_alloc();
		if (!selection)
			return -ENOMEM;
		err = get_selection(selection, request);
		if (err) {
			kvfree(selection);
			return err;
		}
	}
	err = pmupipe_capture_select(capture, selection);
	describe_selection(request, capture);
	return err;
}

static int ioctl_selection(struct pmupipe_capture *capture, union argument *argument)
{
	struct pmupipe_ioc_selection *request = &argument->selection;
	int err;

	if (request->flags & ~PMUPIPE_SELECTION_SKIP_IDLE)
		return -EOPNOTSUPP;

	err = put_cpu_set(&request->cpus, pmupipe_selection_cpus(capture->selection));
	if (!err && capture->selection && request->nr_events)
		err = put_events(request, capture->selection);
	describe_selection(request, capture);
	return err;
}

static int ioctl_start(struct pmupipe_capture *capture, union argument *argument)
{
	return argument->control.flags ? -EOPNOTSUPP : pmupipe_capture_start(capture);
}

static int ioctl_stop(struct pmupipe_capture *capture, union argument *argument)
{
	if (argument->control.flags)
		return -EOPNOTSUPP;
	pmupipe_capture_stop(capture);
	return 0;
}

static int ioctl_stats(struct pmupipe_capture *capture, union argument *argument)
{
	return pmupipe_capture_stats(capture, &argument->stats);
}

static int ioctl_switches(struct pmupipe_capture *capture, union argument *argument)
{
	u32 flags = argument->switches.flags;

	if (flags >= PMUPIPE_SWITCHES_STACKS << 1)
		return -EOPNOTSUPP;
	/* Each needs the one before. */
	if (flags & (flags + 1))
		return -EINVAL;
	if (capture->started)
		return -EBUSY;
	return pmupipe_tracker_record_switches(&capture->tracker, flags);
}

/* The descriptor is the result: once it is installed, no reply may fail. */
static int ioctl_open_counts(struct pmupipe_capture *capture, union argument *argument)
{
	if (argument->control.flags)
		return -EOPNOTSUPP;
	return pmupipe_tracker_attach(&capture->tracker) ?:
	       pmupipe_counts_file_open(capture->tracker.task_counts);
}

static int ioctl_flush(struct pmupipe_capture *capture, union argument *argument)
{
	if (argument->control.flags)
		return -EOPNOTSUPP;
	pmupipe_capture_flush(capture);
	return 0;
}

static int ioctl_triggers(struct pmupipe_capture *capture, union argument *argument)
{
	const struct pmupipe_ioc_triggers *request = &argument->triggers;
	struct pmupipe_ioc_trigger triggers[PMUPIPE_MAX_TRIGGERS];
	const void __user *from = u64_to_user_ptr(request->triggers);
	struct pmupipe_selection *selection = capture->selection;
	unsigned int i;
	int size, err;

	if (request->nr_triggers > PMUPIPE_MAX_TRIGGERS)
		return -ERANGE;
	if (capture->started)
		return -EBUSY;
	if (!selection)
		return -ENOENT;

	for (i = 0; i < request->nr_triggers; i++, from += size) {
		size = copy_sized(&triggers[i], sizeof(triggers[i]), MIN_SIZE(trigger, reserved),
				  from);
		err = size < 0 ? size : pmupipe_trigger_validate(&triggers[i], selection);
		if (err)
			return err;
	}
	/* It says when a CPU has idled. */
	err = pmupipe_tracker_attach(&capture->tracker);
	if (err)
		return err;
	memcpy(selection->triggers, triggers, i * sizeof(*triggers));
	selection->nr_triggers = i;
	return 0;
}

static int ioctl_alarm(struct pmupipe_capture *capture, union argument *argument)
{
	return pmupipe_trigger_state_control(&capture->trigger_state, &argument->alarm);
}

static int ioctl_symbol(struct pmupipe_capture *capture, union argument *argument)
{
	const struct pmupipe_ioc_symbol *request = &argument->symbol;
	char *text;
	int err = 0;

	BUILD_BUG_ON(KSYM_SYMBOL_LEN > PMUPIPE_SYMBOL_BYTES);
	if (request->reserved)
		return -EINVAL;
	if (!pmupipe_may_see_kernel())
		return -EPERM;
	text = kzalloc(PMUPIPE_SYMBOL_BYTES, GFP_KERNEL);
	if (!text)
		return -ENOMEM;
	sprint_symbol(text, request->address);
	if (copy_to_user(u64_to_user_ptr(request->text), text, strlen(text) + 1))
		err = -EFAULT;
	kfree(text);
	return err;
}

struct command {
	int (*run)(struct pmupipe_capture *capture, union argument *argument);
	u16 size;
	u16 min_size;
	bool replies;
};

#define COMMAND(name, function, type, last, has_reply)			\
	[PMUPIPE_IOC_##name - PMUPIPE_IOC_INFO] = {			\
		.run = function,					\
		.size = sizeof(struct pmupipe_ioc_##type),		\
		.min_size = MIN_SIZE(type, last),			\
		.replies = has_reply,					\
	}

static const struct command commands[] = {
	COMMAND(INFO, ioctl_info, info, out_nr_pmus, true),
	COMMAND(PMU, ioctl_pmu, pmu, out_midr, true),
	COMMAND(RINGS, ioctl_rings, rings, out_data_offset, true),
	COMMAND(SELECT, ioctl_select, selection, out_generation, true),
	COMMAND(SELECTION, ioctl_selection, selection, out_generation, true),
	COMMAND(START, ioctl_start, control, flags, false),
	COMMAND(STOP, ioctl_stop, control, flags, false),
	COMMAND(STATS, ioctl_stats, stats, out_bad_tails, true),
	COMMAND(SWITCHES, ioctl_switches, switches, flags, false),
	COMMAND(OPEN_COUNTS, ioctl_open_counts, control, flags, false),
	COMMAND(FLUSH, ioctl_flush, control, flags, false),
	COMMAND(TRIGGERS, ioctl_triggers, triggers, triggers, false),
	COMMAND(ALARM, ioctl_alarm, alarm, reserved, true),
	COMMAND(SYMBOL, ioctl_symbol, symbol, text, false),
};

long pmupipe_ioctl(struct file *file, unsigned int number, unsigned long address)
{
	struct pmupipe_capture *capture = file->private_data;
	unsigned int index = number - PMUPIPE_IOC_INFO;
	void __user *user = (void __user *)address;
	const struct command *command;
	union argument argument;
	size_t reply_size;
	int size, err;

	if (index >= ARRAY_SIZE(commands))
		return -ENOTTY;
	command = &commands[array_index_nospec(index, ARRAY_SIZE(commands))];

	size = copy_sized(&argument, command->size, command->min_size, user);
	if (size < 0)
		return size;

	/* A command must not take effect and then fail for want of a reply. */
	reply_size = command->replies ? min_t(size_t, size, command->size) : 0;
	if (copy_to_user(user, &argument, reply_size))
		return -EFAULT;

	if (mutex_lock_killable(&capture->lock))
		return -EINTR;
	err = command->run(capture, &argument);
	mutex_unlock(&capture->lock);

	if (!err && copy_to_user(user, &argument, reply_size))
		return -EFAULT;
	return err;
}
