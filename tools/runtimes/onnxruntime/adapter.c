// SPDX-License-Identifier: MIT
/*
 * ONNX Runtime's C API, and so that of C++. It has no hook at a node's edges, so its own profiler
 * is turned on, by replacing entries in its table of functions. That table only ever grows.
 */
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

#include "adapters.h"
#include "hook.h"
#include "log.h"

/* The first with all of the entries below. */
#define API_VERSION	8

enum entry {
	CREATE_SESSION = 7,
	CREATE_FROM_ARRAY = 8,
	CREATE_OPTIONS = 10,
	CLONE_OPTIONS = 12,
	ENABLE_PROFILING = 14,
	DISABLE_PROFILING = 15,
	ALLOCATOR_ALLOC = 75,
	ALLOCATOR_FREE = 76,
	GET_ALLOCATOR = 78,
	RELEASE_STATUS = 93,
	RELEASE_SESSION = 95,
	RELEASE_OPTIONS = 100,
	END_PROFILING = 110,
	GET_PROFILING_START = 146,
	CREATE_WITH_WEIGHTS = 168,
	CREATE_FROM_ARRAY_WITH_WEIGHTS = 169,
	NR_ENTRIES
};

struct OrtApiBase {
	void *const *(*get_api)(uint32_t version);
	const char *(*get_version)(void);
};

/* A session that is profiled, or options that ask for that. */
struct tracked {
	void *object;
	struct ort_profile *profile;	/* these are of a session */
	bool is_ours;
	pid_t pid;

	LIST_ENTRY(tracked) link;
};

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static LIST_HEAD(, tracked) all_tracked;
/* Every argument is a pointer or a size, and the result is a status: NULL for success. */
static void *(*real[NR_ENTRIES])(void *, void *, void *, void *, void *, void *);

static void *call(enum entry entry, void *first, void *second, void *third)
{
	return real[entry](first, second, third, NULL, NULL, NULL);
}

/* For a call of our own. */
static bool succeeds(void *status)
{
	if (status)
		call(RELEASE_STATUS, status, NULL, NULL);
	return !status;
}

static struct tracked *find(const void *object)
{
	struct tracked *one;

	pthread_mutex_lock(&lock);
	for (one = LIST_FIRST(&all_tracked); one && one->object != object;)
		one = LIST_NEXT(one, link);
	pthread_mutex_unlock(&lock);
	return one;
}

static void track(struct tracked like)
{
	struct tracked *one = find(like.object) ? NULL : malloc(sizeof(*one));

	if (!one)
		return;
	*one = like;
	pthread_mutex_lock(&lock);
	LIST_INSERT_HEAD(&all_tracked, one, link);
	pthread_mutex_unlock(&lock);
}

/* All zero if it was not tracked. */
static struct tracked untrack(const void *object)
{
	struct tracked *one, copy = {};

	pthread_mutex_lock(&lock);
	one = find(object);
	if (one) {
		copy = *one;
		LIST_REMOVE(one, link);
		free(one);
	}
	pthread_mutex_unlock(&lock);
	return copy;
}

static void *enable_profiling(void *options, void *prefix)
{
	track((struct tracked) { options });
	return call(ENABLE_PROFILING, options, prefix, NULL);
}

static void *disable_profiling(void *options)
{
	untrack(options);
	return call(DISABLE_PROFILING, options, NULL, NULL);
}

static void release_options(void *options)
{
	untrack(options);
	call(RELEASE_OPTIONS, options, NULL, NULL);
}

static void *clone_options(void *options, void **clone)
{
	void *status;

	pthread_mutex_lock(&lock);
	status = call(CLONE_OPTIONS, options, clone, NULL);
	if (!status && find(options))
		track((struct tracked) { *clone });
	pthread_mutex_unlock(&lock);
	return status;
}

static void take_profile(struct tracked session, const char *path)
{
	uint64_t origin_ns = 0;

	succeeds(call(GET_PROFILING_START, session.object, &origin_ns, NULL));
	pmupipe_ort_profile_finish(session.profile, path, origin_ns);
}

/* A forked child leaves its parent's sessions alone. */
static void finish(struct tracked session)
{
	void *allocator;
	char *path;

	if (!session.profile || session.pid != getpid() ||
	    !succeeds(call(GET_ALLOCATOR, &allocator, NULL, NULL)) ||
	    !succeeds(call(END_PROFILING, session.object, allocator, &path)))
		return;
	take_profile(session, path);
	succeeds(call(ALLOCATOR_FREE, allocator, path, NULL));
}

static void finish_all(void)
{
	pthread_mutex_lock(&lock);
	while (!LIST_EMPTY(&all_tracked))
		finish(untrack(LIST_FIRST(&all_tracked)->object));
	pthread_mutex_unlock(&lock);
}

static void release_session(void *session)
{
	finish(untrack(session));
	call(RELEASE_SESSION, session, NULL, NULL);
}

