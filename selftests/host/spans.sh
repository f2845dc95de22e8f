#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Spans, through the recorder's shared memory and through a timeline.
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"

spans=$helpers/spans

# both_ways SCENARIO FILTER
both_ways() {
	expect 0 pmupipe record --no-pmu -o recorded -- "$spans" "$1"
	expect 0 "$spans" "$1" timeline
	reports recorded "(.truncated | not) and ($2)"
	reports timeline "(.truncated | not) and ($2)"
}

shape='(.span_tree | map([.name, .depth, .count]))'

spans_nest() {
	both_ways nested "$shape"' == [["outer", 0, 10], ["inner", 1, 30]] and (.span_tree |
		.[1].time_ns >= 3000000 and .[0].time_ns == .[0].self_ns + .[1].time_ns)'
	expect 0 pmupipe report --all recorded
	holds out '^  inner +30 '
	expect 0 pmupipe report --all --flat recorded
	holds out '^inner +30 '
	expect 0 pmupipe dump recorded
	holds out '^  path 3 parent=2 backend= name=inner$'
}

spans_may_be_compressed() {
	expect 0 pmupipe record --no-pmu -z -o - -- "$spans" nested
	mv out recorded
	reports recorded "(.truncated | not) and $shape"' == [["outer", 0, 10], ["inner", 1, 30]]'
	[ "$(od -An -tu4 -j8 -N4 recorded)" -eq 2 ] || fail 'it is not of version 2'
}

every_thread_has_its_own() {
	both_ways threads "$shape"' == [["outer", 0, 80], ["inner", 1, 240]]'
	for capture in recorded timeline; do
		pmupipe export $capture -f csv --table spans | sed 1d | cut -d, -f4 | sort -u >tids
		[ "$(wc -l <tids)" -eq 8 ] || fail "not eight threads: $(cat tids)"
	done
}

workers_nest_in_the_span_that_they_adopt() {
	both_ways pool "$shape"' == [["conv", 0, 1], ["tile", 1, 5]]'
	has_span recorded conv '.adoptions == 4'
}

names_are_kept_apart() {
	both_ways names '[.spans[] | select(.name | startswith("layer")) | .count] ==
		[range(3000) | 2] and any(.spans[]; .name == "matmul" and .backend == "Neon")'
	reports recorded '[.span_tree[:5][] | [.name, .count]] == [["=1+1", 1],
		["a\u001b[2J\nb", 1], ["café", 1], ["\\xff", 1], ["(unnamed)", 2]]'
	expect 0 pmupipe report recorded
	holds out '^\(2,99[0-9] more, with '
	expect 0 pmupipe report recorded --all
	holds out '^a\\x1b\[2J\\x0ab '
}

recursion_is_counted_once_and_has_a_limit() {
	both_ways deep '.spans[0].count == 1000 and .spans[0].time_ns == .span_tree[0].time_ns and
		.spans[0].self_ns == .spans[0].time_ns'
	reports recorded '.clients[0].drops == 10'
}

a_ring_is_used_over_and_over() {
	both_ways long "$shape"' == [["step", 0, 120000]]'
}

spans_survive_kill_9() {
	expect 137 pmupipe record --no-pmu -o a.pmu -- "$spans" crash
	reports a.pmu "$shape"' == [["before", 0, 1], ["during", 0, 0]]'
	has_span a.pmu during '.unfinished == 1'
}

a_full_ring_drops_and_counts() {
	expect 0 pmupipe record --no-pmu -o a.pmu -- "$spans" flood
	reports a.pmu '.clients[0].drops > 0 and .clients[0].drops + .spans[0].count == 100000'
	expect 0 pmupipe report --all a.pmu
	holds out '^Warning +it dropped [0-9,]+ packets or spans'
}

a_forked_child_is_a_client_of_its_own() {
	expect 0 pmupipe record --no-pmu -o a.pmu -- "$spans" fork
	reports a.pmu '(.clients | length) == 2 and
		'"$shape"' == [["parent", 0, 1], ["outer", 1, 20], ["inner", 2, 60]]'
}

tight_limits_do_not_harm_the_program() {
	expect 0 pmupipe record --no-pmu -o a.pmu -- sh -c "ulimit -v 200000; exec $spans nested"
	has_span a.pmu inner '.count == 30'
	expect 0 pmupipe record --no-pmu -o b.pmu -- sh -c "ulimit -f 1; exec $spans nested"
	reports b.pmu '.spans == [] and .clients[0].drops > 0'
}

twice() {
	[ "$(grep -c recorded app.log)" -eq 2 ]
}

a_running_program_is_recorded_and_survives_a_killed_recorder() {
	start app "$spans" serve
	app=$started
	says app running
	start a pmupipe record --no-pmu -p "$app" --socket a.socket -o a.pmu
	says app recorded
	kill -KILL "$started"
	wait "$started" || true
	start b pmupipe record --no-pmu -p "$app" --socket a.socket -o b.pmu
	eventually twice
	finish app
	finish b
	has_span b.pmu request '.count >= 2'
}

run_cases spans_may_be_compressed \
	spans_nest every_thread_has_its_own workers_nest_in_the_span_that_they_adopt \
	names_are_kept_apart recursion_is_counted_once_and_has_a_limit a_ring_is_used_over_and_over \
	spans_survive_kill_9 a_full_ring_drops_and_counts \
	a_forked_child_is_a_client_of_its_own tight_limits_do_not_harm_the_program \
	a_running_program_is_recorded_and_survives_a_killed_recorder
