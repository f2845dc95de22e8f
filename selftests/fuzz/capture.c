// SPDX-License-Identifier: GPL-2.0-only
/* Any file is refused, or can be reported, dumped and exported. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "codec/chunk.h"
#include "output/output.h"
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

static void read_in_every_way(const char *path)
{
	struct reader *reader = reader_open(path, false);
	struct output output = { model_new(reader, NULL, &(struct metric_options) {}), stdout };
	const struct output_format *export;

	model_load(output.model, NULL, NULL);
	report_print_json(&output);
	report_print_page(&output);
	report_print_text(&output);
	model_free(output.model);
	for (size_t i = 0; (export = export_format_at(i)); i++) {
		output.model = model_new(reader, NULL, NULL);
		output_write(export, output);
		model_free(output.model);
	}
	reader_close(reader, NULL);
	dump_capture(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint8_t *file = malloc(size + 1);
	int fd = memfd_create("capture", 0);
	char *path = format("/proc/self/fd/%d", fd);

	reseal(memcpy(file, data, size), size);
	if (write(fd, file, size) != (ssize_t)size)
		abort();
	free(file);

	if (is_capture_file(path))
		read_in_every_way(path);
	free(path);
	close(fd);
	return 0;
}
