/* SPDX-License-Identifier: MIT */
/* What a capture says about itself. */
#ifndef READ_DESCRIPTION_H
#define READ_DESCRIPTION_H

#include "chunk_reader.h"
#include "device/cpus.h"
#include "pmupipe_ioctl.h"

#define NR_UIDS		(UINT16_MAX + 1)
#define NO_EVENT	(-1)
/* Names an event that spans count but that is not sampled. */
#define SPAN_EVENT_NOTE	"span_event"
/* The recorder's own process id. */
#define RECORDER_NOTE	"recorder"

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
	bool hides_slots;	/* known only of a live device: it lacks the events of slots */
};

struct capture_event {
	char *name;
	uint32_t uid;	/* on CPU 0 */
	uint32_t code;
	uint32_t flags;
	/* A bit for each core type: see silence.h. */
	uint64_t doubted_types;
	uint64_t sampled_types;
	uint64_t heard_types;
};

/* Whether cores announce the event. Any other code is accepted, and may just read zero. */
static inline bool capture_event_is_checked(const struct capture_event *event)
{
	return pmupipe_pmu_lacks(0, 0, event->code);
}

struct numbered_peer {
	uint64_t client;
	struct pmupipe_chunk_peer peer;
};

/* All of its text is valid UTF-8. */
struct description {
	struct capture_note *notes;
	size_t nr_notes;
	struct capture_cores *cores;
	size_t nr_cores;
	struct capture_event *events;
	size_t nr_events;
	uint32_t nr_cpus;		/* the uids that each event takes */
	uint32_t *event_by_uid;		/* index + 1, or 0 */
	bool has_doubts;		/* an event may be silent */
	struct pmupipe_chunk_clock first_clock;	/* all zero if there is none */
	void *peers;			/* a tree of &struct numbered_peer */
};

void description_init(struct description *description);
/* Takes what it needs from the rest of @chunks, and reads no other payload. */
void description_load(struct description *description, struct chunk_reader *chunks);
/* Copies the name. The event's @nr_cpus uids must be unused. */
void description_add_event(struct description *description, struct capture_event event,
			   uint32_t nr_cpus);
void description_free(struct description *description);

/* NULL if the capture does not say. */
const char *description_note(const struct description *description, const char *key);
/* For a key that repeats. @next starts at 0. */
const char *description_next_note(const struct description *description, const char *key,
				  size_t *next);
/* The index among the cores, or @nr_cores. */
size_t description_core_type(const struct description *description, unsigned int cpu);
const char *description_pmu(const struct description *description, unsigned int cpu);

void description_set_peer(struct description *description, uint32_t client,
			  const struct pmupipe_chunk_peer *peer);
bool description_has_peer(const struct description *description, uint32_t client);
/* All zero if the capture does not say. */
struct pmupipe_chunk_peer description_peer(const struct description *description, uint32_t client);

/* The index of the event that @uid names on @cpu, or NO_EVENT. */
static inline int description_event(const struct description *description, unsigned int cpu,
				    uint16_t uid)
{
	int index = (int)description->event_by_uid[uid] - 1;

	return index != NO_EVENT && description->events[index].uid + cpu == uid ? index : NO_EVENT;
}

#endif
