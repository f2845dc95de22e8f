// SPDX-License-Identifier: MIT
#include "commands.h"
#include "record/flight/flight.h"
#include "record/outcome.h"
#include "record/output.h"
#include "record/progress.h"
#include "record/signals.h"
#include "util/options.h"

/* Bounds what "kill -9" can cost. */
#define FLUSH_INTERVAL_NS	(500 * NS_PER_MS)

static int write_pending(struct recording *recording, struct pmupipe_stream *stream,
			 struct outcome *outcome)
{
	struct spool *spool = &recording->server.reception.spool;
	int err = pmupipe_stream_drain(stream) ?: spool_write(spool, stream);

	if (!err)
		outcome_add_chunks(outcome, recording, &spool->writing);
	return err;
}

/* Returns 0, or the negative errno of a failed write. */
static int capture(struct recording *recording, struct pmupipe_stream *stream,
		   struct progress *progress, struct outcome *outcome)
{
	struct pollfd fds[] = {
		{ recording->pid_fd, POLLIN },
		{ recording->device ? pmupipe_device_fd(recording->device) : -1, POLLIN },
		{ recording->server.reception.spool.ready_fd, POLLIN },
	};
	int err = 0;

	while (!err) {
		uint64_t flush_ns = pmupipe_clock_ns(CLOCK_MONOTONIC) + FLUSH_INTERVAL_NS;

		signals_poll(fds, ARRAY_SIZE(fds), MIN(recording->end_ns, flush_ns));
		if (recording_is_over(recording))
			break;
		err = write_pending(recording, stream, outcome);
		progress_update(progress);
	}

	server_cut_off(&recording->server);
	if (recording->device)
		pmupipe_device_stop(recording->device);
	outcome_settle(outcome, recording);
	while (!err && server_drain(&recording->server))
		err = write_pending(recording, stream, outcome);
	server_stop(&recording->server);
	return err ?: write_pending(recording, stream, outcome) ?:
	       outcome_note(outcome, recording, stream) ?: pmupipe_stream_finish(stream);
}

/* Returns 0 or an exit status. */
static int record_to_file(struct recording *recording)
{
	unsigned int flags = recording->settings.io_uring ? PMUPIPE_STREAM_IO_URING : 0;
	struct pmupipe_stream *stream;
	struct outcome outcome = {};
	struct progress progress;
	struct output output;
	int err, status;

	output_open(&output, recording->settings.output);
	signals_catch();
	err = recording_open_stream(recording, &stream, output.fd, flags);
	if (err)
		output_complain(&output, err, "");
	status = err ? EXIT_FAILURE : recording_start(recording, NULL, output.is_stdout);
	if (status) {
		output_undo(&output);
		exit(status);
	}
	recording_note_processes(recording, stream);
	if (output.backup)
		warnx("the earlier %s is now %s", output.name, output.backup);

	progress_start(&progress, recording->device, stream);
	err = capture(recording, stream, &progress, &outcome);
	err = output_close(&output) ?: err;
	progress_clear(&progress);
	if (!err)
		outcome_warn(&outcome, recording);
	outcome_free(&outcome);
	if (err)
		output_complain(&output, err, "; what came before is readable");
	else
		progress_summarise(&progress, &recording->server.reception, output.name);
	pmupipe_stream_close(stream);
	return err ? EXIT_FAILURE : 0;
}

int cmd_record(int argc, char **argv)
{
	struct recording recording = {};
	int own_status, status;

	record_settings_parse(&recording.settings, argc, argv);
	recording_prepare(&recording);
	own_status = recording.settings.flight.history_ns ? flight_record(&recording) :
							    record_to_file(&recording);
	recording_free(&recording);
	status = workload_await(&recording.workload);
	return own_status ?: status;
}