/* A program that asked for no profile gets the empty name that it would get without us. */
static void *end_profiling(void *session, void *allocator, char **path)
{
	const struct tracked *one = find(session);
	void *status;

	if (one && one->is_ours) {
		status = call(ALLOCATOR_ALLOC, allocator, (void *)1, path);
		if (!status)
			**path = '\0';
		return status;
	}
	status = call(END_PROFILING, session, allocator, path);
	if (one && !status)
		take_profile(untrack(session), *path);
	return status;
}

/* The session will be at @result, and its options are the argument at @at. */
static void *create(enum entry entry, void *arguments[6], unsigned int at, void **result)
{
	struct tracked session = { .pid = getpid() };
	void *own_options = NULL, *status;
	static bool has_hook_at_exit;

	if (!arguments[at] && succeeds(call(CREATE_OPTIONS, &own_options, NULL, NULL)))
		arguments[at] = own_options;
	/* A clone of the options would lose their custom operators, and others may share them. */
	pthread_mutex_lock(&lock);
	session.is_ours = !find(arguments[at]);
	session.profile = arguments[at] ? pmupipe_ort_profile_new(session.is_ours) : NULL;
	if (session.profile && session.is_ours)
		succeeds(call(ENABLE_PROFILING, arguments[at],
			      (void *)pmupipe_ort_profile_prefix(session.profile), NULL));
	status = real[entry](arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
			     arguments[5]);
	if (session.profile && session.is_ours)
		succeeds(call(DISABLE_PROFILING, arguments[at], NULL, NULL));
	/* Now, so that it runs before the runtime's own destructors. */
	has_hook_at_exit = has_hook_at_exit || (!status && !atexit(finish_all));
	pthread_mutex_unlock(&lock);

	if (own_options)
		call(RELEASE_OPTIONS, own_options, NULL, NULL);
	if (session.profile && status) {
		pmupipe_ort_profile_finish(session.profile, NULL, 0);
	} else if (session.profile) {
		pmupipe_ort_profile_start(session.profile);
		session.object = *result;
		track(session);
	}
	return status;
}

static void *create_session(void *env, void *path, void *options, void **out)
{
	void *arguments[6] = { env, path, options, out };

	return create(CREATE_SESSION, arguments, 2, out);
}

static void *create_from_array(void *env, void *model, void *bytes, void *options, void **out)
{
	void *arguments[6] = { env, model, bytes, options, out };

	return create(CREATE_FROM_ARRAY, arguments, 3, out);
}

static void *create_with_weights(void *env, void *path, void *options, void *weights, void **out)
{
	void *arguments[6] = { env, path, options, weights, out };

	return create(CREATE_WITH_WEIGHTS, arguments, 2, out);
}

static void *create_from_array_with_weights(void *env, void *model, void *bytes, void *options,
					    void *weights, void **out)
{
	void *arguments[6] = { env, model, bytes, options, weights, out };

	return create(CREATE_FROM_ARRAY_WITH_WEIGHTS, arguments, 3, out);
}

static bool replace_entries(void *const *table)
{
	static void *const ours[NR_ENTRIES] = {
		[CREATE_SESSION] = create_session,
		[CREATE_FROM_ARRAY] = create_from_array,
		[CLONE_OPTIONS] = clone_options,
		[ENABLE_PROFILING] = enable_profiling,
		[DISABLE_PROFILING] = disable_profiling,
		[RELEASE_SESSION] = release_session,
		[RELEASE_OPTIONS] = release_options,
		[END_PROFILING] = end_profiling,
		[CREATE_WITH_WEIGHTS] = create_with_weights,
		[CREATE_FROM_ARRAY_WITH_WEIGHTS] = create_from_array_with_weights,
	};

	for (int i = 0; i < NR_ENTRIES; i++)
		real[i] = table[i];
	for (int i = 0; i < NR_ENTRIES; i++)
		if (ours[i] && !hook_pointer(&table[i], ours[i]))
			return false;
	return true;
}

void pmupipe_onnxruntime_attach(const struct OrtApiBase *base)
{
	static const struct OrtApiBase *first;
	const char *version = base->get_version();
	char *minor;

	pthread_mutex_lock(&lock);
	if (first && first != base)
		runtime_log(RUNTIME_PROBLEM,
			    "The program has a second copy of ONNX Runtime, and only the first is counted: record each on its own.");
	else if (!first && (strtoul(version, &minor, 10) != 1 || *minor != '.' ||
			    strtoul(minor + 1, NULL, 10) < API_VERSION ||
			    !replace_entries(base->get_api(API_VERSION))))
		runtime_log(RUNTIME_PROBLEM,
			    "pmupipe does not know ONNX Runtime %s, so its nodes are not counted: use a release 1.N from 1.%d on.",
			    version, API_VERSION);
	first = first ?: base;
	pthread_mutex_unlock(&lock);
}
