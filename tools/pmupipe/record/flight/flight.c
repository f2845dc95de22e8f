// SPDX-License-Identifier: MIT
#include <malloc.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "archive.h"
#include "flight.h"
#include "record/capture_file.h"
#include "record/signals.h"
#include "snapshot.h"
#include "util/parse.h"
#include "util/text.h"

/* All times are raw. */
struct flight {
	struct recording *recording;
	const struct flight_options *options;
	struct archive archive;
	bool is_armed;
	struct trigger pending;		/* whose capture is yet to be written, or all zero */
	uint64_t lost_before;		/* samples, when that was taken up */
	uint64_t nr_written;
	uint64_t nr_refused;		/* by a limit on the files */
	uint64_t nr_by_module;		/* of the triggers that were taken up */
	bool last_was_unwritten;
	bool has_failed;

	/* Under the server's lock. */
	struct history history;
	struct trigger requested;	/* by a client or a signal, or all zero */
	int request_fd;
	uint64_t quiet_until_ns;	/* an earlier trigger comes too soon after the last */
	uint64_t nr_too_soon;
};

static uint64_t raw_now_ns(void)
{
	return pmupipe_clock_ns(CLOCK_MONOTONIC_RAW);
}

/* With the server's lock. */
static void request(void *context, struct trigger trigger)
{
	struct flight *flight = context;

	/* A client may say anything. */
	trigger.timestamp_ns = MIN(trigger.timestamp_ns, raw_now_ns());
	trigger.start_ns = MIN(trigger.start_ns, trigger.timestamp_ns);
	if (flight->requested.cause || trigger.timestamp_ns < flight->quiet_until_ns) {
		flight->nr_too_soon++;
		trigger_free(&trigger);
		return;
	}
	flight->requested = trigger;
	eventfd_write(flight->request_fd, 1);
}

static struct pmupipe_ioc_alarm control_triggers(struct flight *flight,
						 enum pmupipe_alarm_action action,
						 uint64_t timestamp_ns)
{
	struct source *source = flight->recording->source;
	struct pmupipe_ioc_alarm state = {
		.action = action,
		.history_ns = flight->options->history_ns,
		.timestamp_ns = timestamp_ns,
	};

	if (source)
		source->ops->control_triggers(source, &state);
	return state;
}

static struct window window_of(const struct flight *flight)
{
	const struct trigger *trigger = &flight->pending;
	uint64_t history_ns = flight->options->history_ns;
	/* The rings keep so much from the trigger on, and a long span's history if they can. */
	uint64_t start_ns = trigger->tid ? trigger->start_ns : trigger->timestamp_ns;

	return (struct window) {
		start_ns - MIN(start_ns, history_ns),
		trigger->timestamp_ns + flight->options->after_ns,
	};
}

/* With the server's lock. Whoever fires first gets the capture. */
static void choose_trigger(struct flight *flight)
{
	struct trigger *requested = &flight->requested;
	struct pmupipe_ioc_alarm state;

	state = control_triggers(flight,
				 requested->cause ? PMUPIPE_ALARM_RAISE : PMUPIPE_ALARM_QUERY,
				 requested->start_ns);
	if (state.out_state == PMUPIPE_ALARM_RAISED && state.out_trigger != PMUPIPE_BY_REQUEST) {
		flight->pending = conditions_explain(&flight->options->conditions, &state,
						     flight->recording->settings->period_ns);
		flight->nr_by_module++;
	} else if (requested->cause) {
		flight->pending = *requested;
		*requested = (struct trigger) {};
	} else {
		return;
	}

	flight->history.keep_from_ns = window_of(flight).from_ns;
	flight->quiet_until_ns = flight->pending.timestamp_ns +
				 MAX(flight->options->after_ns, flight->options->min_interval_ns);
	if (requested->cause && requested->timestamp_ns < flight->quiet_until_ns) {
		flight->nr_too_soon++;
		trigger_free(requested);
	}
	/* A CPU that sleeps has no sample of late. */
	source_flush(flight->recording->source);
	flight->lost_before = source_stats(flight->recording->source).lost;
}

static void look_for_trigger(struct flight *flight)
{
	uint64_t signalled_ns = signals_take_trigger_ns();
	eventfd_t count;

	server_lock(&flight->recording->server);
	if (signalled_ns)
		request(flight, (struct trigger) {
			format("signal"), format("SIGUSR1 came"),
			signalled_ns, signalled_ns, NO_CPU,
		});
	eventfd_read(flight->request_fd, &count);
	if (!flight->pending.cause && !flight->is_armed && raw_now_ns() >= flight->quiet_until_ns) {
		control_triggers(flight, PMUPIPE_ALARM_ARM, 0);
		flight->is_armed = true;
	}
	if (!flight->pending.cause && flight->is_armed)
		choose_trigger(flight);
	server_unlock(&flight->recording->server);
}

