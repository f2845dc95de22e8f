// SPDX-License-Identifier: MIT
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/description.h"
#include "commands.h"
#include "record/output.h"
#include "record/progress.h"
#include "record/sampling.h"
#include "record/signals.h"
#include "record/span_setup.h"
#include "record/workload.h"
#include "server/server.h"
#include "util/memory.h"
#include "util/options.h"

/* Bounds what "kill -9" can cost. */
#define FLUSH_INTERVAL_NS	(500 * NS_PER_MS)
/* For a command that got the same Ctrl-C. */
#define EXIT_GRACE_NS		NS_PER_S

struct recording {
	struct record_settings settings;
	struct pmupipe_device *device;	/* NULL with --no-pmu */
	int pid_fd;			/* -1 without -p */
	struct pmupipe_span_setup span_setup;
	struct server server;
	struct pmupipe_stream *stream;
	struct output output;
	struct workload workload;
	struct progress progress;
};

static int open_stream(struct recording *recording)
{
	const struct record_settings *settings = &recording->settings;
	const struct pmupipe_event_list *span_events = &recording->span_setup.events;
	int err = pmupipe_stream_open(&recording->stream, recording->device, recording->output.fd,
				      settings->no_io_uring ? PMUPIPE_STREAM_NO_IO_URING : 0);

	for (char **word = settings->command; !err && *word; word++)
		err = pmupipe_stream_note(recording->stream, "arg", *word);
	for (unsigned int i = 0; !err && !recording->device && i < span_events->nr; i++) {
		char event[PMUPIPE_EVENT_TEXT_BYTES];

		pmupipe_event_spell(event, &span_events->events[i]);
		err = pmupipe_stream_note(recording->stream, SPAN_EVENT_NOTE, event);
	}
	for (size_t i = 0; !err && i < settings->nr_metric_notes; i++)
		err = pmupipe_stream_note(recording->stream, METRIC_NOTE,
					  settings->metric_notes[i]);
	return err ?: pmupipe_stream_drain(recording->stream);
}

/* Without these, a report would treat all processes alike: no reason to give up. */
static void note_process(struct recording *recording, const char *key, pid_t pid)
{
	char *text = format("%d", pid);

	if (pid)
		pmupipe_stream_note(recording->stream, key, text);
	free(text);
}

/* Returns 0, or the exit status for a capture that could not begin. */
static int begin(struct recording *recording)
{
	char **command = recording->settings.command;
	int err = open_stream(recording);

	if (err) {
		output_complain(&recording->output, err, "");
		return EXIT_FAILURE;
	}
	if (!server_open(&recording->server, recording->settings.socket,
			 recording->settings.period_ns, &recording->span_setup))
		return EXIT_FAILURE;
	if (recording->device && pmupipe_device_start(recording->device)) {
		warnx("%s", pmupipe_device_error(recording->device));
		server_stop(&recording->server);
		return EXIT_FAILURE;
	}
	progress_start(&recording->progress, recording->device, recording->stream);
	if (*command &&
	    !workload_start(&recording->workload, command, recording->output.is_stdout)) {
		server_stop(&recording->server);
		return recording->workload.status;
	}
	note_process(recording, "target", recording->workload.pid ?: recording->settings.pid);
	note_process(recording, RECORDER_NOTE, getpid());
	/* Whatever descends from us is the command's. */
	server_start(&recording->server, *command ? getpid() : recording->settings.pid);
	return 0;
}

static int write_pending(struct recording *recording)
{
	return pmupipe_stream_drain(recording->stream) ?:
	       spool_write(&recording->server.reception.spool, recording->stream);
}

/* Returns 0, or the negative errno of a failed write. */
static int capture(struct recording *recording)
{
	const struct record_settings *settings = &recording->settings;
	struct pollfd fds[] = {
		{ recording->pid_fd, POLLIN },
		{ recording->device ? pmupipe_device_fd(recording->device) : -1, POLLIN },
		{ recording->server.reception.spool.ready_fd, POLLIN },
	};
	uint64_t end_ns = settings->duration_ns ?
			  recording->progress.start_ns + settings->duration_ns : NO_DEADLINE;
	int err = 0;

	while (!err) {
		signals_poll(fds, ARRAY_SIZE(fds),
			     MIN(end_ns, pmupipe_clock_ns(CLOCK_MONOTONIC) + FLUSH_INTERVAL_NS));
		if (signals_stop_request() || pmupipe_clock_ns(CLOCK_MONOTONIC) >= end_ns ||
		    fds[0].revents ||
		    (*settings->command && !workload_running(&recording->workload)))
			break;
		err = write_pending(recording);
		progress_update(&recording->progress);
	}

	server_cut_off(&recording->server);
	if (recording->device)
		pmupipe_device_stop(recording->device);
	server_stop(&recording->server);
	return err ?: write_pending(recording) ?: pmupipe_stream_finish(recording->stream);
}

/* Returns the command's exit status. Only a signal leaves it running on its own. */
static int await_workload(struct workload *workload)
{
	uint64_t give_up_ns = NO_DEADLINE;

	while (workload_running(workload)) {
		uint64_t now_ns = pmupipe_clock_ns(CLOCK_MONOTONIC);

		if (signals_stop_request())
			give_up_ns = MIN(give_up_ns, now_ns + EXIT_GRACE_NS);
		if (now_ns >= give_up_ns)
			return EXIT_BY_SIGNAL + signals_stop_request();
		signals_poll(NULL, 0, give_up_ns);
	}
	return workload->status;
}

int cmd_record(int argc, char **argv)
{
	struct recording recording = {};
	int err, status;

	record_settings_parse(&recording.settings, argc, argv);
	recording.pid_fd = recording.settings.pid ? workload_watch(recording.settings.pid) : -1;
	if (!recording.settings.no_pmu)
		recording.device = sampling_prepare(&recording.settings);
	span_setup_prepare(&recording.span_setup, &recording.settings, recording.device);
	span_setup_export(&recording.span_setup);
	output_open(&recording.output, recording.settings.output);
	signals_catch();
	status = begin(&recording);
	if (status) {
		output_undo(&recording.output);
		exit(status);
	}
	if (recording.output.backup)
		warnx("the earlier %s is now %s", recording.output.name, recording.output.backup);

	err = capture(&recording);
	err = output_close(&recording.output) ?: err;
	progress_clear(&recording.progress);
	if (err)
		output_complain(&recording.output, err, "; what came before is readable");
	else
		progress_summarise(&recording.progress, &recording.server.reception,
				   recording.output.name);
	spool_free(&recording.server.reception.spool);
	pmupipe_stream_close(recording.stream);
	pmupipe_device_close(recording.device);
	record_settings_free(&recording.settings);

	status = await_workload(&recording.workload);
	return err ? EXIT_FAILURE : status;
}
