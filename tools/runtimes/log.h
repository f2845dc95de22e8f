/* SPDX-License-Identifier: MIT */
/* How adapters tell "pmupipe record" what they found: a line each, led by one of these marks. */
#ifndef RUNTIMES_LOG_H
#define RUNTIMES_LOG_H

#define RUNTIME_LOG_VARIABLE	"PMUPIPE_RUNTIME_LOG"

#define RUNTIME_FOUND		'+'
#define RUNTIME_PROBLEM		'!'	/* the text says why, and what to do */
/* A problem, unless the same text comes again with the second mark. */
#define RUNTIME_PENDING		'>'
#define RUNTIME_DONE		'<'

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((format(printf, 2, 3))) void runtime_log(char mark, const char *pattern, ...);

#ifdef __cplusplus
}
#endif

#endif
