// SPDX-License-Identifier: MIT
#include <errno.h>

#include "commands.h"
#include "options.h"
#include "record/capture_file.h"
#include "record/flight/flight.h"
#include "record/outcome.h"
#include "record/progress.h"
#include "record/signals.h"
#include "record_options.h"

/* Bounds what "kill -9" can cost. */
#define FLUSH_INTERVAL_NS	(500 * NS_PER_MS)

static int write_pending(struct recording *recording, struct pmupipe_stream *stream,
			 struct outcome *outcome)
{
	struct spool *spool = &recording->server.reception.spool;
	int err = pmupipe_stream_drain(stream) ?: spool_write(spool, stream) ?:
		  symbolizer_write(recording->symbolizer, stream, false);

	if (!err)
		outcome_add_chunks(outcome, recording, &spool->writing);
	return err;
}

/* Returns 0, or the negative errno of a failed write. */
static int capture(struct recording *recording, struct pmupipe_stream *stream,
		   struct progress *progress, struct outcome *outcome)
{
	struct pollfd fds[] = {
		{ recording->watch.fd, POLLIN },
		{ source_fd(recording->source), POLLIN },
		{ recording->server.reception.spool.ready_fd, POLLIN },
		{},
	};
	int err = 0;

	while (!err) {
		uint64_t flush_ns = pmupipe_clock_ns(CLOCK_MONOTONIC) +
				    symbolizer_interval_ns(recording->symbolizer,
							   FLUSH_INTERVAL_NS);

		symbolizer_sleep(recording->symbolizer, fds, ARRAY_SIZE(fds) - 1,
				 MIN(MIN(recording->start_ns, recording->end_ns), flush_ns));
		if (recording_is_over(recording))
			break;
		err = recording_start_delayed(recording, stream) ?:
		      write_pending(recording, stream, outcome);
		progress_update(progress);
	}

	server_cut_off(&recording->server);
	if (recording->source)
		recording->source->ops->stop(recording->source);
	outcome_settle(outcome, recording);
	while (!err && server_drain(&recording->server))
		err = write_pending(recording, stream, outcome);
	server_stop(&recording->server);
	adapters_conclude(&recording->adapters, err ? NULL : stream);
	return err ?: write_pending(recording, stream, outcome) ?:
	       symbolizer_write(recording->symbolizer, stream, true) ?:
	       outcome_note(outcome, recording, stream) ?: pmupipe_stream_finish(stream);
}

/* Returns 0 or an exit status. */
static int record_to_file(struct recording *recording)
{
	unsigned int flags = recording->settings->io_uring ? PMUPIPE_STREAM_IO_URING : 0;
	struct pmupipe_stream *stream;
	struct outcome outcome = {};
	struct progress progress;
	struct capture_file output;
	int err, status;

	capture_file_open(&output, recording->settings->output);
	signals_catch();
	err = recording_open_stream(recording, &stream, output.fd, flags);
	if (err)
		capture_file_complain(&output, err, "");
	status = err ? EXIT_FAILURE : recording_start(recording, NULL, output.is_stdout);
	if (status) {
		capture_file_undo(&output);
		exit(status);
	}
	recording_note_processes(recording, stream);
	if (output.backup)
		warnx("the earlier %s is now %s", output.name, output.backup);

	progress_start(&progress, recording->source, stream);
	err = capture(recording, stream, &progress, &outcome);
	err = capture_file_close(&output) ?: err;
	progress_clear(&progress);
	if (!err)
		outcome_warn(&outcome, recording);
	outcome_free(&outcome);
	if (err && err != -ECANCELED)
		capture_file_complain(&output, err, "; what came before is readable");
	else if (!err)
		progress_summarise(&progress, &recording->server.reception, output.name);
	pmupipe_stream_close(stream);
	return err ? EXIT_FAILURE : 0;
}

int cmd_record(int argc, char **argv)
{
	struct record_options options = {};
	struct recording recording = { &options.settings };
	int own_status, status;

	record_options_parse(&options, argc, argv);
	recording_prepare(&recording);
	own_status = options.settings.flight.history_ns ? flight_record(&recording) :
							  record_to_file(&recording);
	recording_free(&recording);
	record_options_free(&options);
	status = workload_await(&recording.workload);
	return own_status ?: status;
}
