// SPDX-License-Identifier: MIT
/* The checks that concern the whole machine. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "base/socket_address.h"
#include "findings.h"
#include "profiler/thread_counters.h"
#include "record/module/module.h"
#include "util/memory.h"
#include "util/process.h"
#include "util/span_ways.h"

static void check_signing(bool is_loaded, enum verdict lack)
{
	char line[LINE_BYTES];
	bool enforced = *first_line("/sys/module/module/parameters/sig_enforce", line) == 'Y';

	enforced |= *first_line("/sys/kernel/security/lockdown", line) && !strstr(line, "[none]");
	if (!enforced || is_loaded)
		finding(VERDICT_OK, "signatures", enforced ? "enforced" : "not enforced");
	else
		finding(lack, "signatures",
			"the kernel loads only signed modules: sign pmupipe.ko with its scripts/sign-file, and enrol the key with 'mokutil --import'");
}

struct pmupipe_device *check_module(enum verdict lack)
{
	bool is_loaded = !access("/sys/module/pmupipe", F_OK);
	struct pmupipe_device *device;
	int err = pmupipe_device_open(&device);

	if (is_loaded && (err == -EACCES || err == -EPERM || !err))
		finding(VERDICT_OK, "module", "loaded");
	else if (err)
		finding(lack, "module", "%s", explain_open_error(err));
	if (err == -EACCES || err == -EPERM)
		finding(lack, "permission", "%s", explain_open_error(err));
	else if (!err)
		finding(VERDICT_OK, "permission", "this user may open /dev/pmupipe");
	check_signing(is_loaded, lack);

	if (!err && !pmupipe_device_pmu_at(device, 0))
		finding(lack, "PMU", NO_PMU_ADVICE);
	return err ? NULL : device;
}

void check_user_reads(const struct pmupipe_device *device)
{
	struct pmupipe_thread_counters trial = {
		.setup = { .ways = PMUPIPE_WAY_DIRECT, .countable = 1 },
	};
	struct pmupipe_error error;

	pmupipe_event_list_parse(&trial.setup.events, "cycles:u", &error);
	if (device)
		module_check_span_ways(device, &trial.setup);
	pmupipe_thread_counters_open(&trial);
	pmupipe_thread_counters_close(&trial);
	if (!trial.obstacle)
		finding(VERDICT_OK, "user reads", "spans can count without a system call");
	else if (trial.obstacle != PMUPIPE_OBSTACLE_NO_PMU)
		finding(VERDICT_NOTE, "user reads", "spans need a system call, because %s",
			span_obstacle_text(trial.obstacle));
}

void check_io_uring(void)
{
	int fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
	struct pmupipe_stream *stream;

	if (pmupipe_stream_open(&stream, NULL, fd, PMUPIPE_STREAM_IO_URING))
		finding(VERDICT_PROBLEM, "io_uring", "a trial capture failed: check /dev/null");
	else if (!(pmupipe_stream_flags(stream) & PMUPIPE_STREAM_IO_URING))
		finding(VERDICT_OK, "io_uring", "forbidden here, so --io-uring has no effect");
	else
		finding(VERDICT_OK, "io_uring", "allowed");
	pmupipe_stream_close(stream);
	close(fd);
}

/* Connecting would tell as much, but gatord waits for whoever connects. 0 if there is none. */
static unsigned long listener_inode(void)
{
	FILE *sockets = fopen("/proc/net/unix", "re");
	unsigned long inode = 0;
	char line[LINE_BYTES];

	/* "... flags type state inode name", where this flag marks a listener. */
	while (sockets && !inode && fgets(line, sizeof(line), sockets)) {
		char *name = strstr(line, " " PMUPIPE_GATORD_SOCKET "@");

		if (name && strstr(line, " 00010000 "))
			inode = strtoul(memrchr(line, ' ', name - line) ?: line, NULL, 10);
	}
	if (sockets)
		fclose(sockets);
	return inode;
}

/* 0 if it is out of our sight. */
static long holder_of(unsigned long inode)
{
	char *wanted = format("socket:[%lu]", inode);
	long pid = 0;
	glob_t fds;

	if (!glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &fds)) {
		for (size_t i = 0; !pid && i < fds.gl_pathc; i++) {
			char target[64] = "";

			if (readlink(fds.gl_pathv[i], target, sizeof(target) - 1) > 0 &&
			    !strcmp(target, wanted))
				pid = strtol(fds.gl_pathv[i] + strlen("/proc/"), NULL, 10);
		}
		globfree(&fds);
	}
	free(wanted);
	return pid;
}

void check_socket(void)
{
	unsigned long inode = listener_inode();
	long pid = inode ? holder_of(inode) : 0;
	char *path = format("/proc/%ld/comm", pid), line[LINE_BYTES];

	if (!inode)
		finding(VERDICT_OK, "socket", "gatord's is free, so Arm NN can be recorded");
	else if (pid)
		finding(VERDICT_NOTE, "socket",
			"%s (pid %ld) holds gatord's: stop it to record Arm NN",
			first_line(path, line), pid);
	else
		finding(VERDICT_NOTE, "socket",
			"another user's program holds gatord's: run this as root to see which");
	free(path);
}
