// SPDX-License-Identifier: MIT
#include "filter.h"
#include "util/parse.h"
#include "util/text.h"

static void parse_time(struct filter *filter)
{
	char *from = checked(strdup(filter->time)), *comma = strchr(from, ',');

	if (comma) {
		*comma = '\0';
		filter->from_ns = *from ? parse_time_or_zero_ns("--time", from) : 0;
		filter->to_ns = comma[1] ? parse_time_or_zero_ns("--time", comma + 1) : INT64_MAX;
	}
	if (filter->from_ns >= filter->to_ns)
		errx(EXIT_USAGE, "bad --time '%s': give FROM,TO since the start, like 1.5s,2s or 1s,",
		     filter->time);
	free(from);
}

/* A thread may get its name at any time, so what the filter means is known only at the end. */
struct survey {
	struct filter *filter;
	uint64_t first_ns;
	uint64_t last_ns;
	bool has_cpu;
};

static void add_sample(void *context, const struct sample *sample)
{
	struct survey *survey = context;

	survey->has_cpu |= filter_admits_cpu(survey->filter, sample->cpu);
	survey->first_ns = MIN(survey->first_ns, sample->start_ns);
	survey->last_ns = MAX(survey->last_ns, sample->end_ns);
}

static void add_task(void *context, const struct task *task)
{
	struct filter *filter = ((struct survey *)context)->filter;

	if (filter->thread && name_matches(filter->thread, task->comm))
		map_get(&filter->tids, task->thread.id, sizeof(uint64_t));
}

static void check(struct filter *filter, struct reader *reader)
{
	struct survey all = { filter, UINT64_MAX };

	reader_read(reader, &(struct record_handler) {
		.on_sample = add_sample, .on_task = add_task,
		.coalescing = &(struct coalescing) { NO_EVENT, UINT32_MAX }, .context = &all,
	});
	filter->origin_ns = all.last_ns ? all.first_ns : reader->start_ns;
	if (filter->time && !filter->origin_ns)
		errx(EXIT_FAILURE, "this capture does not say when it began: leave out --time");
	if (all.last_ns && filter->from_ns > all.last_ns - all.first_ns)
		errx(EXIT_FAILURE, "the capture lasts only %s: choose an earlier --time",
		     as_duration(all.last_ns - all.first_ns).text);
	if (filter->cpu_list && !all.has_cpu)
		errx(EXIT_FAILURE, "none of CPUs %s was sampled: leave out -C to see which were",
		     filter->cpu_list);
	if (filter->thread && !filter->id && !map_count(&filter->tids))
		errx(EXIT_FAILURE, "no thread is named '%s': give an id, or a pattern like 'work*'",
		     filter->thread);
}

void filter_prepare(struct filter *filter, struct reader *reader)
{
	struct pmupipe_error error;

	if (!filter->time && !filter->cpu_list && !filter->thread)
		return;
	if (filter->time)
		parse_time(filter);
	if (filter->cpu_list &&
	    pmupipe_cpus_parse(&filter->cpus, filter->cpu_list, PMUPIPE_MAX_CPUS, &error))
		errx(EXIT_USAGE, "%s", error.text);
	if (filter->thread && !filter->thread[strspn(filter->thread, "0123456789")])
		filter->id = parse_whole("--thread", filter->thread, 1);
	check(filter, reader);
	filter->from_ns += filter->origin_ns;
	filter->to_ns += filter->origin_ns;
}

bool filter_admits_span(const struct filter *filter, const struct span *span)
{
	const struct span_path *path = span->path;

	while (filter->span && path && !name_matches(filter->span, path->name))
		path = path->parent;
	return path && !span->is_warm_up && filter_admits_time(filter, span->start_ns) &&
	       filter_admits_thread(filter, span->client->pid, span->thread);
}
