/* SPDX-License-Identifier: MIT */
/*
 * The records of a capture. Times are nanoseconds of CLOCK_MONOTONIC_RAW, and arrays of
 * events are in the order of the description.
 */
#ifndef READ_RECORD_H
#define READ_RECORD_H

#include "client.h"

#define TASK_COMM_LEN	16
#define RUN_DELAY_SHIFT	8

enum owner_kind {
	OWNER_UNKNOWN,	/* switches were lost, or not recorded */
	OWNER_IDLE,
	OWNER_FOREIGN,	/* a task outside the recorder's PID namespace */
	OWNER_THREAD,
};

/* Who has a CPU. The rest is 0 unless that is a thread. */
struct owner {
	enum owner_kind kind;
	uint32_t pid;
	uint32_t tid;
	uint32_t migrations;	/* in the thread's life so far */
	uint32_t run_delay;	/* the same, shifted by RUN_DELAY_SHIFT. It wraps */
	bool has_run_delay;
};

/* Why a task left its CPU. */
enum prev_state {
	PREV_STATE_NONE,
	PREV_STATE_PREEMPTED,
	PREV_STATE_FUTEX,
	PREV_STATE_BLOCKED,
	PREV_STATE_OTHER,
	PREV_STATE_THROTTLED,
	PREV_STATE_EXITED,
};

struct event_count {
	uint64_t count;		/* as it was read */
	uint64_t counted_ns;
	uint64_t waiting_ns;	/* for a counter, while events are multiplexed */
	bool is_present;	/* false is not the same as a count of zero */
};

/*
 * What a CPU counted from one sample or task switch to the next. It comes at its start, and
 * stays valid until its end, unless samples are coalesced and there are no spans. The slices of
 * a CPU add up to its samples.
 */
struct slice {
	unsigned int cpu;
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t sample_start_ns;	/* of the sample that it is a part of */
	struct owner owner;
	bool switched_in;		/* the owner did not have the previous slice */
	enum prev_state prev_state;	/* if so, of that one's owner */
	bool is_multiplexed;
	bool after_hole;		/* in the file */
	unsigned int nr_samples;	/* 1, unless it is coalesced */
	struct event_count *events;
};

/* The sample of a slice in which a moment falls, as far as it is within the slice. */
struct slice_part {
	uint64_t start_ns;
	uint64_t end_ns;
};

/* Fills in, by event, what that part counted, and what the slice did from its start on. */
struct slice_part slice_part_at(const struct slice *slice, uint64_t time_ns, uint64_t *own,
				uint64_t *left);

/* It lasts as long as the reader, and there is one for each object and name. Valid UTF-8. */
struct function {
	const char *name;
	const char *object;
	bool lacks_frame;	/* so that a stack through it lacks its caller */
	bool is_unbounded;	/* only an address, which need not be code */
};

/* What a CPU counted since its last sample. It comes at its end. */
struct sample {
	unsigned int cpu;
	uint64_t start_ns;	/* the end, if that is not known */
	uint64_t end_ns;
	uint64_t period_ns;	/* 0 if it is not known */
	uint64_t lost;		/* ticks since the last sample */
	uint64_t missed;
	struct owner owner;	/* at its end */
	bool is_multiplexed;
	unsigned int nr_samples;
	struct event_count *events;
	/* The rest is for a tick that found a thread, in a capture with program counters. */
	unsigned int depth;			/* or else 0 */
	const struct function *const *stack;	/* the innermost first */
	const struct slice *last_slice;
	bool in_kernel;
	bool began_there;	/* the thread had the whole sample, and began it in that function */
	/* If only a program was counted, and in turns: the part in which it did not run. */
	uint64_t absent_ns;
};

/* An id is reused; an id and a birth together are not. */
struct task_id {
	uint64_t birth_ns;	/* 0 if the file has lost it */
	uint32_t id;
	uint32_t zero;		/* so that it can be a map's key */
};

/* It lasts as long as the reader. */
struct cgroup {
	uint64_t id;
	char *path;	/* valid UTF-8 */
};

/* Says who a thread is, before its first slice on a CPU and after each change. */
struct task {
	unsigned int cpu;
	struct task_id thread;
	struct task_id process;
	struct task_id parent;		/* all zero if there is none */
	char comm[TASK_COMM_LEN];	/* any bytes */
	const struct cgroup *cgroup;	/* or NULL */
	uint64_t forked_ns;		/* 0 unless it has just been created */
};

