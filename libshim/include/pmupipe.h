/* SPDX-License-Identifier: MIT */
/*
 * libpmupipe: the PMU counters of Arm cores, through /dev/pmupipe, and a
 * program's own counters and timeline, through the headers in pmupipe/.
 *
 * A function that can fail returns a negative errno. The library never prints,
 * exits or raises a signal. Use a device or a stream from one thread at a
 * time, and not in a forked child.
 *
 * A struct that the caller provides begins with its size, so that it can grow:
 * zero it and set .size = sizeof(...). Timestamps are nanoseconds of
 * CLOCK_MONOTONIC_RAW.
 */
#ifndef PMUPIPE_H
#define PMUPIPE_H

#include <stddef.h>
#include <stdint.h>

#include "pmupipe/backend.h"
#include "pmupipe/counters.h"
#include "pmupipe/operators.h"
#include "pmupipe/profiler.h"
#include "pmupipe/service.h"
#include "pmupipe/timeline.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The release of the library, such as "1.2.0". */
const char *pmupipe_version(void);

/**
 * struct pmupipe_event_info - an event that has a name
 * @name: in lower case, except for some of perf's
 * @description: a few words
 * @code: Arm's event number
 * @is_perf_name: perf's generic name rather than Arm's
 */
struct pmupipe_event_info {
	const char *name;
	const char *description;
	uint32_t code;
	uint32_t is_perf_name;
};

/* Lists the known names: NULL past the last. The result lives for ever. */
const struct pmupipe_event_info *pmupipe_event_at(unsigned int index);

/* One capture: a selection of events, and a ring for each CPU. */
struct pmupipe_device;

/* -ENOENT: the module is not loaded. -EACCES: no permission. */
int pmupipe_device_open(struct pmupipe_device **device);
/* Stops the capture and frees everything. Takes NULL. */
void pmupipe_device_close(struct pmupipe_device *device);
/*
 * The cause and the fix of the last failure of a pmupipe_device_*() call, in a sentence
 * that is valid until the next. Takes the NULL that a failed open leaves.
 */
const char *pmupipe_device_error(const struct pmupipe_device *device);
/* One more than the highest possible CPU number. */
unsigned int pmupipe_device_nr_cpus(const struct pmupipe_device *device);

/**
 * struct pmupipe_pmu - the PMU of one core type
 * @name: as perf names it. If core types share that, a slash and the core follow
 * @cpus: its CPUs, as a list such as "0-3"
 * @nr_counters: per core, free or not, with the one that counts only cycles
 * @midr: the cores' MIDR_EL1
 */
struct pmupipe_pmu {
	const char *name;
	const char *cpus;
	uint32_t nr_counters;
	uint32_t midr;
};

/* Lists the PMUs: NULL past the last. The result lives as long as the device. */
const struct pmupipe_pmu *pmupipe_device_pmu_at(const struct pmupipe_device *device,
						unsigned int index);
/* The PMU of a CPU, or NULL. */
const struct pmupipe_pmu *pmupipe_device_pmu_of(const struct pmupipe_device *device,
						unsigned int cpu);

enum pmupipe_support {
	PMUPIPE_EVENT_ABSENT = 0,
	PMUPIPE_EVENT_PRESENT = 1,
	PMUPIPE_EVENT_UNCHECKED = 2,	/* the core neither announces it nor is known to us */
};

/* Whether the cores have an event: an &enum pmupipe_support, or -EINVAL. */
int pmupipe_pmu_supports(const struct pmupipe_pmu *pmu, const char *event);

/* Where counters are short, events take turns: see pmupipe_sample_times(). */
#define PMUPIPE_SELECT_MULTIPLEX	(1ULL << 0)
/* An idle CPU takes no ticks. What it counts meanwhile is in a sample at its waking. */
#define PMUPIPE_SELECT_SKIP_IDLE	(1ULL << 1)

/**
 * struct pmupipe_selection - what to sample
 * @size: sizeof(struct pmupipe_selection)
 * @events: as for perf: "cycles,instructions:u,l1d_cache_refill,r11". Events
 *	in braces count together, as do cycles and instructions wherever they can.
 *	"mine=r1b:u" gives an event a name of your own
 * @cpus: a list such as "0,2-3", or NULL for all
 * @period_ns: 10 us to 10 s
 * @flags: PMUPIPE_SELECT_*
 */
struct pmupipe_selection {
	size_t size;
	const char *events;
	const char *cpus;
	uint64_t period_ns;
	uint64_t flags;
};

/*
 * Replaces the selection, also while sampling, and takes its counters. No
 * events or no period selects nothing. After a failure the old selection goes
 * on. -ENOSPC: too few free counters. -ENOBUFS: read the rings first.
 */
int pmupipe_device_select(struct pmupipe_device *device,
			  const struct pmupipe_selection *selection);
/* Asks the module what is in force. The strings last until the next such call. */
int pmupipe_device_selection(struct pmupipe_device *device, struct pmupipe_selection *selection);

/*
 * Events have ids: 0, 1, ... in the order in which their names were first
 * selected, and for the life of the device. -ENOENT or NULL if there is none.
 * A name lasts until the next selection.
 */
int pmupipe_device_event_id(const struct pmupipe_device *device, const char *event);
const char *pmupipe_device_event_name(const struct pmupipe_device *device, unsigned int id);

