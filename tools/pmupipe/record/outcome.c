// SPDX-License-Identifier: MIT
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "codec/content.h"
#include "outcome.h"
#include "signals.h"
#include "util/map.h"
#include "util/notes.h"

#define CONTENT_MEASURED	(PMUPIPE_CONTENT_VALUES | PMUPIPE_CONTENT_SPANS)

struct client_process {
	uint64_t pid;
	enum fate fate;
};

static bool lacks_span_counts(const struct outcome *outcome, const struct recording *recording)
{
	return recording->span_setup.events.nr && !(outcome->content & PMUPIPE_CONTENT_SPAN_COUNTS);
}

static void add_packets(struct outcome *outcome, struct pmupipe_reader packets)
{
	struct pmupipe_packet packet;

	while (pmupipe_get_packet(&packets, &packet))
		outcome->content |= pmupipe_content_of(packet);
	/* A packet that fills a chunk, or a big-endian client: no reason to cry wolf. */
	if (pmupipe_left(&packets))
		outcome->content |= CONTENT_MEASURED | PMUPIPE_CONTENT_SPAN_COUNTS;
}

void outcome_add_chunks(struct outcome *outcome, const struct recording *recording,
			const struct buffer *chunks)
{
	struct pmupipe_chunk_header header;

	for (size_t at = 0; at < chunks->used; at += sizeof(header) + header.length) {
		struct pmupipe_reader payload = { chunks->data + at + sizeof(header) };

		memcpy(&header, chunks->data + at, sizeof(header));
		payload.size = header.length;
		if (header.type == PMUPIPE_CHUNK_PEER)
			map_get(&outcome->clients, pmupipe_get_u32(&payload),
				sizeof(struct client_process));
		if (header.type != PMUPIPE_CHUNK_CLIENT || recording->source)
			continue;
		if (!(outcome->content & CONTENT_MEASURED) || lacks_span_counts(outcome, recording))
			add_packets(outcome, payload);
	}
}

/* Unlike kill(), this knows a zombie. */
static bool has_exited(pid_t pid)
{
	struct pollfd process = { (int)syscall(SYS_pidfd_open, pid, 0), POLLIN };
	bool is_over;

	if (process.fd < 0)
		return kill(pid, 0) && errno == ESRCH;
	is_over = poll(&process, 1, 0) > 0;
	close(process.fd);
	return is_over;
}

/* Of those that have come since the last look. */
static void find_fates(struct outcome *outcome)
{
	map_for_each(struct client_process, client, &outcome->clients)
		if (client->pid && !client->fate)
			client->fate = has_exited((pid_t)client->pid) ? FATE_EXITED : FATE_RUNNING;
}

void outcome_settle(struct outcome *outcome, struct recording *recording)
{
	if (recording->workload.end_ns)
		outcome->left_running = descendants_find();
	if (signals_stop_request())
		outcome->ended_by = "signal";
	else if (recording->workload.end_ns || watch_is_over(&recording->watch))
		outcome->ended_by = "exit";
	else
		outcome->ended_by = "duration";
	find_fates(outcome);
}

/* Takes over @value. A note that fails is one of over a million, or the stream has failed too. */
static void note(struct pmupipe_stream *stream, const char *key, char *value)
{
	pmupipe_stream_note(stream, key, value);
	free(value);
}

int outcome_note(struct outcome *outcome, const struct recording *recording,
		 struct pmupipe_stream *stream)
{
	const struct descendants *left = &outcome->left_running;
	int err = workload_note(&recording->workload, stream);

	if (recording->start_ns != NO_DEADLINE)
		note(stream, DELAYED_UNTIL_NOTE, format("%" PRId64, INT64_MAX));
	find_fates(outcome);
	map_for_each(struct client_process, client, &outcome->clients)
		if (client->fate == FATE_RUNNING)
			note(stream, RUNNING_NOTE, format("%d", (pid_t)client->pid));
	for (size_t i = 0; i < left->nr; i++)
		note(stream, LEFT_RUNNING_NOTE,
		     format("%d %s", left->all[i].pid, left->all[i].comm));
	/* Last, since it vouches for the list of those that run. */
	return err ?: pmupipe_stream_note(stream, ENDED_BY_NOTE, outcome->ended_by);
}

void outcome_warn(const struct outcome *outcome, const struct recording *recording)
{
	if (recording->start_ns != NO_DEADLINE) {
		warnx("nothing was counted, since the recording ended first: shorten -D");
	} else if (recording->source) {
		if (!source_stats(recording->source).samples)
			warnx("nothing was counted, since no CPU was sampled: run 'pmupipe doctor'");
	} else if (outcome->content & CONTENT_MEASURED) {
		if (lacks_span_counts(outcome, recording))
			warnx("nothing was counted of the events, since no span had counters: 'pmupipe report' says why");
	} else if (outcome->content & PMUPIPE_CONTENT_DROPS) {
		warnx("nothing was counted, since the program dropped it all: 'pmupipe report' says why");
	} else if (recording->adapters.nr_problems) {
		/* They say why. */
	} else if (outcome->left_running.nr) {
		warnx("nothing was counted, since no spans and no counters came before the command ended");
	} else if (recording->settings->pids) {
		warnx("nothing was counted, since process %d sent no spans and no counters: record it while they run, or leave out --no-pmu",
		      recording->settings->pids[0]);
	} else {
		warnx("nothing was counted, since --no-pmu counts only in spans and clients, and none came: add PMUPIPE_SPAN() to the program, or leave out --no-pmu");
	}
}

void outcome_free(struct outcome *outcome)
{
	map_free(&outcome->clients);
	free(outcome->left_running.all);
}
