#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The counts of spans and layers, against loops of known length.
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"
# shellcheck source=selftests/lib/pace.sh
. "$helpers/pace.sh"

spans=$helpers/spans
three=cycles,instructions:u,r23
four=cycles,instructions:u,r23,r24

user_access() {
	sysctl -qw kernel.perf_user_access="$1"
}

# near FILTER TRUTH TOLERANCE
near() {
	echo "(${1}[\"instructions:u\"] / $2 - 1 | fabs) < $3"
}

# read_by WAY [OBSTACLE]
read_by() {
	reports a.pmu "(.span_counting | length) == 1 and (.span_counting[0] | .way == \"$1\" and
		(.why_not_direct // \"\" | test(\"${2-^$}\")))"
}

# exact_with_a_rival OPTION...
exact_with_a_rival() {
	"$helpers/spin" 1000000000000 &
	expect 0 pmupipe record -o a.pmu "$@" -- "$spans" known
	kill $!
	has_span a.pmu known ".count == 100 and $(near .totals 1e8 0.001) and (.estimated | not) and
		.p99_ns > 2e6 and .totals.r23 == 0"
	has_span a.pmu whole "$(near .totals 1.5e8 0.002) and $(near .self_totals 5e7 0.003)"
}

the_direct_way_is_exact_without_the_module() {
	user_access 1
	rmmod pmupipe
	trap 'modprobe pmupipe' EXIT
	exact_with_a_rival --no-pmu -e $four,l1d_cache_refill
	read_by direct
	has_span a.pmu known '.totals.l1d_cache_refill == null'
}

the_direct_way_is_exact_beside_the_sampler() {
	user_access 1
	exact_with_a_rival -e $three
	read_by direct
}

the_modules_way_is_exact_when_counters_are_short() {
	user_access 1
	exact_with_a_rival -e $four
	read_by module 'too few counters'
}

the_report_says_how_to_get_the_faster_way() {
	user_access 0
	expect 0 pmupipe record -e $three -o a.pmu -- "$spans" known
	read_by module perf_user_access=1
	expect 0 pmupipe report --all a.pmu
	holds out 'through the module'
	holds out 'sysctl kernel.perf_user_access=1'
	holds out '^  known +[0-9,]{11} +[0-9,]{11} '
}

a_way_can_be_forced() {
	user_access 1
	expect 0 pmupipe record -e $three --span-counters module -o a.pmu -- "$spans" known
	read_by module 'ruled out'
	expect 0 pmupipe record -e $three --span-counters none -o a.pmu -- "$spans" known
	has_span a.pmu known '.count == 100 and all(.totals[]; . == null)'
	refused 1 'too few counters' pmupipe record -e $four --span-counters direct -o b.pmu -- true
	user_access 0
	refused 1 'perf_user_access=1' pmupipe record --no-pmu -e $three -o b.pmu -- true
	refused 2 'choose auto, direct' pmupipe record --span-counters fast
}

the_direct_way_makes_no_system_call() {
	user_access 1
	expect 0 pmupipe record --no-pmu -e $four -o a.pmu -- "$spans" sandboxed
	has_span a.pmu known ".count == 1000 and $(near .totals 1e9 0.001)"
}

an_unprivileged_program_gets_the_modules_way() {
	user_access 1
	expect 0 pmupipe record -e $three -o a.pmu -- "$helpers/as_nobody" "$spans" known
	read_by module perf_event_paranoid
	has_span a.pmu known "$(near .totals 1e8 0.001)"
}

a_running_unprivileged_program_gets_it_too() {
	start app "$helpers/as_nobody" "$spans" serve
	says app running
	start a pmupipe record -e $three -p "$started" -o a.pmu
	says app recorded
	finish app
	finish a
	has_span a.pmu request '.count >= 2 and .coverage["instructions:u"] == 1 and
		.totals["instructions:u"] > 0'
}

adopting_workers_are_counted_exactly() {
	user_access 1
	for option in --no-pmu -a; do
		expect 0 pmupipe record $option -e $four -o a.pmu -- "$spans" known_pool
		has_span a.pmu known ".count == 1 and .adoptions == 4 and $(near .totals 1e8 0.001)"
		has_span a.pmu whole "$(near .totals 1e8 0.001) and .self_totals[\"instructions:u\"] < 1e5"
	done
}

other_workers_are_in_the_processs_estimate() {
	"$helpers/spin" 1000000000000 &
	expect 0 pmupipe record -e $four -o a.pmu -- "$spans" known_strangers
	kill $!
	has_span a.pmu known ".totals[\"instructions:u\"] < 1e5 and (.too_short | not) and
		$(near .process_estimates 1e8 0.02)"
	expect 0 pmupipe report --all a.pmu
	holds out '^All threads during'
	holds out '^  known .* ~10[0-9]M'
}

there_is_no_estimate_without_threads() {
	expect 0 pmupipe record -e $four --no-threads -o a.pmu -- "$spans" known
	has_span a.pmu known "all(.process_estimates[]; . == null) and $(near .totals 1e8 0.001)"
}

a_profilers_events_have_the_counts() {
	expect 0 pmupipe record -e instructions:u -o a.pmu -- "$spans" profiled
	holds out '^  known \[Unknown\] Wall clock time [0-9.]+ us, instructions:u 1000[0-9]{3}$'
}

# While the process has the CPU, a nanosecond is an instruction.
layers_of_arm_nn_get_estimates() {
	expect 0 pmupipe record -e cycles,instructions --period $((100 * slowness))us -o a.pmu -- \
		"$helpers/armnn_network" 5
	has_span a.pmu conv ".count == 5 and .estimated and (.too_short | not) and .coverage.cycles == 1
		and (.totals.instructions / .time_ns - 1 | fabs) < 0.05 * $slowness
		and (.ipc - 1 | fabs) < 0.01"
	has_span a.pmu softmax '.too_short'
	expect 0 pmupipe report --all a.pmu
	holds out '^  conv +~1.00 +~'
	holds out '^  softmax +\?'
}

trap 'user_access 0' EXIT
run_cases the_direct_way_is_exact_without_the_module the_direct_way_is_exact_beside_the_sampler \
	the_modules_way_is_exact_when_counters_are_short the_report_says_how_to_get_the_faster_way \
	a_way_can_be_forced the_direct_way_makes_no_system_call \
	an_unprivileged_program_gets_the_modules_way a_running_unprivileged_program_gets_it_too \
	adopting_workers_are_counted_exactly other_workers_are_in_the_processs_estimate \
	there_is_no_estimate_without_threads a_profilers_events_have_the_counts \
	layers_of_arm_nn_get_estimates