/**
 * struct pmupipe_map_options - the rings; zero stands for the default
 * @size: sizeof(struct pmupipe_map_options)
 * @cpus: those that may ever be selected (all)
 * @ring_bytes: per CPU, rounded up to a power of two from 8 KiB to 256 MiB (1 MiB)
 * @watermark_bytes: waiting ends when a ring holds this much (half, the most)
 */
struct pmupipe_map_options {
	size_t size;
	const char *cpus;
	size_t ring_bytes;
	size_t watermark_bytes;
};

/* Creates and maps the rings, once. @options may be NULL. */
int pmupipe_device_map(struct pmupipe_device *device, const struct pmupipe_map_options *options);
/*
 * Whether the rings also get the counters at each task switch, so that a stream's
 * capture says which thread counted what. Off at first; samples stay the same.
 * -EBUSY: stop first. -EOPNOTSUPP: the kernel has no tracepoints.
 */
int pmupipe_device_record_switches(struct pmupipe_device *device, int on);
/* Maps default rings if there are none. */
int pmupipe_device_start(struct pmupipe_device *device);
/* Takes a last sample on each CPU, so that the totals cover the whole run. */
int pmupipe_device_stop(struct pmupipe_device *device);
/* Takes a sample on each CPU now, off the grid of ticks. */
int pmupipe_device_flush(struct pmupipe_device *device);

/*
 * Waits until a ring reaches its watermark or, once stopped, holds anything.
 * Returns 1, or 0 after @timeout_ms (-1: never), or -EINTR.
 */
int pmupipe_device_wait(struct pmupipe_device *device, int timeout_ms);
/* Readable whenever pmupipe_device_wait() would return 1. Do not close it. */
int pmupipe_device_fd(const struct pmupipe_device *device);

/**
 * struct pmupipe_sample - one reading of one CPU's counters
 * @timestamp_ns: when it was taken
 * @interval_ns: the time that its values cover
 * @lost: ticks within the interval that found the ring full
 * @missed: ticks within the interval that were not taken
 * @cpu: the CPU's number
 */
struct pmupipe_sample {
	uint64_t timestamp_ns;
	uint64_t interval_ns;
	uint64_t lost;
	uint64_t missed;
	uint32_t cpu;
};

/*
 * The next sample, in order within each CPU, or NULL after each pass over the
 * rings. It is read in place, and valid until the next call.
 */
const struct pmupipe_sample *pmupipe_device_next(struct pmupipe_device *device);
/* What an event counted in the interval, never scaled. -ENODATA: it was not counted. */
int pmupipe_sample_value(const struct pmupipe_sample *sample, unsigned int event_id,
			 uint64_t *value);
/*
 * For how much of the interval an event counted, and for how much it waited for its
 * turn. With these and its values summed over one CPU's samples, the estimate is
 * value * (counted + waiting) / counted. The rest of the time is not to be made up.
 */
void pmupipe_sample_times(const struct pmupipe_sample *sample, unsigned int event_id,
			  uint64_t *counted_ns, uint64_t *waiting_ns);

/**
 * struct pmupipe_stats - ticks since the device was opened
 * @size: sizeof(struct pmupipe_stats)
 * @due: by the clock. Once stopped, the sum of the next three and @idle
 * @samples: left a sample
 * @lost: found the ring full; their counts are in a later sample
 * @missed: were not taken; so are theirs
 * @throttled: those of @missed skipped so as not to starve the CPU
 * @sets: more than 1 if the selected events take turns; of several CPUs, the most
 * @idle: were slept through, with PMUPIPE_SELECT_SKIP_IDLE
 */
struct pmupipe_stats {
	size_t size;
	uint64_t due;
	uint64_t samples;
	uint64_t lost;
	uint64_t missed;
	uint64_t throttled;
	uint64_t sets;
	uint64_t idle;
};

#define PMUPIPE_ALL_CPUS	(-1)

int pmupipe_device_stats(struct pmupipe_device *device, int cpu, struct pmupipe_stats *stats);

/*
 * Writes a device's rings as a capture, which the pmupipe command reads. It
 * consumes the samples, so use it instead of pmupipe_device_next(). Its calls
 * return when the descriptor has taken everything. After a failed write, what
 * went before is readable, and every later call returns the same error.
 */
struct pmupipe_stream;

/* Write through io_uring where that is allowed. Plain writes cost less on Linux 6.12. */
#define PMUPIPE_STREAM_IO_URING	(1U << 0)

/*
 * @fd is a file, pipe or socket, and stays the caller's. @device must outlive
 * the stream, or be NULL for a capture without samples.
 */
int pmupipe_stream_open(struct pmupipe_stream **stream, struct pmupipe_device *device, int fd,
			unsigned int flags);
/* Adds text to the capture's description. "arg" gives the command, word by word. */
int pmupipe_stream_note(struct pmupipe_stream *stream, const char *key, const char *value);
/* Writes what the rings hold. Call it after each wait, and at least once a second. */
int pmupipe_stream_drain(struct pmupipe_stream *stream);
/* Stops the device, drains it and marks the capture as whole. */
int pmupipe_stream_finish(struct pmupipe_stream *stream);
/* Without pmupipe_stream_finish() before it, the capture reads as cut. Takes NULL. */
void pmupipe_stream_close(struct pmupipe_stream *stream);
uint64_t pmupipe_stream_bytes(const struct pmupipe_stream *stream);
/* The flags in force: no PMUPIPE_STREAM_IO_URING where it is forbidden. */
unsigned int pmupipe_stream_flags(const struct pmupipe_stream *stream);

#ifdef __cplusplus
}
#endif

#endif
