// SPDX-License-Identifier: MIT
/* Looks where gdb does. libdw's own search would open a FIFO or a device. */
#include <elfutils/libdwelf.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "debug_file.h"
#include "regular_file.h"
#include "symbol.h"

#define DEBUG_DIR	"/usr/lib/debug"
#define MAX_ID_BYTES	64

/* In hexadecimal. It is empty if there is none. */
struct build_id {
	char text[2 * MAX_ID_BYTES + 1];
};

static struct build_id build_id_of(Elf *elf)
{
	static const char digits[] = "0123456789abcdef";
	const void *bytes = NULL;
	ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
	struct build_id id = {};

	for (ssize_t i = 0; i < 2 * MIN(size, MAX_ID_BYTES); i++)
		id.text[i] = digits[((const uint8_t *)bytes)[i / 2] >> (i % 2 ? 0 : 4) & 0xf];
	return id;
}

static int open_if_it_has(const struct build_id *id, char *path)
{
	int fd = regular_file_open(path, 0);
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
	struct build_id found = build_id_of(elf);

	elf_end(elf);
	if (!strcmp(found.text, id->text))
		return fd;
	if (fd >= 0)
		close(fd);
	return -1;
}

static int open_under(const char *root, const struct build_id *id, const char *path,
		      const char *link)
{
	static const char *const places[][2] = { { "", "" }, { "", "/.debug" }, { DEBUG_DIR, "" } };
	const char *name = basename(path);
	int fd = open_if_it_has(id, format("%s" DEBUG_DIR "/.build-id/%.2s/%s.debug", root,
					   id->text, id->text + 2));

	for (size_t i = 0; fd < 0 && i < ARRAY_SIZE(places); i++)
		fd = open_if_it_has(id, format("%s%s%.*s%s/%s%s", root, places[i][0],
					       (int)(name - path), path, places[i][1], link ?: name,
					       link ? "" : ".debug"));
	return fd;
}

int debug_file_open(Elf *elf, const char *path, pid_t pid)
{
	struct build_id id = build_id_of(elf);
	GElf_Word checksum;
	const char *link = dwelf_elf_gnu_debuglink(elf, &checksum);
	char *root;
	int fd;

	if (!*id.text)
		return -1;
	root = format("/proc/%d/root", pid);
	fd = open_under(root, &id, path, link);
	free(root);
	return fd >= 0 ? fd : open_under("", &id, path, link);
}
