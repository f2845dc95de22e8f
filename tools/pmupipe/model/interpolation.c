// SPDX-License-Identifier: MIT
#include <err.h>
#include <math.h>

#include "cpu_totals.h"
#include "interpolation.h"
#include "runs.h"
#include "util/scratch_file.h"
#include "util/tree.h"

#define BLOCK_POINTS	128
/* Stands for whoever ran when that is not known. */
#define ANYBODY		UINT64_MAX

/*
 * A point is a run's start and end, then for each event its running totals: of
 * the count, of the time for which it was neither counted nor waiting and, if the
 * capture is multiplexed, of those two. A block opens with the point before it, so
 * that no lookup needs two.
 */
enum { POINT_START, POINT_END, POINT_TOTALS };
enum { EVENT_COUNT, EVENT_UNKNOWN_NS, EVENT_COUNTED_NS, EVENT_WAITING_NS, EVENT_WORDS };

struct block {
	uint64_t start_ns;
	uint64_t offset;
	size_t nr_points;
};

/* One process or thread on one CPU. */
struct track {
	unsigned int cpu;
	bool in_turns;
	struct block *blocks;
	size_t nr_blocks;
	size_t loaded;
	uint64_t *points;	/* of that block */
};

struct watched {
	uint64_t id;
	struct track *tracks;
	size_t nr_tracks;
};

static uint64_t id_of(uint32_t pid, uint32_t tid)
{
	return (uint64_t)tid << 32 | pid;
}

static uint64_t *point_at(const struct process_series *series, const struct track *track,
			  size_t index)
{
	return track->points + index * series->point_words;
}

static size_t bytes_of(const struct process_series *series, size_t nr_points)
{
	return nr_points * series->point_words * sizeof(uint64_t);
}

static void add_block(struct process_series *series, struct track *track, uint64_t start_ns)
{
	*append(track->blocks, track->nr_blocks) = (struct block) {
		start_ns, series->file_bytes, 1,
	};
	track->loaded = track->nr_blocks - 1;
	series->file_bytes += bytes_of(series, BLOCK_POINTS);
}

static void save_block(struct process_series *series, const struct track *track)
{
	const struct block *block = &track->blocks[track->loaded];
	size_t bytes = bytes_of(series, block->nr_points);

	if (series->fd < 0)
		series->fd = open_scratch_file();
	if (pwrite(series->fd, track->points, bytes, (off_t)block->offset) != (ssize_t)bytes)
		errx(EXIT_FAILURE, "cannot write a temporary file: " SCRATCH_ADVICE);
}

static void load_block(struct process_series *series, struct track *track, size_t index)
{
	size_t bytes = bytes_of(series, track->blocks[index].nr_points);

	if (index != track->loaded &&
	    pread(series->fd, track->points, bytes, (off_t)track->blocks[index].offset) < 0)
		err(EXIT_FAILURE, "cannot read a temporary file");
	track->loaded = index;
}

static struct track *track_of(struct process_series *series, struct watched *process,
			      const struct run *run)
{
	struct track *track;

	for (size_t i = 0; i < process->nr_tracks; i++)
		if (process->tracks[i].cpu == run->cpu &&
		    process->tracks[i].in_turns == run->in_turns)
			return &process->tracks[i];
	track = append(process->tracks, process->nr_tracks);
	track->cpu = run->cpu;
	track->in_turns = run->in_turns;
	track->points = zeroed(1, bytes_of(series, BLOCK_POINTS));
	add_block(series, track, run->start_ns);
	return track;
}

static uint64_t *add_point(struct process_series *series, struct track *track, uint64_t start_ns)
{
	size_t *nr_points = &track->blocks[track->loaded].nr_points;
	const uint64_t *previous = point_at(series, track, *nr_points - 1);

	if (*nr_points == BLOCK_POINTS) {
		save_block(series, track);
		memcpy(track->points, previous, bytes_of(series, 1));
		add_block(series, track, start_ns);
		nr_points = &track->blocks[track->loaded].nr_points;
	}
	return memcpy(point_at(series, track, (*nr_points)++), previous, bytes_of(series, 1));
}