/* Those of the task that has the CPU, since it came or since the last of these. */
struct faults {
	unsigned int cpu;
	uint64_t end_ns;
	struct owner owner;
	uint64_t minor;
	uint64_t major;
};

enum gap_cause {
	GAP_LOST,		/* the ring was full */
	GAP_LATE,
	GAP_THROTTLED,
	GAP_PAUSED,
	GAP_IDLE,
	GAP_LOST_SWITCHES,	/* the ring was full, and @count is of switches and tasks */
};

/* Ticks that left no sample. Their counts are in the next one. */
struct gap {
	unsigned int cpu;
	uint64_t end_ns;
	enum gap_cause cause;
	uint64_t count;
};

/* Past this, or PMUPIPE_MAX_SPAN_DEPTH, spans get the first of these names. */
#define MAX_SPAN_PATHS		(1U << 20)
#define OVERFLOW_SPAN_NAME	"(too many or too deep)"
#define UNATTRIBUTED_SPAN_NAME	"(unattributed)"

enum span_kind {
	SPAN_PLAIN,
	SPAN_INFERENCE,
	SPAN_LAYER,
	SPAN_UNATTRIBUTED,
	SPAN_OPERATOR,
	SPAN_BARRIER,
	NR_SPAN_KINDS
};

/* Their runs have only times, so their counts are those of their whole process. */
static inline bool span_kind_is_estimated(enum span_kind kind)
{
	return kind == SPAN_INFERENCE || kind == SPAN_LAYER || kind == SPAN_UNATTRIBUTED;
}

/* Of a runtime's graph. */
static inline bool span_kind_is_node(enum span_kind kind)
{
	return kind == SPAN_OPERATOR || kind == SPAN_LAYER;
}

/* A name within those around it. All clients share these. Its text is valid UTF-8. */
struct span_path {
	const struct span_path *parent;	/* NULL at the top */
	const char *name;
	const char *type;		/* these two are of a node, or NULL */
	const char *shape;
	char *backend;			/* the first one seen, or NULL */
	enum span_kind kind;
	unsigned int depth;		/* 0 at the top */
	uint32_t index;			/* among the reader's; a parent's is lower */
	bool is_overflow;
	uint64_t nr_runs;		/* in the whole capture */
};

/* True of @outer itself, too. */
static inline bool span_path_contains(const struct span_path *outer, const struct span_path *inner)
{
	while (inner->depth > outer->depth)
		inner = inner->parent;
	return inner == outer;
}

/* What one run counted of one event, without the library's overhead. */
struct span_count {
	uint64_t total;
	uint64_t self;
	bool counted;
	bool self_unknown;	/* a run within it was not counted */
};

/* An amount that a run has handled. There is one text for each unit, which lasts. */
struct span_value {
	const char *unit;
	uint64_t amount;
};

#define SPAN_ADOPTED		(1U << 0)	/* a worker's share: it brings counts but no time */
#define SPAN_UNFINISHED		(1U << 1)	/* its end is when it was last known to be open */
#define SPAN_DETACHED		(1U << 2)	/* it need not nest with its thread's other runs */
#define SPAN_ON_TIMELINE	(1U << 3)	/* rather than in a ring */
#define SPAN_FROM_SAMPLER	(1U << 4)	/* its counters are the sampler's */

/* One run of a span or a layer. It comes at its start, and again at its end. */
struct span {
	const struct client *client;
	const struct span_path *path;
	const struct span_path *enclosing;	/* what was open on its thread, or NULL */
	uint64_t id;				/* from 1, in the order of their starts */
	uint64_t parent_id;			/* 0 for none */
	struct span *parent;			/* NULL unless that ends later */
	uint64_t thread;
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t nested_ns;
	uint64_t link;		/* the GUID of what it is an execution of, or 0 */
	unsigned int flags;	/* SPAN_* */
	struct span_count *counts;	/* of all events */
	struct span_value *values;
	size_t nr_values;
	bool is_warm_up;	/* the handler's, like the next */
	void *priv;		/* the handler's. The reader frees it after the end */
};

/* A value of a client's own counter, before the multiplier. */
struct counter_value {
	const struct client *client;
	struct counter *counter;
	uint64_t timestamp_ns;
	unsigned int core;
	uint32_t value;
};

#endif
