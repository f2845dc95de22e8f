// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lists a little-endian client stream from stdin, sharing no code with the
 * product. Like a pipe server, it fails on any other kind of packet.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char body[1 << 20];
static uint32_t length;

static uint64_t at(uint32_t offset, size_t bytes)
{
	uint64_t value = 0;

	if (offset + bytes > length)
		errx(EXIT_FAILURE, "offset %u is outside the packet", offset);
	memcpy(&value, body + offset, bytes);
	return value;
}

/* Where the offset in the word at @offset leads, counted from @base. */
static uint32_t follow(uint32_t base, uint32_t offset)
{
	return base + at(offset, 4);
}

static void list_directory(void)
{
	uint32_t categories = follow(0, 20);

	printf("directory");
	for (uint32_t i = 0; i < at(18, 2); i++) {
		uint32_t category = follow(categories, categories + 4 * i);
		uint32_t events = follow(category, category + 4);

		for (uint32_t j = 0; j < at(category + 2, 2); j++) {
			uint32_t event = follow(events, events + 4 * j);

			printf(" %s/%s=%" PRIu64 "-%" PRIu64,
			       body + follow(category, category + 8) + 4,
			       body + follow(event, event + 20) + 4, at(event, 2),
			       at(event + 2, 2));
		}
	}
}

int main(void)
{
	uint32_t header[2];

	while (fread(header, sizeof(header), 1, stdin)) {
		length = header[1];
		if (length >= sizeof(body) || fread(body, 1, length, stdin) != length)
			errx(EXIT_FAILURE, "a packet is cut short");

		if (header[0] == 0) {
			printf("metadata magic=%" PRIx64 " versions=%" PRIu64, at(0, 4),
			       at(follow(0, 32) + 2, 2));
		} else if (header[0] == 0x00020000) {
			list_directory();
		} else if (header[0] == 0x0c000000) {
			printf("capture %" PRIu64, at(0, 8));
			for (uint32_t pair = 8; pair < length; pair += 6)
				printf(" %" PRIu64 "=%" PRIu64, at(pair, 2), at(pair + 2, 4));
		} else {
			errx(EXIT_FAILURE, "packet type %08x", header[0]);
		}
		putchar('\n');
	}
	return 0;
}