static void extend(struct process_series *series, struct watched *owner, const struct run *run)
{
	uint64_t *point = add_point(series, track_of(series, owner, run), run->start_ns);
	uint64_t *totals = point + POINT_TOTALS;

	point[POINT_START] = run->start_ns;
	point[POINT_END] = run->end_ns;
	for (size_t i = 0; i < series->description->nr_events; i++, totals += series->event_words) {
		const struct run_event *event = &run->events[i];

		totals[EVENT_COUNT] += event->count;
		totals[EVENT_UNKNOWN_NS] += run->end_ns - run->start_ns;
		if (run->owner == RUN_UNATTRIBUTED)
			continue;
		totals[EVENT_UNKNOWN_NS] -= event->counted_ns + event->waiting_ns;
		if (series->multiplexed) {
			totals[EVENT_COUNTED_NS] += event->counted_ns;
			totals[EVENT_WAITING_NS] += event->waiting_ns;
		}
	}
}

static void add_run(void *context, const struct run *run)
{
	bool is_known = run->owner != RUN_UNATTRIBUTED;
	struct process_series *series = context;
	struct watched *process;

	process = tree_find(series->by_id, is_known ? run->pid : ANYBODY);
	if (!process || (is_known && run->owner != RUN_THREAD))
		return;

	extend(series, process, run);
	if (is_known && series->multiplexed)
		extend(series,
		       tree_get(&series->by_id, id_of(run->pid, run->tid), sizeof(*process)), run);
}

static void watch_peer(const void *slot, VISIT order, void *context)
{
	const struct numbered_peer *entry = *(void *const *)slot;
	struct process_series *series = context;

	tree_get(&series->by_id, entry->peer.pid, sizeof(struct watched));
}

static void save_process(const void *slot, VISIT order, void *series)
{
	const struct watched *process = *(void *const *)slot;

	for (size_t i = 0; (order == leaf || order == postorder) && i < process->nr_tracks; i++)
		if (process->tracks[i].nr_blocks > 1)
			save_block(series, &process->tracks[i]);
}

/* In a cut file, one CPU's last chunk may be missing while another's is there. */
static uint64_t common_end_ns(const struct capture *capture, const struct cpu_totals *cpus)
{
	uint64_t end_ns = cpus->end_ns;

	for_each_cpu_total(total, cpus)
		if (!capture->ended)
			end_ns = MIN(end_ns, capture->rings[total->cpu]->decoder.since_ns);
	return end_ns;
}

/* Gives up, and returns false, at the first turn of a capture that was taken to have none. */
static bool load(struct process_series *series, struct capture *capture, bool multiplexed)
{
	const struct description *description = &capture->description;
	size_t event_words = multiplexed ? EVENT_WORDS : EVENT_COUNTED_NS;
	struct cpu_totals cpus;
	struct runs runs;
	struct item item;
	bool whole;

	*series = (struct process_series) {
		description, multiplexed, event_words,
		POINT_TOTALS + event_words * description->nr_events, .fd = -1,
	};
	if (!description->nr_events || !description->peers)
		return true;

	twalk_r(description->peers, watch_peer, series);
	tree_get(&series->by_id, ANYBODY, sizeof(struct watched));
	runs_init(&runs, description, add_run, series);
	cpu_totals_init(&cpus, description);
	while ((whole = multiplexed || !runs.has_turns) && capture_next(capture, &item)) {
		runs_add(&runs, &item);
		cpu_totals_add(&cpus, &item);
	}
	twalk_r(series->by_id, save_process, series);

	series->period_ns = cpus.max_period_ns;
	series->start_ns = cpus.start_ns;
	series->end_ns = common_end_ns(capture, &cpus);
	cpu_totals_free(&cpus);
	runs_free(&runs);
	capture_rewind(capture);
	return whole;
}

void process_series_load(struct process_series *series, struct capture *capture)
{
	if (load(series, capture, false))
		return;
	process_series_free(series);
	load(series, capture, true);
}

static void free_process(void *member)
{
	struct watched *process = member;

	for (size_t i = 0; i < process->nr_tracks; i++) {
		free(process->tracks[i].blocks);
		free(process->tracks[i].points);
	}
	free(process->tracks);
	free(process);
}

