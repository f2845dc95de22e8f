// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "compressor.h"
#include "recording.h"
#include "signals.h"
#include "span_setup.h"

void recording_prepare(struct recording *recording)
{
	const struct record_settings *settings = recording->settings;
	const struct flight_options *flight = &settings->flight;

	/* Early, since its default would end us. */
	if (flight->history_ns)
		signals_catch_trigger();
	recording->pid_fd = settings->pid ? workload_watch(settings->pid) : -1;
	recording->source = source_prepare(settings);
	recording->compressor = settings->compresses ? compressor_new() : NULL;
	if (recording->source && recording->source->has_states)
		recording->symbolizer = symbolizer_new(recording->source,
						       flight->history_ns + flight->after_ns,
						       settings->pid);
	span_setup_prepare(&recording->span_setup, settings, recording->source);
	if (settings->operators)
		adapters_export(&recording->adapters);
}

int recording_start(struct recording *recording, const struct recipient *recipient,
		    bool stdout_to_stderr)
{
	const struct record_settings *settings = recording->settings;
	const struct reception reception = {
		.recipient = recipient,
		.span_setup = &recording->span_setup,
		.allowed = &settings->allowed,
		.starts_timelines = settings->timeline,
		.rank = *settings->command || settings->pid ? PMUPIPE_RANK_TARGET :
			settings->flight.history_ns ? PMUPIPE_RANK_FLIGHT : PMUPIPE_RANK_MACHINE,
	};

	if (!server_open(&recording->server, settings->socket, settings->period_ns, &reception))
		return EXIT_FAILURE;
	if (!source_start(recording->source)) {
		server_stop(&recording->server);
		return EXIT_FAILURE;
	}
	span_setup_take_cheaper_way(&recording->span_setup);
	span_setup_export(&recording->span_setup);
	recording->end_ns = NO_DEADLINE;
	if (settings->duration_ns)
		recording->end_ns = pmupipe_clock_ns(CLOCK_MONOTONIC) + settings->duration_ns;
	if (*settings->command &&
	    !workload_start(&recording->workload, settings->command, stdout_to_stderr)) {
		server_stop(&recording->server);
		return recording->workload.status;
	}
	/* Now that the command has it. libdw would stop the recording to download symbols. */
	unsetenv("DEBUGINFOD_URLS");
	recording->target = recording->workload.pid ?: settings->pid;
	/* Whatever descends from us is the command's. */
	server_start(&recording->server, *settings->command ? getpid() : settings->pid);
	return 0;
}

bool recording_is_over(struct recording *recording)
{
	struct pollfd process = { recording->pid_fd, POLLIN };

	return signals_stop_request() || pmupipe_clock_ns(CLOCK_MONOTONIC) >= recording->end_ns ||
	       (process.fd >= 0 && poll(&process, 1, 0) > 0) ||
	       (*recording->settings->command && !workload_running(&recording->workload));
}

void recording_free(struct recording *recording)
{
	adapters_conclude(&recording->adapters, NULL);
	adapters_warn(&recording->adapters);
	spool_free(&recording->server.reception.spool);
	symbolizer_free(recording->symbolizer);
	source_close(recording->source);
	compressor_free(recording->compressor);
}

int recording_open_stream(const struct recording *recording, struct pmupipe_stream **stream, int fd,
			  unsigned int flags)
{
	const struct record_settings *settings = recording->settings;
	const struct pmupipe_event_list *span_events = &recording->span_setup.events;
	int err = source_open_stream(recording->source, stream, fd, flags, recording->compressor);

	for (char **word = settings->command; !err && *word; word++)
		err = pmupipe_stream_note(*stream, ARGUMENT_NOTE, *word);
	for (unsigned int i = 0; !err && !recording->source && i < span_events->nr; i++) {
		char event[PMUPIPE_EVENT_TEXT_BYTES];

		pmupipe_event_spell(event, &span_events->events[i]);
		err = pmupipe_stream_note(*stream, SPAN_EVENT_NOTE, event);
	}
	for (size_t i = 0; !err && i < settings->nr_metric_notes; i++)
		err = pmupipe_stream_note(*stream, METRIC_NOTE, settings->metric_notes[i]);
	if (!err && settings->cgroup)
		err = pmupipe_stream_note(*stream, CGROUP_NOTE, settings->cgroup);
	if (!err)
		pmupipe_stream_watch(*stream, symbolizer_scan, recording->symbolizer);
	return err ?: pmupipe_stream_drain(*stream);
}

/* Without these, a report would treat all processes alike: no reason to give up. */
static void note_process(struct pmupipe_stream *stream, const char *key, pid_t pid)
{
	char *text = format("%d", pid);

	if (pid)
		pmupipe_stream_note(stream, key, text);
	free(text);
}

void recording_note_processes(const struct recording *recording, struct pmupipe_stream *stream)
{
	note_process(stream, TARGET_NOTE, recording->target);
	note_process(stream, RECORDER_NOTE, getpid());
}
