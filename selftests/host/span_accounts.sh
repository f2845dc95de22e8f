#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Each span that begins is recorded, unfinished or dropped, however it ends.
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"
# shellcheck source=selftests/lib/flight.sh
. "$helpers/flight.sh"

disorder=$helpers/disorder
shape='(.span_tree | map([.name, .depth, .count, .unfinished]))'
begun='(.clients[0] | .recorded + .unfinished + .drops)'

# recorded STATUS SCENARIO...
recorded() {
	status=$1
	shift
	expect "$status" pmupipe record --no-pmu -o a.pmu -- "$disorder" "$@"
}

on_the_host() {
	[ ! -e /dev/pmupipe ] || skip 'it is too much for an emulator, and needs no device'
}

longjmp_leaves_spans_unfinished_and_the_rest_in_place() {
	recorded 0 jumps
	reports a.pmu "$shape"' == [["whole", 0, 1, 0], ["serve", 1, 20, 10], ["parse", 2, 20, 10],
		["plain", 3, 30, 0]] and all(.span_tree[]; .self_ns > 0) and
		(.span_tree | .[1].time_ns == .[1].self_ns + .[2].time_ns)'
}

inlined_recursion_is_no_longjmp() {
	recorded 0 inlined_recursion
	reports a.pmu "$shape"' == [["level", 0, 2, 0], ["level", 1, 2, 0]]'
}

spans_may_overlap() {
	recorded 0 overlap
	reports a.pmu "($shape"' | map(select(.[2] + .[3] > 0))) == [["whole", 0, 1, 0],
		["first", 1, 10, 0], ["second", 1, 10, 0], ["plain", 1, 10, 0]]'
	has_span a.pmu first '.self_ns == .time_ns and .time_ns >= 1e7'
	has_span a.pmu second '.self_ns == .time_ns and .time_ns >= 1e7'
}

another_thread_may_end_them() {
	recorded 0 handed_over
	reports a.pmu "($shape"' | map(select(.[2] + .[3] > 0)) | sort) ==
		[["plain", 0, 6, 0], ["request", 0, 3000, 0], ["worker", 0, 6, 0]]'
	has_span a.pmu worker '.self_ns == .time_ns'
}

they_may_outlive_their_thread() {
	recorded 0 outlive_threads
	has_span a.pmu adopted '.count == 5 and .unfinished == 0'
	has_span a.pmu orphan '.count == 0 and .unfinished == 5'
}

fibers_keep_their_own() {
	recorded 0 fibers
	reports a.pmu "($shape"' | map(select(.[2] + .[3] > 0))) ==
		[["fiber", 0, 6, 0], ["plain", 0, 2, 0]]'
}

is_stuck='[["outer", 0, 0, 1], ["plain", 1, 1, 0], ["stuck", 1, 0, 1]]'

open_spans_are_kept_however_the_program_ends() {
	# shellcheck disable=SC3045 # dash and BusyBox have it
	ulimit -c 0
	for end in '0 interrupted exit' '137 interrupted kill' '139 interrupted crash'; do
		# shellcheck disable=SC2086 # a list
		recorded $end
		reports a.pmu "$shape == $is_stuck and .exit_status == ${end%% *}"
	done
}

and_when_the_capture_ends_first() {
	listen a
	eventually has_recorders 1
	start app "$disorder" interrupted wait
	says app running
	interrupt a
	finish app
	reports a.pmu "$shape == $is_stuck"
}

and_on_a_timeline() {
	expect 0 "$disorder" exit_with_service timeline
	has_span timeline stuck '.count == 0 and .unfinished == 1'
	has_span timeline second '.count == 10 and .unfinished == 0'
}

one_that_stays_open_fires_the_flight_recorder() {
	for scenario in 'interrupted wait' suspended; do
		# shellcheck disable=SC2086 # a list
		start a pmupipe record --no-pmu --flight 2s --trigger 'span stuck > 10ms' -o a.pmu -- \
			"$disorder" $scenario
		says a 'stuck has not ended after'
		finish a
		take_only_capture
		has_span only stuck '.count == 0 and .unfinished == 1'
	done
}

a_stalled_output_loses_no_burst() {
	on_the_host
	pmupipe record --no-pmu -o - -- "$disorder" burst 192 60000 2>err |
		{ eventually test -e ./done && cat >a.pmu; }
	reports a.pmu '.spans[0].count == 192 * 60000 and .clients[0].drops == 0 and (.truncated | not)'
}

what_does_not_fit_meanwhile_is_counted() {
	on_the_host
	pmupipe record --no-pmu -o - -- "$disorder" burst 4 2000000 2>err |
		{ eventually test -e ./done && cat >a.pmu; }
	reports a.pmu "$begun == 8000000 and .clients[0].drops > 0"
	expect 4 pmupipe diff a.pmu a.pmu --fail-above time=100%
}

threads_past_the_limit_are_counted() {
	on_the_host
	recorded 0 burst 4200 10
	reports a.pmu "$begun == 42000 and .clients[0].drops >= 104"
	expect 0 pmupipe record --no-pmu -o a.pmu -- sh -c "ulimit -v 100000; exec $disorder burst 50 10"
	reports a.pmu "$begun == 500 and .clients[0].drops > 0"
}

names_and_paths_past_the_limit_are_counted() {
	on_the_host
	recorded 0 many_names
	reports a.pmu "$begun == 270002 and .clients[0].drop_causes == [\"names\"]" --span plain
	recorded 0 many_paths
	# Its JSON would have a row for each path.
	expect 0 pmupipe report --flat a.pmu
	holds out '^Warning .*262,145 '
	[ "$(awk '/^(root|left|right) / { sub(/ #+ /, " "); printf "%s %s ", $1, $5 }' out)" = \
		'root 1 left 131,071 right 131,070 ' ] || fail "not the longest first: $(cat out)"
}

run_cases longjmp_leaves_spans_unfinished_and_the_rest_in_place inlined_recursion_is_no_longjmp \
	spans_may_overlap another_thread_may_end_them they_may_outlive_their_thread \
	fibers_keep_their_own open_spans_are_kept_however_the_program_ends \
	and_when_the_capture_ends_first and_on_a_timeline \
	one_that_stays_open_fires_the_flight_recorder a_stalled_output_loses_no_burst \
	what_does_not_fit_meanwhile_is_counted threads_past_the_limit_are_counted \
	names_and_paths_past_the_limit_are_counted
