// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture_file.h"
#include "util/memory.h"
#include "util/parse.h"

void capture_file_complain(const struct capture_file *output, int err, const char *consequence)
{
	const char *fix = "choose another place with -o";

	if (err == -ENOSPC || err == -EDQUOT)
		fix = "free some space, or choose another place with -o";
	else if (err == -EFBIG)
		fix = "raise the limit on file size, or use a longer period";
	else if (err == -EPIPE)
		fix = "its reader must stay to the end";
	warnx("cannot write %s: %s: %s%s", output->name, strerror(-err), fix, consequence);
}

/* FILE.old, or else the first of FILE.old.1, FILE.old.2, ... that is free. */
static char *unused_name(const char *path)
{
	char *name = format("%s.old", path);
	struct stat file;

	for (unsigned int number = 1; !lstat(name, &file); number++) {
		free(name);
		name = format("%s.old.%u", path, number);
	}
	return name;
}

void capture_file_give_to_caller(int fd)
{
	const char *user = getenv("SUDO_UID"), *group = getenv("SUDO_GID");

	/* Some file systems have no owners, and the capture is sound all the same. */
	if (!geteuid() && user && *user)
		(void)!fchown(fd, strtoul(user, NULL, 10),
			      group && *group ? strtoul(group, NULL, 10) : (gid_t)-1);
}

static int create(struct capture_file *output, const char *path)
{
	output->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, CAPTURE_MODE);
	if (output->fd < 0)
		return -errno;
	capture_file_give_to_caller(output->fd);
	output->created = checked(strdup(path));
	return 0;
}

static int replace(struct capture_file *output, const char *path)
{
	char *target = realpath(path, NULL), *backup;
	int err;

	if (!target)
		return -errno;
	backup = unused_name(target);
	err = access(target, W_OK) || rename(target, backup) ? -errno : 0;
	if (!err) {
		err = create(output, target);
		if (err)
			rename(backup, target);
	}
	if (err)
		free(backup);
	else
		output->backup = backup;
	free(target);
	return err;
}

static int open_path(struct capture_file *output, const char *path)
{
	struct stat file;

	if (stat(path, &file))
		return create(output, path);
	if (S_ISREG(file.st_mode) && file.st_size)
		return replace(output, path);

	/* A pipe, a device or an empty file: nothing to lose. */
	output->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	if (output->fd < 0)
		return -errno;
	/* It fails on a file system without modes, or if another user has lent us the file. */
	if (S_ISREG(file.st_mode))
		(void)!fchmod(output->fd, CAPTURE_MODE);
	return 0;
}

static bool is_stdout(int fd)
{
	struct stat ours, standard;

	return !fstat(fd, &ours) && !fstat(STDOUT_FILENO, &standard) &&
	       ours.st_dev == standard.st_dev && ours.st_ino == standard.st_ino &&
	       !S_ISCHR(ours.st_mode);
}

void capture_file_open(struct capture_file *output, const char *path)
{
	int err = 0;

	*output = (struct capture_file) { .name = "standard output", .fd = STDOUT_FILENO };
	if (strcmp(path, "-") != 0) {
		output->name = path;
		err = open_path(output, path);
	}
	if (err) {
		capture_file_complain(output, err, "");
		exit(EXIT_FAILURE);
	}
	if (isatty(output->fd))
		errx(EXIT_USAGE, "a capture is binary: redirect it, or name a file with -o");
	output->is_stdout = is_stdout(output->fd);
}

void capture_file_undo(struct capture_file *output)
{
	if (output->backup)
		rename(output->backup, output->created);
	else if (output->created)
		unlink(output->created);
}

int capture_file_close(struct capture_file *output)
{
	free(output->created);
	free(output->backup);
	return close(output->fd) ? -errno : 0;
}
