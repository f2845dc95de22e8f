// SPDX-License-Identifier: MIT
/* The file of one session's profile. If it is ours, it loses its name as soon as it is open. */
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "adapters.h"
#include "events.h"
#include "log.h"

#define NOT_ENDED \
	"ONNX Runtime gives its nodes only when a session is released or the program exits, and one session did neither: let the program end by itself."

struct clock_pair {
	int64_t real_ns;
	int64_t raw_ns;
};

struct ort_profile {
	struct clock_pair began;
	FILE *file;
	char directory[PATH_MAX];	/* empty unless it is ours, and still there */
	char prefix[PATH_MAX + 8];
};

static int64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* The closest of a few, since a thread may be preempted between two readings. */
static struct clock_pair read_clocks(void)
{
	int64_t least_ns = INT64_MAX;
	struct clock_pair pair = {};

	for (int i = 0; i < 3; i++) {
		int64_t before_ns = clock_ns(CLOCK_MONOTONIC_RAW);
		int64_t real_ns = clock_ns(CLOCK_REALTIME);
		int64_t took_ns = clock_ns(CLOCK_MONOTONIC_RAW) - before_ns;

		if (took_ns < least_ns)
			pair = (struct clock_pair) { real_ns, before_ns + took_ns / 2 };
		least_ns = took_ns < least_ns ? took_ns : least_ns;
	}
	return pair;
}

struct ort_profile *pmupipe_ort_profile_new(int is_ours)
{
	struct ort_profile *profile = calloc(1, sizeof(*profile));

	if (!profile)
		return NULL;
	if (is_ours) {
		snprintf(profile->directory, sizeof(profile->directory), "%s/pmupipe-XXXXXX",
			 secure_getenv("TMPDIR") ?: P_tmpdir);
		if (!mkdtemp(profile->directory)) {
			runtime_log(RUNTIME_PROBLEM,
				    "ONNX Runtime's nodes are not counted, since its profile has no place (%m): set TMPDIR.");
			free(profile);
			return NULL;
		}
		snprintf(profile->prefix, sizeof(profile->prefix), "%s/nodes", profile->directory);
	}
	profile->began = read_clocks();
	runtime_log(RUNTIME_FOUND, "ONNX Runtime");
	runtime_log(RUNTIME_PENDING, NOT_ENDED);
	return profile;
}

const char *pmupipe_ort_profile_prefix(const struct ort_profile *profile)
{
	return profile->prefix;
}

/* The runtime adds the date to the prefix. */
void pmupipe_ort_profile_start(struct ort_profile *profile)
{
	DIR *directory = *profile->directory ? opendir(profile->directory) : NULL;
	char path[PATH_MAX + NAME_MAX + 2];
	const struct dirent *entry;

	if (!directory)
		return;
	while ((entry = readdir(directory))) {
		if (*entry->d_name == '.')
			continue;
		snprintf(path, sizeof(path), "%s/%s", profile->directory, entry->d_name);
		profile->file = profile->file ?: fopen(path, "re");
		unlink(path);
	}
	closedir(directory);
	rmdir(profile->directory);
	*profile->directory = '\0';
}

/* NTP steers the real-time clock. Between two pairs of readings, its rate is taken to be even. */
static struct ort_clock clock_of(const struct ort_profile *profile, uint64_t origin_ns)
{
	struct clock_pair began = profile->began, now = read_clocks();
	double rate = (double)(now.raw_ns - began.raw_ns) / (double)(now.real_ns - began.real_ns);

	/* It has been set, and not steered. */
	if (!(rate > 0.9 && rate < 1.1))
		rate = 1;
	return (struct ort_clock) {
		began.raw_ns + (int64_t)(rate * (double)((int64_t)origin_ns - began.real_ns)),
		1000 * rate,
	};
}

void pmupipe_ort_profile_finish(struct ort_profile *profile, const char *path, uint64_t origin_ns)
{
	pmupipe_ort_profile_start(profile);
	if (path && !*profile->prefix)
		profile->file = fopen(path, "re");
	if (path && profile->file)
		ort_events_record(profile->file, clock_of(profile, origin_ns));
	else if (path)
		runtime_log(RUNTIME_PROBLEM,
			    "ONNX Runtime wrote no profile, so its nodes are not counted: use a build that is not minimal, and see that its directory can be written.");
	runtime_log(RUNTIME_DONE, NOT_ENDED);
	if (profile->file)
		fclose(profile->file);
	free(profile);
}
