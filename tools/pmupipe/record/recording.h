/* SPDX-License-Identifier: MIT */
/* What an ordinary recording and a flight recorder share: the source, the server, the command. */
#ifndef RECORD_RECORDING_H
#define RECORD_RECORDING_H

#include "adapters.h"
#include "record/server/server.h"
#include "record/symbols/symbolizer.h"
#include "watch.h"
#include "workload.h"

struct recording {
	struct record_settings *settings;
	struct source *source;		/* NULL with --no-pmu */
	struct pmupipe_compressor *compressor;	/* NULL without -z */
	struct symbolizer *symbolizer;	/* NULL without task switches */
	struct watch watch;
	struct pmupipe_span_setup span_setup;
	struct server server;
	struct workload workload;
	struct adapters adapters;
	pid_t own_pid[2];		/* as a list */
	pid_t command_pid[2];
	uint64_t start_ns;		/* monotonic: when the source is to start, or NO_DEADLINE */
	uint64_t end_ns;
};

/* For parsed settings. Takes the counters, or ends the program. */
void recording_prepare(struct recording *recording);
/* Clients' packets go to @recipient, or if NULL to the spool. Returns 0 or an exit status. */
int recording_start(struct recording *recording, const struct recipient *recipient,
		    bool stdout_to_stderr);
/* Starts the source once -D has passed. Returns 0, or -ECANCELED after saying why. */
int recording_start_delayed(struct recording *recording, struct pmupipe_stream *stream);
/* By a signal, the duration, or the end of the command or process. */
bool recording_is_over(struct recording *recording);
void recording_free(struct recording *recording);

/* Begins a capture with its description. The caller closes @stream, even after a failure. */
int recording_open_stream(const struct recording *recording, struct pmupipe_stream **stream, int fd,
			  unsigned int flags);
/* Once it has started. */
void recording_note_processes(const struct recording *recording, struct pmupipe_stream *stream);

#endif
