// SPDX-License-Identifier: MIT
#include <err.h>
#include <errno.h>
#include <sys/mman.h>

#include "codec/events.h"
#include "live.h"

static void check_stream(int result)
{
	if (result)
		errx(EXIT_FAILURE, "cannot keep samples in memory: %s: raise ulimit -n and -f",
		     strerror(-result));
}

static bool lacks(const struct source *source, size_t core_type, unsigned int code)
{
	char *event = format("r%x", code);
	int support = source->ops->supports(source, core_type, event);

	free(event);
	return support == PMUPIPE_EVENT_ABSENT;
}

void live_open(struct live *live, struct source *source, const struct metric_options *metrics)
{
	int fd = memfd_create("capture", MFD_CLOEXEC);
	struct reader *reader;

	live->source = source;
	check_stream(fd < 0 ? -errno : source_open_stream(source, &live->stream, fd, 0, NULL) ?:
		     pmupipe_stream_drain(live->stream));
	live->symbolizer = NULL;
	if (source && source->has_ips) {
		live->symbolizer = symbolizer_new(source, 0, NULL);
		pmupipe_stream_watch(live->stream, symbolizer_scan, live->symbolizer);
	}
	reader = reader_open_live(fd);
	for (size_t type = 0; source && type < reader->description.nr_cores; type++)
		reader->description.cores[type].hides_slots =
			lacks(source, type, PMUPIPE_STALL_SLOT_BACKEND) ||
			lacks(source, type, PMUPIPE_STALL_SLOT);
	live->model = model_new(reader, NULL, metrics);
	/* One that is offline has no record yet. */
	for (unsigned int cpu = 0; source && cpu < PMUPIPE_MAX_CPUS; cpu++)
		if (pmupipe_cpus_has(&source->cpus, cpu))
			cpu_totals_add_cpu(&live->model->cpus, cpu, 0);
}

void live_read(struct live *live)
{
	check_stream(pmupipe_stream_drain(live->stream) ?:
		     symbolizer_write(live->symbolizer, live->stream, true));
	model_read(live->model);
	/* The reader keeps no address from one reading to the next. */
	symbolizer_restart(live->symbolizer);
}

void live_close(struct live *live)
{
	struct reader *reader = live->model->reader;

	model_free(live->model);
	pmupipe_stream_close(live->stream);
	reader_close(reader, NULL);
	symbolizer_free(live->symbolizer);
	source_close(live->source);
}
