// SPDX-License-Identifier: MIT
#include <elf.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "elf_file.h"
#include "objects.h"
#include "regular_file.h"
#include "util/process.h"

#define DELETED	" (deleted)"

static struct object *add(struct objects *objects, char *path, uint64_t inode)
{
	struct object *object = zeroed(1, sizeof(*object));

	*object = (struct object) { path, inode, .fd = -1 };
	return *append(objects->all, objects->nr) = object;
}

static bool has_changed(const struct object *object)
{
	struct stat file;

	return object->fd >= 0 && !fstat(object->fd, &file) &&
	       memcmp(&file.st_mtim, &object->modified, sizeof(file.st_mtim)) != 0;
}

struct object *objects_get(struct objects *objects, const char *path, uint64_t device,
			   uint64_t inode)
{
	size_t length = strlen(path), suffix = strlen(DELETED);
	struct object **latest;
	char *key;

	if (length > suffix && !strcmp(path + length - suffix, DELETED))
		length -= suffix;
	key = format("%" PRIx64 " %" PRIx64 " %.*s", device, inode, (int)length, path);
	latest = map_get_key(&objects->by_key, key, strlen(key), sizeof(struct object *));
	free(key);
	if (!*latest || has_changed(*latest))
		*latest = add(objects, checked(strndup(path, length)), inode);
	return *latest;
}

static bool is_the_file(const struct object *object, int fd, const struct stat *file, int flags)
{
	struct statfs system;

	/* An overlay has inode numbers of its own. */
	return object->is_jit_map || (uint32_t)file->st_ino == (uint32_t)object->inode ||
	       (flags && !fstatfs(fd, &system) && system.f_type == OVERLAYFS_SUPER_MAGIC);
}

static bool try_path(struct object *object, char *path, int flags)
{
	int fd = regular_file_open(path, flags);
	struct stat file;

	if (fd < 0)
		return false;
	if (fstat(fd, &file) || !is_the_file(object, fd, &file, flags)) {
		close(fd);
		return false;
	}
	object->fd = fd;
	object->modified = file.st_mtim;
	return true;
}

/* For a file that has been deleted, or never had a name. */
static bool try_mappings(struct object *object, pid_t pid)
{
	char *pattern = format("/proc/%d/map_files/*", pid);
	glob_t files = {};

	glob(pattern, GLOB_NOSORT, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc && object->fd < 0; i++)
		try_path(object, format("%s", files.gl_pathv[i]), 0);
	globfree(&files);
	free(pattern);
	return object->fd >= 0;
}

/* Every 64-bit process has the same one. Its section headers come last. */
static bool copy_vdso(struct object *object)
{
	const Elf64_Ehdr *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct stat file;

	object->fd = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;
	if (object->fd >= 0 &&
	    write(object->fd, image, image->e_shoff + image->e_shnum * sizeof(Elf64_Shdr)) > 0 &&
	    !fstat(object->fd, &file))
		object->modified = file.st_mtim;
	return object->fd >= 0;
}

static bool open_object(struct object *object, pid_t pid, pid_t parent)
{
	const char *path = object->path;

	object->pid = pid;
	if (*path != '/')
		return !strcmp(path, "[vdso]") && copy_vdso(object);
	return try_path(object, format("/proc/%d/root%s", pid, path), O_NOFOLLOW) ||
	       try_path(object, format("/proc/%d/exe", pid), 0) ||
	       try_path(object, format("/proc/%d/root%s", parent, path), 0) ||
	       try_path(object, format("%s", path), 0) || try_mappings(object, pid);
}

void objects_open(struct objects *objects, struct object *object, pid_t pid, pid_t parent,
		  bool is_needed)
{
	/* The rest of the descriptors are for clients. */
	if (object->fd >= 0 || objects->nr_open >= (size_t)getdtablesize() / (is_needed ? 2 : 4) ||
	    (is_needed && object->is_missing && object->pid == pid))
		return;
	object->is_missing = !open_object(object, pid, parent);
	objects->nr_open += !object->is_missing;
}