void process_series_free(struct process_series *series)
{
	tdestroy(series->by_id, free_process);
	if (series->fd >= 0)
		close(series->fd);
}

/* The last of @count records whose first word is at most @ns, or else the first. */
static size_t last_by(const void *records, size_t count, size_t size, uint64_t ns)
{
	size_t low = 0;

	while (count > 1) {
		size_t half = count / 2;

		if (*(const uint64_t *)((const char *)records + (low + half) * size) <= ns)
			low += half;
		count -= half;
	}
	return low;
}

/* The running totals at a moment are @whole plus @part, so that differences stay exact. */
static void totals_at(struct process_series *series, struct track *track, uint64_t ns,
		      uint64_t *whole, double *part)
{
	size_t block = last_by(track->blocks, track->nr_blocks, sizeof(*track->blocks), ns), index;
	const uint64_t *point, *previous;
	double share = 1;

	load_block(series, track, block);
	index = last_by(track->points, track->blocks[block].nr_points, bytes_of(series, 1), ns);
	point = point_at(series, track, index);
	previous = point_at(series, track, index - !!index);
	if (ns < point[POINT_END] && ns >= point[POINT_START])
		share = (double)(ns - point[POINT_START]) /
			(double)(point[POINT_END] - point[POINT_START]);
	for (size_t i = 0; i < series->point_words - POINT_TOTALS; i++) {
		whole[i] = previous[POINT_TOTALS + i];
		part[i] = share * (double)(point[POINT_TOTALS + i] - whole[i]);
	}
}

static void add_rises(const struct process_series *series, const struct track *track,
		      const double *rise, double *counts, struct turn_pool *pools)
{
	const struct description *description = series->description;
	size_t nr_pools = pools_per_event(description);
	size_t pool = track->in_turns ? description_core_type(description, track->cpu) :
					nr_pools - 1;

	for (size_t i = 0; i < description->nr_events; i++, rise += series->event_words) {
		counts[i] += rise[EVENT_UNKNOWN_NS] >= 0.5 ? NAN : rise[EVENT_COUNT];
		if (series->multiplexed)
			turn_pool_add(&pools[i * nr_pools + pool], &(struct turn_pool) {
				rise[EVENT_COUNT], rise[EVENT_COUNTED_NS], rise[EVENT_WAITING_NS],
			}, 1);
	}
}

static void add_owner(struct process_series *series, const struct watched *owner,
		      uint64_t start_ns, uint64_t end_ns, double *counts, struct turn_pool *pools)
{
	size_t nr_words = series->point_words - POINT_TOTALS;
	uint64_t *whole = zeroed(2 * nr_words, sizeof(*whole));
	double *part = zeroed(2 * nr_words, sizeof(*part));

	for (size_t t = 0; t < owner->nr_tracks; t++) {
		totals_at(series, &owner->tracks[t], start_ns, whole, part);
		totals_at(series, &owner->tracks[t], end_ns, whole + nr_words, part + nr_words);
		for (size_t i = 0; i < nr_words; i++)
			part[i] = (double)(whole[nr_words + i] - whole[i]) +
				  (part[nr_words + i] - part[i]);
		add_rises(series, &owner->tracks[t], part, counts, pools);
	}
	free(whole);
	free(part);
}

bool process_series_between(struct process_series *series, uint32_t pid, uint32_t tid,
			    uint64_t start_ns, uint64_t end_ns, double *counts,
			    struct turn_pool *pools)
{
	const struct watched *owner = tree_find(series->by_id, id_of(pid, tid));
	size_t nr_events = series->description->nr_events;

	if (!owner || !owner->nr_tracks || start_ns < series->start_ns ||
	    end_ns > series->end_ns || end_ns < start_ns)
		return false;
	memset(counts, 0, nr_events * sizeof(*counts));
	if (series->multiplexed)
		memset(pools, 0, nr_events * pools_per_event(series->description) * sizeof(*pools));
	add_owner(series, owner, start_ns, end_ns, counts, pools);
	add_owner(series, tree_find(series->by_id, ANYBODY), start_ns, end_ns, counts, pools);
	return true;
}
