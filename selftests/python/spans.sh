#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The Python module. It runs on the host for times, and in the guest for counts too.
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"

built=$(readlink -f "$helpers/../../lib")
export PYTHONPATH="$built/python" LD_LIBRARY_PATH="$built"
# The guest's Python comes without bytecode, and compiling it again for each case takes minutes.
PYTHONPYCACHEPREFIX=$(mktemp -d)
export PYTHONPYCACHEPREFIX
trap 'rm -rf "$PYTHONPYCACHEPREFIX"' EXIT
tree='(.span_tree | map([.depth, .name, .count, .unfinished]))'

recorded() {
	options=--no-pmu
	[ ! -c /dev/pmupipe ] || options=-einstructions:u
	expect 0 pmupipe record $options -o a.pmu -- python3 "$helpers/python_spans.py" "$1"
}

spans_nest_and_carry_values() {
	expect 0 python3 "$helpers/python_spans.py" nesting
	recorded nesting
	reports a.pmu "$tree"' == [[0, "outer", 1, 0], [1, "decorated", 1, 0], [2, "decorated", 1, 0],
		[1, "bare", 1, 0], [1, "stacked \\udcff", 1, 0]] and
		.span_tree[0].values.tokens.total == 5'
}

each_thread_ends_its_own_run() {
	recorded threads
	reports a.pmu "$tree"' == [[0, "shared", 4, 0], [1, "inner", 4, 0]] and
		all(.spans[].coverage[]; . == 1)'
}

tasks_nest_by_task() {
	recorded tasks
	reports a.pmu "$tree"' == [[0, "batch", 1, 0], [1, "request", 3, 0], [2, "parse", 3, 0],
		[2, "reply", 3, 0], [0, "waits", 1, 0]] and .span_tree[1].values.rows.total == 3 and
		.span_tree[3].values.bytes.total == 30'
}

a_span_that_waits_counts_nothing_of_other_tasks() {
	[ -c /dev/pmupipe ] || skip 'it needs counters; it runs in the guest'
	recorded tasks
	has_span a.pmu waits '.totals["instructions:u"] == null'
	has_span a.pmu parse '.coverage["instructions:u"] == 1 and .totals["instructions:u"] > 30000'
}

mistakes_are_refused_with_nobody_listening() {
	expect 0 python3 "$helpers/python_spans.py" mistakes
	holds out "name is a str, and not 3"
	holds out 'only makes a generator'
	holds out 'up to 20 bytes'
}

names_that_nobody_wants_take_no_memory() {
	expect 0 python3 "$helpers/python_spans.py" many_names
}

operators_leave_python_as_it_was() {
	mkdir mine
	echo 'print("mine ran")' >mine/sitecustomize.py
	set -- python3 -c 'import importlib.util, sys
print(sys.path, sys.modules["sitecustomize"].__file__, bool(importlib.util.find_spec("torch")))'
	export PYTHONPATH="$PWD/mine"
	expect 0 "$@"
	mv out alone
	expect 0 pmupipe record --no-pmu --operators -o a.pmu -- "$@"
	holds out 'mine ran'
	cmp alone out
}

run_cases spans_nest_and_carry_values each_thread_ends_its_own_run tasks_nest_by_task \
	a_span_that_waits_counts_nothing_of_other_tasks mistakes_are_refused_with_nobody_listening \
	names_that_nobody_wants_take_no_memory operators_leave_python_as_it_was
