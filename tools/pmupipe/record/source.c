// SPDX-License-Identifier: MIT
/* Chooses the source. */
#include <glob.h>

#include "profiler/thread_counters.h"
#include "record/module/module.h"
#include "record/perf/perf.h"
#include "stream/description.h"
#include "util/memory.h"
#include "util/parse.h"
#include "util/software_events.h"

/* What perf calls the cores of any type, in its manuals. */
#define ANY_CORE_PMU	"armv8_pmuv3/"

const char *const default_events[] = {
	"cycles", "instructions", "l1d_cache_refill", "br_mis_pred_retired", "stall_backend",
	"stall_frontend", NULL,
};

struct source *source_try_open(enum source_choice choice, char **why_not)
{
	char *no_module = NULL, *no_perf = NULL;
	struct source *source = choice == SOURCE_PERF ? NULL : module_source_open(&no_module);

	if (!source && choice != SOURCE_MODULE)
		source = perf_source_open(&no_perf);
	*why_not = NULL;
	if (no_perf)
		*why_not = format("perf events are forbidden, since %s", no_perf);
	if (!source && no_module && (!no_perf || PMUPIPE_HAS_COUNTERS))
		extend_text(why_not, "%s%s", no_perf ? "; and " : "", no_module);
	free(no_module);
	free(no_perf);
	return source;
}

struct source *source_open(enum source_choice choice)
{
	char *why_not;
	struct source *source = source_try_open(choice, &why_not);

	if (!source)
		errx(EXIT_FAILURE, "%s", why_not);
	return source;
}

/* To perf, the name of one type's PMU means its cores alone. Here every CPU counts each event. */
static void check_pmu_names(const struct pmupipe_event_list *list)
{
	glob_t pmus = {};

	glob(PMUPIPE_CORE_PMUS "/cpus", 0, NULL, &pmus);
	for (unsigned int i = 0; pmus.gl_pathc > 1 && i < list->nr; i++)
		if (strchr(list->events[i].name, '/') &&
		    !strstr(list->events[i].name, ANY_CORE_PMU))
			errx(EXIT_USAGE,
			     "'%s' names one of several core types: write r%x, and choose its CPUs with -C",
			     list->events[i].name, list->events[i].code);
	globfree(&pmus);
}

static void tell_of_perf(const struct source *source, const struct record_settings *settings,
			 bool samples_clock)
{
	if (samples_clock)
		warnx("this machine has no PMU, so cycles and instructions are left out: perf events sample the CPU clock");
	if (settings->source == SOURCE_AUTO && (source->has_pmu || !samples_clock))
		warnx("using perf events%s: %s would add cheaper samples and spans, thread states and a flight recorder",
		      source->is_user_only ? ", for user space only" : "",
		      PMUPIPE_HAS_COUNTERS ? "the module ('pmupipe doctor')" : "on arm64, the module");
}

struct source *source_prepare(struct record_settings *settings)
{
	struct source *source = settings->no_pmu ? NULL : source_open(settings->source);
	struct pmupipe_event_list *software = &settings->software_events, named = {};
	struct pmupipe_error error;
	bool samples_clock;

	if (!source)
		return NULL;
	pmupipe_event_list_parse(&named, settings->events, &error);
	check_pmu_names(&named);
	if (MAX(named.nr, 1) + software->nr > PMUPIPE_MAX_EVENTS)
		errx(EXIT_USAGE, "too many events: select at most %d", PMUPIPE_MAX_EVENTS);
	samples_clock = !source->has_pmu && !settings->events && !software->nr;
	if (samples_clock)
		software->events[software->nr++] = (struct pmupipe_event) {
			"task-clock", SOFTWARE_TASK_CLOCK,
		};
	source->software_events = software;
	source->ops->prepare(source, settings);
	if (source->is_perf)
		tell_of_perf(source, settings, samples_clock);
	return source;
}

int source_open_stream(struct source *source, struct pmupipe_stream **stream, int fd,
		       unsigned int flags, struct pmupipe_compressor *compressor)
{
	const struct pmupipe_event_list *software = source ? source->software_events : NULL;
	int err = source ? source->ops->open_stream(source, stream, fd, flags, compressor) :
			   pmupipe_stream_begin(stream, NULL, fd, flags, compressor);

	for (unsigned int i = 0; !err && software && i < software->nr; i++)
		err = pmupipe_describe_event(pmupipe_stream_description(*stream),
					     &software->events[i], source->nr_cpus);
	return err;
}
