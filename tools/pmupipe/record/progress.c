// SPDX-License-Identifier: MIT
#include <err.h>
#include <unistd.h>

#include "base/clock.h"
#include "progress.h"
#include "util/text.h"

#define REFRESH_NS	(400 * NS_PER_MS)
#define ERASE_LINE	"\r\033[K"

void progress_start(struct progress *progress, struct source *source,
		    const struct pmupipe_stream *stream)
{
	*progress = (struct progress) {
		.source = source,
		.stream = stream,
		.start_ns = pmupipe_clock_ns(CLOCK_MONOTONIC),
		.live = isatty(STDERR_FILENO),
	};
}

static char *describe(const struct progress *progress, struct pmupipe_stats *stats)
{
	*stats = source_stats(progress->source);
	if (!progress->source)
		return format("%s", as_size(pmupipe_stream_bytes(progress->stream)).text);
	return format("%s samples, %s lost, %s missed, %s%s", as_count(stats->samples).text,
		      as_count(stats->lost).text, as_count(stats->missed).text,
		      stats->sets > 1 ? "multiplexed, " : "",
		      as_size(pmupipe_stream_bytes(progress->stream)).text);
}

/* Then the terminal belongs to someone else. */
static bool in_background(void)
{
	pid_t foreground = tcgetpgrp(STDERR_FILENO);

	return foreground > 0 && foreground != getpgrp();
}

void progress_update(struct progress *progress)
{
	uint64_t elapsed_ns = pmupipe_clock_ns(CLOCK_MONOTONIC) - progress->start_ns;
	struct pmupipe_stats stats;
	char *summary;

	if (!progress->live || elapsed_ns < progress->shown_ns + REFRESH_NS || in_background())
		return;

	progress->shown_ns = elapsed_ns;
	summary = describe(progress, &stats);
	fprintf(stderr, ERASE_LINE "recording %.1f s: %s\r", (double)elapsed_ns / 1e9, summary);
	free(summary);
}

void progress_clear(const struct progress *progress)
{
	if (progress->shown_ns)
		fputs(ERASE_LINE, stderr);
}

void progress_summarise(const struct progress *progress, const struct reception *clients,
			const char *output)
{
	struct pmupipe_stats stats;
	char *summary = describe(progress, &stats);

	if (stats.sets > 1)
		warnx("counters were short, so events took turns in %s sets: totals marked ~ are estimates",
		      as_count(stats.sets).text);
	if (stats.lost)
		warnx("a full buffer cost resolution, but no counts: raise --buffer-size");
	if (stats.throttled)
		warnx("ticks were skipped so as not to starve a CPU: use a longer --period");
	if (clients->spool.dropped_bytes)
		warnx("%s from clients were lost: choose a faster output",
		      as_size(clients->spool.dropped_bytes).text);
	if (clients->nr_recorded || !progress->source)
		warnx("%u client%s, %s in %s", clients->nr_recorded,
		      clients->nr_recorded == 1 ? "" : "s", summary, output);
	else
		warnx("%s in %s", summary, output);
	free(summary);
}
