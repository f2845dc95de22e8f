/* SPDX-License-Identifier: MIT */
/* What a capture says about itself. */
#ifndef READ_DESCRIPTION_H
#define READ_DESCRIPTION_H

#include "codec/bytes.h"
#include "device/cpus.h"
#include "pmupipe_ioctl.h"
#include "util/notes.h"
#include "util/software_events.h"

#define NO_EVENT	(-1)
/* In place of a core type, for counts that may come from several. */
#define ANY_CORE_TYPE	SIZE_MAX

/* Both are NULL for a note that was lost. */
struct capture_note {
	char *key;
	char *value;
};

struct capture_cores {
	uint32_t number;
	uint32_t midr;
	uint32_t nr_counters;
	char *pmu;
	char *cpu_list;
	struct pmupipe_cpus cpus;
	bool hides_slots;	/* known only of a live source: it lacks the events of slots */
};

struct capture_event {
	char *name;
	uint32_t uid;	/* on CPU 0 */
	uint32_t code;
	uint32_t flags;
	/* A bit for each core type: see description_is_suspect(). */
	uint64_t unverified_types;
	uint64_t sampled_types;
	uint64_t nonzero_types;
};

/* All of its text is valid UTF-8. Without a capture, all zero will do. */
struct description {
	struct capture_note *notes;
	size_t nr_notes;
	struct capture_cores *cores;
	size_t nr_cores;
	struct capture_event *events;
	size_t nr_events;		/* that are sampled */
	size_t nr_all_events;		/* with those that only spans count, which follow */
	uint32_t nr_cpus;
	/* These three are 0 if the capture has no reading of the clocks. */
	uint64_t start_ns;
	uint64_t start_realtime_ns;
	uint64_t end_ns;
	bool is_plain_stream;		/* a file of Arm NN's */
	bool is_live;
	bool has_end;
	bool has_software_events;
	bool is_from_perf;		/* the next three are false otherwise */
	bool is_of_program;		/* where it did not run, the owner is OWNER_FOREIGN */
	bool is_user_only;
	bool is_polled;			/* counts between two readings are divided by time */

	/* As far as the capture has been read. */
	bool is_damaged;
	bool is_multiplexed;
	bool has_switches;
	bool has_states;		/* of threads, with their faults and cgroups */
	bool has_ips;
	bool has_stacks;
	uint64_t whole_until_ns;	/* in a cut file, some CPU's later records are missing */
};

/* NULL if the capture does not say. */
const char *description_note(const struct description *description, const char *key);
/* For a key that repeats. @next starts at 0. */
const char *description_next_note(const struct description *description, const char *key,
				  size_t *next);
/* @otherwise unless the note is a number of up to @most. */
uint64_t description_number(const struct description *description, const char *key, uint64_t most,
			    uint64_t otherwise);
/* The index among the cores, or @nr_cores. */
size_t description_core_type(const struct description *description, unsigned int cpu);
const char *description_pmu(const struct description *description, unsigned int cpu);

/*
 * A core takes any code, and one that it lacks reads zero. So an event that it neither
 * announces nor is known to have is suspect until it has counted something. The records of
 * a file leave such an event out; the reader of a live source must ask.
 */
bool description_is_suspect(const struct description *description, size_t event, size_t type);

/* "module", "perf", or NULL if nothing was sampled. */
static inline const char *description_source(const struct description *description)
{
	return description->is_from_perf ? "perf" : description->nr_cores ? "module" : NULL;
}

static inline bool description_is_truncated(const struct description *description)
{
	return description->is_damaged || !description->has_end;
}

#endif
