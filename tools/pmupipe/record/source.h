/* SPDX-License-Identifier: MIT */
/* Where samples come from. Whatever it is, it writes the same capture. */
#ifndef RECORD_SOURCE_H
#define RECORD_SOURCE_H

#include "codec/spans.h"
#include "device/cpus.h"
#include "settings.h"
#include "stream/stream.h"

struct source {
	const struct source_ops *ops;
	int fd;				/* POLLIN: much to read. POLLPRI: a trigger has fired */
	struct pmupipe_cpus cpus;	/* once it is prepared: those that it samples */
	bool has_states;		/* and what the rings hold beyond counts and switches */
	bool has_ips;
	const struct pmupipe_event_list *software_events;	/* the same, or NULL */
	unsigned int nr_cpus;		/* that there may be */
	bool has_pmu;
	bool is_user_only;		/* it may not count in the kernel */
	bool is_perf;
};

struct kernel_symbol {
	uint64_t start;
	uint64_t size;
	char *name;		/* these two point into @text */
	const char *object;
	char text[PMUPIPE_SYMBOL_BYTES];
};

typedef int ring_copy_fn(void *context, unsigned int cpu, struct pmupipe_reader packets);

/* Unless they return an error, these end the program if they fail. */
struct source_ops {
	/* PMUPIPE_EVENT_*, or a negative errno for what is no event. */
	int (*supports)(const struct source *source, size_t core_type, const char *event);
	/* Whether @events can all count at once. Once asked, it is not to be prepared. */
	bool (*fits)(struct source *source, const struct record_settings *settings,
		     const char *events);
	/* Takes the counters and the memory. */
	void (*prepare)(struct source *source, const struct record_settings *settings);
	/* Gives @setup the events, and takes out the ways in which spans cannot count them. */
	void (*prepare_spans)(struct source *source, struct pmupipe_span_setup *setup);
	int (*open_stream)(struct source *source, struct pmupipe_stream **stream, int fd,
			   unsigned int flags, struct pmupipe_compressor *compressor);
	/* Says why it fails. */
	bool (*start)(struct source *source);
	void (*stop)(struct source *source);
	/* Takes a sample on each CPU now. */
	void (*flush)(struct source *source);
	struct pmupipe_stats (*stats)(struct source *source);
	/* False if the address has no name, or we may not know it. */
	bool (*find_kernel_symbol)(struct source *source, uint64_t address,
				   struct kernel_symbol *symbol);
	void (*close)(struct source *source);

	/* For a flight recorder. */
	void (*set_triggers)(struct source *source, struct conditions *conditions);
	void (*control_triggers)(struct source *source, struct pmupipe_ioc_alarm *request);
	uint64_t (*triggers_met)(const struct source *source);
	/* Stops at the first error of @take, and returns that. */
	int (*copy_rings)(struct source *source, ring_copy_fn *take, void *context);
};

/* The most wanted first: those at the end go if counters are short. Ends with NULL. */
extern const char *const default_events[];

/* NULL if there is none, and then @why_not, to be freed, has the cause and the fix. */
struct source *source_try_open(enum source_choice choice, char **why_not);
/* Ends the program if there is none. */
struct source *source_open(enum source_choice choice);

/* With --no-pmu there is no source, which is NULL. These take that too. */
struct source *source_prepare(struct record_settings *settings);
int source_open_stream(struct source *source, struct pmupipe_stream **stream, int fd,
		       unsigned int flags, struct pmupipe_compressor *compressor);

static inline int source_fd(const struct source *source)
{
	return source ? source->fd : -1;
}

static inline bool source_start(struct source *source)
{
	return !source || source->ops->start(source);
}

static inline void source_flush(struct source *source)
{
	if (source)
		source->ops->flush(source);
}

static inline struct pmupipe_stats source_stats(struct source *source)
{
	return source ? source->ops->stats(source) : (struct pmupipe_stats) {};
}

static inline void source_close(struct source *source)
{
	if (source)
		source->ops->close(source);
}

#endif
