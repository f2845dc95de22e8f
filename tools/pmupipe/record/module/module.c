// SPDX-License-Identifier: MIT
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "device/flight.h"
#include "module.h"
#include "record/span_setup.h"
#include "stream/description.h"
#include "util/memory.h"
#include "util/parse.h"

#ifdef __aarch64__
#define HOW_TO_LOAD	"run 'sudo modprobe pmupipe', or 'make load' in its source"
#else
#define HOW_TO_LOAD	"it runs on arm64 only; 'tools/vm/run' in its source has such a guest"
#endif

const char *explain_open_error(int err)
{
	switch (err) {
	case -ENOENT:
		if (access("/sys/module/pmupipe", F_OK))
			return "the pmupipe module is not loaded: " HOW_TO_LOAD;
		return "the module is loaded, but has no node here: pass it into the container";
	case -EACCES:
	case -EPERM:
		return "permission denied: be root, or join its group: 'usermod -aG pmupipe USER'";
	case -EPROTO:
		return "the module is from another release: load the one that came with this";
	default:
		return strerror(-err);
	}
}

void check_device(const struct pmupipe_device *device, int result)
{
	if (result < 0)
		errx(EXIT_FAILURE, "%s", pmupipe_device_error(device));
}

static int supports(const struct source *source, size_t core_type, const char *event)
{
	return pmupipe_pmu_supports(pmupipe_device_pmu_at(device_of(source), core_type), event);
}

static bool fits(struct source *source, const struct record_settings *settings, const char *events)
{
	const struct pmupipe_selection trial = {
		sizeof(trial), events, settings->cpus, settings->period_ns,
	};

	return pmupipe_device_select(device_of(source), &trial) != -ENOSPC;
}

void module_check_span_ways(const struct pmupipe_device *device, struct pmupipe_span_setup *setup)
{
	if (device->nr_pmus > 1)
		span_setup_rule_out_direct(setup, PMUPIPE_OBSTACLE_CORE_TYPES);
	if (device->pmus[0].raw.out_flags & PMUPIPE_PMU_NO_INTERRUPT)
		span_setup_rule_out_direct(setup, PMUPIPE_OBSTACLE_INTERRUPT);
}

static void prepare_spans(struct source *source, struct pmupipe_span_setup *setup)
{
	struct pmupipe_selection selection = { sizeof(selection) };
	struct pmupipe_device *device = device_of(source);
	bool has_no_other_way = setup->ways == PMUPIPE_WAY_MODULE;
	struct pmupipe_error error;

	if (setup->ways & PMUPIPE_WAY_MODULE)
		setup->ways &= ~PMUPIPE_WAY_PERF;
	pmupipe_device_selection(device, &selection);
	pmupipe_event_list_parse(&setup->events, selection.events, &error);
	module_check_span_ways(device, setup);
	span_setup_choose_countable(setup, &device->pmus[0]);
	if (setup->ways & PMUPIPE_WAY_MODULE)
		setup->fd = pmupipe_device_open_counts(device);
	if (has_no_other_way)
		check_device(device, setup->fd);
}

static int open_stream(struct source *source, struct pmupipe_stream **stream, int fd,
		       unsigned int flags, struct pmupipe_compressor *compressor)
{
	return pmupipe_stream_begin(stream, device_of(source), fd, flags, compressor) ?:
	       pmupipe_describe_events(pmupipe_stream_description(*stream), device_of(source));
}

static bool start(struct source *source)
{
	int err = pmupipe_device_start(device_of(source));

	if (err)
		warnx("%s", pmupipe_device_error(device_of(source)));
	return !err;
}

static void stop(struct source *source)
{
	pmupipe_device_stop(device_of(source));
}

static void flush(struct source *source)
{
	pmupipe_device_flush(device_of(source));
}

static struct pmupipe_stats get_stats(struct source *source)
{
	struct pmupipe_stats stats = { sizeof(stats) };

	pmupipe_device_stats(device_of(source), PMUPIPE_ALL_CPUS, &stats);
	return stats;
}

/* The text is "name+0xoffset/0xsize", and perhaps " [module]". */
static bool find_kernel_symbol(struct source *source, uint64_t address,
			       struct kernel_symbol *symbol)
{
	struct pmupipe_ioc_symbol request = {
		sizeof(request), .address = address, .text = (uintptr_t)symbol->text,
	};
	char *rest;

	*symbol = (struct kernel_symbol) { .name = symbol->text };
	if (pmupipe_ioctl(device_of(source), PMUPIPE_IOC_SYMBOL, &request))
		return false;
	rest = strchr(symbol->text, '+');
	if (!rest)
		return false;
	*rest++ = '\0';
	symbol->start = address - strtoull(rest, &rest, 16);
	symbol->size = strtoull(rest + (*rest == '/'), &rest, 16);
	symbol->object = *rest ? rest + 1 : "[kernel]";
	return true;
}

static void close_source(struct source *source)
{
	pmupipe_device_close(device_of(source));
	free(source);
}

static void control_triggers(struct source *source, struct pmupipe_ioc_alarm *request)
{
	check_device(device_of(source), pmupipe_device_alarm(device_of(source), request));
}

static uint64_t triggers_met(const struct source *source)
{
	return pmupipe_device_triggers_met(device_of(source));
}

static int copy_rings(struct source *source, ring_copy_fn *take, void *context)
{
	const struct pmupipe_device *device = device_of(source);
	uint8_t *copy = checked(malloc(device->ring_bytes));
	int err = 0;

	for (unsigned int i = 0; !err && i < device->nr_rings; i++)
		err = take(context, device->rings[i].cpu,
			   pmupipe_ring_copy(device, &device->rings[i], copy));
	free(copy);
	return err;
}

static const struct source_ops ops = {
	.supports = supports,
	.fits = fits,
	.prepare = module_prepare,
	.prepare_spans = prepare_spans,
	.open_stream = open_stream,
	.start = start,
	.stop = stop,
	.flush = flush,
	.stats = get_stats,
	.find_kernel_symbol = find_kernel_symbol,
	.close = close_source,
	.set_triggers = module_set_triggers,
	.control_triggers = control_triggers,
	.triggers_met = triggers_met,
	.copy_rings = copy_rings,
};

struct source *module_source_open(char **why_not)
{
	struct module_source *module = zeroed(1, sizeof(*module));
	int err = pmupipe_device_open(&module->device);

	if (!err && pmupipe_device_pmu_at(module->device, 0)) {
		module->source = (struct source) {
			&ops, pmupipe_device_fd(module->device),
			.nr_cpus = pmupipe_device_nr_cpus(module->device), .has_pmu = true,
		};
		return &module->source;
	}
	*why_not = err ? format("cannot open /dev/pmupipe: %s", explain_open_error(err)) :
			 format(NO_PMU_ADVICE);
	close_source(&module->source);
	return NULL;
}
