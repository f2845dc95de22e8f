// SPDX-License-Identifier: MIT
#include <errno.h>
#include <inttypes.h>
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
	watch_open(&recording->watch, settings);
	recording->source = source_prepare(recording->settings);
	recording->compressor = settings->compresses ? compressor_new() : NULL;
	if (recording->source && recording->source->has_states)
		recording->symbolizer = symbolizer_new(recording->source,
						       flight->history_ns + flight->after_ns,
						       settings->pids);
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
		.rank = *settings->command || settings->pids ? PMUPIPE_RANK_TARGET :
			settings->flight.history_ns ? PMUPIPE_RANK_FLIGHT : PMUPIPE_RANK_MACHINE,
	};
	uint64_t start_ns;

	if (!server_open(&recording->server, settings->socket, settings->period_ns, &reception))
		return EXIT_FAILURE;
	if (!settings->delay_ns && !source_start(recording->source)) {
		server_stop(&recording->server);
		return EXIT_FAILURE;
	}
	span_setup_take_cheaper_way(&recording->span_setup);
	span_setup_export(&recording->span_setup);
	start_ns = pmupipe_clock_ns(CLOCK_MONOTONIC) + settings->delay_ns;
	recording->start_ns = settings->delay_ns ? start_ns : NO_DEADLINE;
	recording->end_ns = settings->duration_ns ? start_ns + settings->duration_ns : NO_DEADLINE;
	if (*settings->command &&
	    !workload_start(&recording->workload, settings->command,
			    stdout_to_stderr ? STDERR_FILENO : STDOUT_FILENO)) {
		server_stop(&recording->server);
		return recording->workload.status;
	}
	/* Now that the command has it. libdw would stop the recording to download symbols. */
	unsetenv("DEBUGINFOD_URLS");
	recording->command_pid[0] = recording->workload.pid;
	recording->own_pid[0] = getpid();
	/* Whatever descends from us is the command's. */
	server_start(&recording->server, records_command(settings) ? recording->own_pid :
								     settings->pids);
	return 0;
}

/* Without these, a report would treat all processes and spans alike: no reason to give up. */
static void note_number(struct pmupipe_stream *stream, const char *key, uint64_t number)
{
	char *text = format("%" PRIu64, number);

	pmupipe_stream_note(stream, key, text);
	free(text);
}

int recording_start_delayed(struct recording *recording, struct pmupipe_stream *stream)
{
	if (pmupipe_clock_ns(CLOCK_MONOTONIC) < recording->start_ns)
		return 0;
	recording->start_ns = NO_DEADLINE;
	if (!source_start(recording->source))
		return -ECANCELED;
	note_number(stream, DELAYED_UNTIL_NOTE, pmupipe_clock_ns(CLOCK_MONOTONIC_RAW));
	return 0;
}

bool recording_is_over(struct recording *recording)
{
	return signals_stop_request() || pmupipe_clock_ns(CLOCK_MONOTONIC) >= recording->end_ns ||
	       watch_is_over(&recording->watch) ||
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
	watch_close(&recording->watch);
}

int recording_open_stream(const struct recording *recording, struct pmupipe_stream **stream, int fd,
			  unsigned int flags)
{
	const struct record_settings *settings = recording->settings;
	const struct pmupipe_event_list *span_events = &recording->span_setup.events;
	int err = source_open_stream(recording->source, stream, fd, flags, recording->compressor);

	for (char **word = settings->command; !err && !settings->pids && *word; word++)
		err = pmupipe_stream_note(*stream, ARGUMENT_NOTE, *word);
	for (unsigned int i = 0; !err && !recording->source && i < span_events->nr; i++) {
		char event[PMUPIPE_EVENT_TEXT_BYTES];

		pmupipe_event_spell(event, &span_events->events[i]);
		err = pmupipe_stream_note(*stream, SPAN_EVENT_NOTE, event);
	}
	for (size_t i = 0; !err && i < settings->nr_metric_notes; i++)
		err = pmupipe_stream_note(*stream, METRIC_NOTE, settings->metric_notes[i]);
	if (!err && settings->all_processes)
		err = pmupipe_stream_note(*stream, ALL_PROCESSES_NOTE, "1");
	if (!err && settings->cgroup)
		err = pmupipe_stream_note(*stream, CGROUP_NOTE, settings->cgroup);
	if (!err)
		pmupipe_stream_watch(*stream, symbolizer_scan, recording->symbolizer);
	return err ?: pmupipe_stream_drain(*stream);
}

void recording_note_processes(const struct recording *recording, struct pmupipe_stream *stream)
{
	const struct record_settings *settings = recording->settings;

	for (const pid_t *pid = settings->pids ?: recording->command_pid; *pid; pid++)
		note_number(stream, TARGET_NOTE, *pid);
	for (const pid_t *tid = settings->tids; tid && *tid; tid++)
		note_number(stream, TARGET_THREAD_NOTE, *tid);
	note_number(stream, RECORDER_NOTE, getpid());
}