static void tell(struct flight *flight, const struct snapshot *snapshot, const char *path, int err)
{
	char *text = for_terminal(snapshot->trigger->text);

	if (err == SNAPSHOT_TOO_LARGE && !flight->last_was_unwritten)
		warnx("no more captures fit the limits: remove some, or raise --max-captures or --max-bytes");
	else if (err && err != SNAPSHOT_TOO_LARGE && !flight->last_was_unwritten)
		capture_file_complain(&(struct capture_file) { path }, err, "");
	else if (!err)
		warnx("%s: %s in %s", text, as_size(snapshot->bytes).text, path);
	if (!err && snapshot->overwritten_ns)
		warnx("its first %s had been overwritten on some CPU: raise --buffer-size",
		      as_duration(snapshot->overwritten_ns).text);
	if (!err && source_stats(flight->recording->source).lost > flight->lost_before)
		warnx("it ends early on some CPU, whose ring was full: raise --buffer-size");
	if (!err && snapshot->lacks_client_packets)
		warnx("it lacks the clients' first packets, which passed 64 MiB: shorten --flight");
	free(text);
}

static void write_pending(struct flight *flight)
{
	char *path = archive_name(&flight->archive, flight->pending.timestamp_ns);
	struct snapshot snapshot = {
		&flight->pending, window_of(flight),
		archive_room(&flight->archive, flight->options),
	};
	int err = SNAPSHOT_TOO_LARGE;

	source_flush(flight->recording->source);
	if (snapshot.max_bytes)
		err = snapshot_write(&snapshot, flight->recording, &flight->history, path);
	tell(flight, &snapshot, path, err);
	flight->nr_written += !err;
	flight->nr_refused += err == SNAPSHOT_TOO_LARGE;
	flight->has_failed |= err && err != SNAPSHOT_TOO_LARGE;
	/* So that a storm does not fill the log instead. */
	flight->last_was_unwritten = err;
	free(path);

	trigger_free(&flight->pending);
	control_triggers(flight, PMUPIPE_ALARM_DISARM, 0);
	flight->is_armed = false;
	server_lock(&flight->recording->server);
	flight->history.keep_from_ns = UINT64_MAX;
	server_unlock(&flight->recording->server);
	/* Or the largest capture's buffers would stay resident for good. */
	malloc_trim(0);
}

static void sleep_until_needed(struct flight *flight)
{
	struct source *source = flight->recording->source;
	bool is_watching = flight->is_armed && !flight->pending.cause;
	struct pollfd fds[] = {
		{ flight->recording->watch.fd, POLLIN },
		{ flight->request_fd, POLLIN },
		{ is_watching ? source_fd(source) : -1, POLLPRI },
		{},
	};
	uint64_t due_ns = flight->pending.cause ? window_of(flight).to_ns : flight->quiet_until_ns;
	uint64_t now_ns = raw_now_ns(), left_ns = MAX(due_ns, now_ns) - now_ns;
	uint64_t wake_ns = flight->recording->end_ns;

	if (!is_watching)
		wake_ns = MIN(wake_ns, pmupipe_clock_ns(CLOCK_MONOTONIC) + left_ns);
	symbolizer_sleep(flight->recording->symbolizer, fds, ARRAY_SIZE(fds) - 1, wake_ns);
}

static void summarise(const struct flight *flight)
{
	const struct source *source = flight->recording->source;
	uint64_t too_soon = flight->nr_too_soon;

	if (source)
		too_soon += source->ops->triggers_met(source) - flight->nr_by_module;
	warnx("%s capture%s; %s triggers came too soon after another, and %s past the limits",
	      as_count(flight->nr_written).text, flight->nr_written == 1 ? "" : "s",
	      as_count(too_soon).text, as_count(flight->nr_refused).text);
}

static void fly(struct flight *flight)
{
	struct recording *recording = flight->recording;

	while (!recording_is_over(recording)) {
		look_for_trigger(flight);
		if (flight->pending.cause && raw_now_ns() >= window_of(flight).to_ns)
			write_pending(flight);
		else
			sleep_until_needed(flight);
	}

	/* A program may ask for a capture with its last breath. */
	server_cut_off(&recording->server);
	while (server_drain(&recording->server))
		;
	for (look_for_trigger(flight); flight->pending.cause; look_for_trigger(flight))
		write_pending(flight);
	server_stop(&recording->server);
	summarise(flight);
}

int flight_record(struct recording *recording)
{
	struct flight_options *options = &recording->settings->flight;
	struct flight flight = {
		recording, options, .request_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		.is_armed = true,
	};
	int status;

	if (flight.request_fd < 0)
		err(EXIT_FAILURE, "cannot wait for triggers");
	archive_open(&flight.archive, recording->settings->output);
	/* With room for a slow span's history, and for a recorder that hears of it late. */
	history_init(&flight.history, 2 * options->history_ns + options->after_ns + NS_PER_S,
		     (struct lookout) { &options->conditions, request, &flight });
	if (recording->source)
		recording->source->ops->set_triggers(recording->source, &options->conditions);
	control_triggers(&flight, PMUPIPE_ALARM_ARM, 0);

	signals_catch();
	status = recording_start(recording, &flight.history.recipient, false);
	if (!status)
		fly(&flight);
	trigger_free(&flight.requested);
	history_free(&flight.history);
	archive_free(&flight.archive);
	close(flight.request_fd);
	return status ?: flight.has_failed;
}
