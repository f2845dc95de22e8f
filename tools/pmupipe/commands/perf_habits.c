// SPDX-License-Identifier: MIT
#include <stdbool.h>
#include <string.h>

#include "base/array.h"
#include "perf_habits.h"

/* Each list has spaces between its words. */
static const struct {
	const char *commands, *options, *advice;
} options[] = {
	{ "record stat top", "-u --uid",
	  "name the user's processes with -p, or their slice with record -G" },
	{ "record stat top", "--all-user --all-kernel",
	  "add :u or :k to each event" },
	{ "record stat top", "--filter --exclude-perf",
	  "tracepoints and their filters are perf's alone; put spans in the program" },
	{ "record stat", "-i --no-inherit",
	  "children are always counted; 'report -t' and 'stat --per-thread' tell them apart" },
	{ "record stat", "--control",
	  "leave out the beginning with -D, or mark the part with a span" },
	{ "record stat top report", "-v --verbose",
	  "'pmupipe doctor' checks the machine, and 'pmupipe dump' shows a capture" },
	{ "record stat top report", "-q --quiet",
	  "messages go to standard error, so add 2>/dev/null" },
	{ "record top", "-c --count",
	  "samples follow a timer, not an event; set it with -F or --period" },
	{ "record stat top", "-m --mmap-pages",
	  "use --buffer-size" },
	{ "record top", "-b --branch-any -j --branch-filter",
	  "branch records are not taken; -M branch counts the misses, and -g has the callers" },
	{ "record",
	  "-d --data --phys-data --data-page-size --code-page-size -W --weight -S --snapshot --aux-sample",
	  "memory addresses and SPE are perf's alone; -M cache counts the misses" },
	{ "record", "-I --intr-regs --user-regs -R --raw-samples",
	  "registers are not recorded; -g has the stack" },
	{ "record",
	  "--overwrite --switch-output --switch-output-event --switch-max-files --tail-synthesize",
	  "use --flight, which writes a capture at each trigger" },
	{ "record", "--off-cpu --latency",
	  "the report has each thread's time off the CPU, and its stalls" },
	{ "record", "--compression-level",
	  "use -z" },
	{ "record", "--max-size",
	  "use --duration, or --flight with --max-bytes" },
	{ "record", "--aio --threads",
	  "use --io-uring" },
	{ "record", "--per-thread --all-cgroups --namespaces",
	  "threads and cgroups are always told apart; leave it out" },
	{ "record", "--user-callchains --kernel-callchains",
	  "-g records the stack in user space" },
	{ "record", "-r --realtime",
	  "start the recorder with chrt" },
	{ "record", "--timestamp-filename",
	  "name the file with -o; an earlier one is kept" },
	{ "record", "-n --no-samples",
	  "use 'pmupipe stat', or --no-pc" },
	{ "stat", "-d --detailed",
	  "use -M ipc,cache,branch" },
	{ "stat", "--topdown --td-level",
	  "use -M topdown" },
	{ "stat", "-G --cgroup --for-each-cgroup",
	  "use 'pmupipe record -G', whose report has each cgroup" },
	{ "stat", "--per-core --per-socket --per-die --per-cluster --per-cache --per-node",
	  "-A has each CPU, and -C chooses them" },
	{ "stat", "--metric-only --metric-no-group --metric-no-merge",
	  "--json has the metrics of -M apart" },
	{ "stat", "--no-scale",
	  "--json has the raw_totals, and --no-multiplex refuses to estimate" },
	{ "stat", "--pre --post -S --sync",
	  "put that in a script, and mark the part to count with a span" },
	{ "stat", "-n --null",
	  "use -e task-clock" },
	{ "stat", "--no-big-num --table",
	  "use -x or --json" },
	{ "stat", "--interval-clear --summary",
	  "'pmupipe top' keeps a screen up to date" },
	{ "stat", "-b --bpf-prog --bpf-counters -T --transaction --smi-cost --iostat",
	  "only perf counts that" },
	{ "top", "-F --freq",
	  "the period follows from -d" },
	{ "top report", "-g --call-graph -G --inverted --max-stack",
	  "after 'record -g' the report has callers, and --html a flame graph" },
	{ "report", "-d --dsos",
	  "--function takes a pattern, and --json has each function's object" },
	{ "report", "-F --fields --percent-limit",
	  "use --top N; --json has every figure" },
	{ "report", "--tui --gtk",
	  "use --html FILE" },
	{ "report", "-D --dump-raw-trace --stats --header-only -I --show-info",
	  "use 'pmupipe dump'" },
	{ "report",
	  "-T --threads --tasks --show-total-period --showcpuutilization --demangle",
	  "the report has that already; leave it out" },
	{ "report", "-k --vmlinux --kallsyms --symfs -m --modules",
	  "a capture holds its own symbols; leave it out" },
	{ "report", "--field-separator",
	  "use --json, or 'pmupipe export --format csv'" },
	{ "report", "-b --branch-stack --branch-history --mem-mode --itrace",
	  "branch and memory records are perf's alone" },
};

static const struct {
	const char *names, *advice;
} commands[] = {
	{ "script data",
	  "use 'pmupipe export', which writes CSV, folded stacks and traces" },
	{ "inject",
	  "the recorder reads a JIT's /tmp/perf-PID.map by itself" },
	{ "annotate",
	  "samples are kept by function: use perf for single instructions" },
	{ "c2c mem",
	  "these need SPE, which only perf drives; 'record -M cache' counts the misses" },
	{ "sched lock timechart",
	  "'pmupipe record' has the switches and stalls, and 'report --html' draws them" },
	{ "archive buildid-cache buildid-list",
	  "a capture holds its own symbols, so copy the one file" },
	{ "evlist",
	  "'pmupipe dump' begins with a capture's events" },
	{ "trace probe ftrace kmem kvm bench",
	  "only perf does that; spans mark the parts of a program" },
};

static bool has_word(const char *list, const char *word)
{
	size_t length = strcspn(word, "=");

	for (; *list; list += strspn(list, " ")) {
		if (strcspn(list, " ") == length && !strncmp(list, word, length))
			return true;
		list += strcspn(list, " ");
	}
	return false;
}

const char *advice_for_perf_option(const char *command, const char *option)
{
	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (has_word(options[i].commands, command) && has_word(options[i].options, option))
			return options[i].advice;
	return NULL;
}

const char *advice_for_perf_command(const char *command)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (has_word(commands[i].names, command))
			return commands[i].advice;
	return NULL;
}
