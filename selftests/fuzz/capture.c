// SPDX-License-Identifier: GPL-2.0-only
/* Any file is refused, or can be reported, dumped and exported. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model/model.h"
#include "output/export.h"
#include "output/html/page.h"
#include "read/dump.h"
#include "target.h"

/* Mutation would never get past a checksum, so chunks are sealed again, unless so marked. */
static void reseal(uint8_t *file, size_t size)
{
	size_t at = sizeof(struct pmupipe_file_header);
	struct pmupipe_chunk_header header;

	for (; at + sizeof(header) <= size; at += sizeof(header) + header.length) {
		memcpy(&header, file + at, sizeof(header));
		if (memcmp(header.magic, PMUPIPE_CHUNK_MAGIC, sizeof(header.magic)) != 0 ||
		    header.length > size - at - sizeof(header))
			break;
		if (header.header_crc)
			pmupipe_chunk_seal(&header, file + at + sizeof(header));
		memcpy(file + at, &header, sizeof(header));
	}
}

static void read_in_every_way(struct capture *capture)
{
	static bool (*const exports[])(struct capture *, FILE *) = {
		export_csv_samples, export_csv_counters, export_csv_spans, export_pipe_samples,
		export_csv_threads, export_chrome,
	};
	static const struct filter everything;
	struct report report;

	report_load(&report, capture, &everything, &(struct metric_options) {});
	report_print_json(&report);
	page_write(&report, "", stdout);
	report_print_text(&report);
	report_free(&report);
	for (size_t i = 0; i < ARRAY_SIZE(exports); i++) {
		capture_rewind(capture);
		exports[i](capture, stdout);
	}
	capture_rewind(capture);
	export_pipe_client(capture, 0, stdout);
	capture_rewind(capture);
	dump_capture(capture);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint8_t *file = malloc(size + 1);
	int fd = memfd_create("capture", 0);
	struct pmupipe_error error;
	struct capture *capture;

	reseal(memcpy(file, data, size), size);
	if (write(fd, file, size) != (ssize_t)size)
		abort();
	free(file);

	capture = capture_open(fd, &error);
	if (capture) {
		read_in_every_way(capture);
		capture_close(capture);
	}
	return 0;
}
