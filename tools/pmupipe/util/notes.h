/* SPDX-License-Identifier: MIT */
/* The notes that the recorder writes into a capture, and that its readers look for. */
#ifndef UTIL_NOTES_H
#define UTIL_NOTES_H

#include <stdbool.h>
#include <stdint.h>

#define DEFAULT_CAPTURE		"pmupipe.pmu"

#define ARGUMENT_NOTE		"arg"
#define MAX_TARGETS		4096
/* These two repeat: the processes to centre on, and with -t the only threads of theirs. */
#define TARGET_NOTE		"target"
#define TARGET_THREAD_NOTE	"target_thread"
/* With -a: a report is about all processes, and not only the target. */
#define ALL_PROCESSES_NOTE	"all_processes"
/* With -D: the raw time before which spans are left out. */
#define DELAYED_UNTIL_NOTE	"delayed_until_ns"
/* "perf". A capture that has cores and no such note is the module's. */
#define SOURCE_NOTE		"source"
/* Repeats: what perf events counted, and how. */
#define PERF_LIMIT_NOTE		"perf_limit"
#define LIMIT_PROGRAM		"program"
#define LIMIT_USER		"user"
#define LIMIT_POLLED		"polled"
/* The path of a cgroup to centre on instead. */
#define CGROUP_NOTE		"cgroup"
/* The recorder's own process id. */
#define RECORDER_NOTE		"recorder"
/* Names an event that spans count but that is not sampled. */
#define SPAN_EVENT_NOTE		"span_event"
/* One for each metric that was chosen and each core type that has it. */
#define METRIC_NOTE		"metric"
#define TRIGGER_NOTE		"trigger"
#define ENDED_BY_NOTE		"ended_by"
#define EXIT_STATUS_NOTE	"exit_status"
#define EXIT_SIGNAL_NOTE	"exit_signal"
#define ELAPSED_NOTE		"elapsed_ns"
/* These two repeat: a client's pid, and "PID COMM" of a descendant that outlived the command. */
#define RUNNING_NOTE		"running"
#define LEFT_RUNNING_NOTE	"left_running"
/* Repeats: why operators are missing, and what to do. */
#define OPERATOR_PROBLEM_NOTE	"operator_problem"

/* What has become of a client's process. */
enum fate { FATE_UNKNOWN, FATE_RUNNING, FATE_EXITED };

#define NO_CPU	(-1)

/* Why a flight recorder wrote a capture. */
struct trigger {
	char *cause;		/* signal, call, span, counters or late_tick */
	char *text;		/* valid UTF-8, as is @cause */
	uint64_t start_ns;	/* raw: when the incident began, as far as is known */
	uint64_t timestamp_ns;	/* and when it was noticed */
	int cpu;		/* of a tick, or NO_CPU */
	uint32_t tid;		/* of a span or a call, or 0 */
};

char *trigger_to_note(const struct trigger *trigger);
/* All zero if @note is NULL, or not sound. */
struct trigger trigger_from_note(const char *note);
/* Leaves it all zero. */
void trigger_free(struct trigger *trigger);

#endif