static void note_user(pid_t pid, struct process_user *user)
{
	char *path = format("/proc/%d", pid);
	struct stat process;

	if (!stat(path, &process))
		*user = (struct process_user) { true, process.st_uid };
	free(path);
}

/* Anyone may write to /tmp. */
static bool is_of_another_user(int fd, const struct process_user *user)
{
	struct stat file;

	return user->is_known && !fstat(fd, &file) && file.st_uid && file.st_uid != user->id;
}

struct object *objects_get_jit_map(struct objects *objects, pid_t pid, struct process_user *user)
{
	pid_t own_id = process_read_task(pid).own_id;
	struct object map = { format("/tmp/perf-%d.map", own_id ?: pid), .is_jit_map = true,
			      .fd = -1 };
	struct object *object;

	note_user(pid, user);
	if (objects->nr_open >= (size_t)getdtablesize() / 2 ||
	    !try_path(&map, format("/proc/%d/root%s", own_id ? pid : getpid(), map.path),
		      O_NOFOLLOW) || is_of_another_user(map.fd, user)) {
		if (map.fd >= 0)
			close(map.fd);
		free(map.path);
		return NULL;
	}
	object = add(objects, NULL, 0);
	*object = map;
	object->lines = jit_map_new(map.fd);
	objects->nr_jit_maps++;
	objects->nr_open++;
	return object;
}

static void forget_symbols(struct object *object)
{
	while (object->nr_found)
		free(object->found[--object->nr_found].name);
	free(object->found);
	object->found = NULL;
}

static void load(struct objects *objects, struct object *object)
{
	object->is_loaded = true;
	if (object->fd < 0)
		objects->nr_open += open_object(object, object->pid, 0);
	if (object->fd >= 0 && !has_changed(object))
		object->elf = elf_file_open(object->fd, object->path, object->pid);
}

struct symbol objects_find(struct objects *objects, struct object *object, uint64_t offset)
{
	const struct symbol *known = symbol_at(object->found, object->nr_found, offset);
	struct symbol symbol = {};
	size_t place;

	if (known)
		return *known;
	if (!object->is_loaded)
		load(objects, object);
	if (object->elf && !has_changed(object))
		symbol = elf_file_find(object->elf, offset);
	if (!symbol.size)
		return symbol;

	known = symbol_before(object->found, object->nr_found, symbol.start);
	place = known ? known + 1 - object->found : 0;
	(void)append(object->found, object->nr_found);
	memmove(&object->found[place + 1], &object->found[place],
		(object->nr_found - 1 - place) * sizeof(symbol));
	return object->found[place] = symbol;
}

void objects_unload(struct objects *objects)
{
	for (size_t i = 0; i < objects->nr; i++) {
		elf_file_close(objects->all[i]->elf);
		objects->all[i]->elf = NULL;
		objects->all[i]->is_loaded = false;
	}
}

void objects_sweep(struct objects *objects)
{
	struct object **all = objects->all;
	size_t nr = objects->nr;

	map_for_each(struct object *, latest, &objects->by_key)
		if (!(*latest)->is_in_use)
			map_remove(&objects->by_key, latest);
	objects->all = NULL;
	objects->nr = 0;
	for (size_t i = 0; i < nr; i++) {
		if (all[i]->is_in_use) {
			all[i]->is_in_use = false;
			*append(objects->all, objects->nr) = all[i];
			continue;
		}
		if (all[i]->fd >= 0)
			close(all[i]->fd);
		objects->nr_open -= all[i]->fd >= 0;
		objects->nr_jit_maps -= all[i]->is_jit_map;
		jit_map_free(all[i]->lines);
		forget_symbols(all[i]);
		free(all[i]->path);
		free(all[i]);
	}
	free(all);
}
