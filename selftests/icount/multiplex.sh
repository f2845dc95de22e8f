#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Estimates and shared counters, against exact counts of the same loads.
# shellcheck source=selftests/lib/clients.sh
# shellcheck disable=SC2016 # jq's variables, and the inner shell's
. "$(dirname "$0")/../lib/clients.sh"
# shellcheck source=selftests/lib/pace.sh
. "$helpers/pace.sh"

spans=$helpers/spans
hold=$helpers/hold_counters
# No two neighbours make a ratio.
six=cycles,cycles:u,cycles:k,instructions,instructions:u,instructions:k
tolerance="0.02 * $slowness"

# The cycle counter and one more are left.
on_two_counters() {
	"$hold" now 1 0x23 5 "$@"
}

# near FILTER TRUTH TOLERANCE
near() {
	echo "(($1) / ($2) - 1 | fabs) < $3"
}

# within_2_percent FILTER: every total there, against that of exact.json. Notes the worst.
within_2_percent() {
	jq -s "map($1) as [\$exact, \$row] | if \$row.estimated and (\$exact.estimated | not) and
		all(\$row.coverage[]; . > 0.25 and . < 0.42)
		then [\$exact.totals | to_entries[] | \$row.totals[.key] / .value - 1 | fabs] | max
		else error(\"not marked: \(\$row)\") end" exact.json report.json >error
	echo "# worst error of $1: $(cat error)" >&3
	jq -e '. < 0.02' error >/dev/null || fail "$1 is off by $(cat error)"
}

a_steady_load_on_two_counters_is_within_2_percent() {
	expect 0 pmupipe record -e $six --no-multiplex --span-counters module -o exact.pmu -- \
		"$spans" steady
	pmupipe report exact.pmu --json >exact.json
	# With the cycle counter among the two, and without it.
	for held in 0x23 0x11; do
		expect 0 "$hold" now 1 $held 5 pmupipe record -e $six -o a.pmu -- "$spans" steady
		holds err 'took turns in 3 sets'
		holds err 'missed, multiplexed,'
		reports a.pmu '.cpus[0] | .lost + .missed == 0 and (.coverage |
			.cycles == .instructions and .["cycles:u"] == .["instructions:u"] and
			.["cycles:k"] == .["instructions:k"])'
		within_2_percent '.cpus[0]'
		within_2_percent '.threads[0]'
		within_2_percent '.spans[0]'
	done
	expect 0 pmupipe report --all a.pmu
	holds out '^0 .*\(3[0-9]%\) ~[1-9],[0-9,]{11}'
	holds out '^spans .*\(3[0-9]%\) ~[1-9],[0-9,]{11}'
	holds out '^steady +~1.00 +\(3[0-9]%\) ~[1-9],'
	holds out '^\(N%\) ~: an estimate'
}

spans_shorter_than_a_turn_keep_their_own_rates() {
	expect 0 on_two_counters pmupipe record -e $six -o a.pmu -- "$spans" alternate
	has_span a.pmu user ".estimated and $(near '.totals["instructions:u"]' 1e9 0.02)"
	has_span a.pmu kernel '.estimated and .totals["cycles:u"] < 0.05 * .totals["cycles:k"]'
	has_span a.pmu whole '.self_totals["cycles:u"] < 0.02 * .totals["cycles:u"]'

	# One run has no figure for the events that waited throughout.
	pmupipe export a.pmu --format csv --table spans >table
	holds table '^start_ns,.*,estimated,coverage:cycles,process_coverage:cycles,'
	holds table ',user,,,100[0-9]{3},[0-9]+,,,,,100[0-9]{3},[0-9]+,,,0,0,0,1,1,'
	holds table ',whole,[0-9,]+,1,0\.[23]'
}

adopted_and_layers_counts_are_scaled() {
	expect 0 on_two_counters pmupipe record -e instructions:u,instructions:k -o a.pmu -- \
		"$spans" known_pool
	has_span a.pmu known ".estimated and
		$(near '.totals["instructions:u"]' 1e8 "$tolerance") and
		$(near '.process_estimates["instructions:u"]' 1e8 "$tolerance")"
	expect 0 on_two_counters pmupipe record -e $six --period $((100 * slowness))us -o a.pmu -- \
		"$helpers/armnn_network" 5
	has_span a.pmu conv ".estimated and .coverage.cycles < 0.6 and $(near .ipc 1 0.01) and
		$(near .totals.instructions .time_ns "0.05 * $slowness")"
}

counts_that_cannot_be_scaled_are_left_out() {
	expect 0 on_two_counters pmupipe record -e $six --no-threads -o a.pmu -- "$spans" profiled
	holds out '^  known \[Unknown\] Wall clock time [0-9.]+ us$'
	has_span a.pmu known '.count == 100 and all(.totals[]; . == null)'
	reports a.pmu "$(near '.cpus[0].totals.cycles' .duration_ns "$tolerance")"
}

stat_marks_its_estimates() {
	expect 0 on_two_counters pmupipe stat -e $six -- "$helpers/spin" 1000000000
	holds out '^IPC +~1.00$'
	sed -n 's/,//g; s/^instructions:u (3[0-9]%) *~//p' out | jq -se "$(near '.[0]' 1e9 0.02)"

	# It ends within the first turn or two.
	expect 0 "$hold" now 1 0x11 6 pmupipe stat -e $six,r23,r24 -- "$helpers/spin" 100
	holds out '^r24 +not counted$'
	lacks out IPC
}

spare_counters_keep_the_first_events_exact() {
	expect 0 pmupipe record -e instructions:u,r1f1,r1f2,r1f3,r1f4,r1f5,last=r23 -o a.pmu -- \
		"$helpers/spin" 200000000
	reports a.pmu ".target | .coverage[\"instructions:u\"] == 1 and .coverage.last < 0.6 and
		$(near '.totals["instructions:u"]' 2e8 0.001)"
}

a_stopped_reader_costs_coverage_but_no_accuracy() {
	expect 0 on_two_counters pmupipe record -e $six --buffer-size 8K --no-threads -o a.pmu -- \
		"$helpers/spin" $((smallest_ring * 110000)) --stop-parent
	reports a.pmu ".cpus[0] | .lost > 400 and ([.coverage[]] | max > 0.8) and
		$(near .totals.cycles .time_ns 0.02)"
}

a_counter_lost_midway_is_not_made_up_for() {
	half=$((300000000 * slowness))
	load="$helpers/spin $half; kill -USR1 \$HOLDER; $helpers/spin $half"
	expect 0 "$hold" later 1 0x23 6 pmupipe record -e cycles,instructions:u -o a.pmu -- \
		sh -c "$load"
	reports a.pmu ".cpus[0] | (.estimated | not) and .coverage.cycles == 1 and
		$(near '.coverage["instructions:u"]' 0.5 0.03) and
		$(near '.totals["instructions:u"]' $half 0.01)"

	expect 0 "$hold" later 1 0x23 6 pmupipe record -o a.pmu \
		-e '{instructions:u,r1f1,r1f2,r1f3},{r1f4,r1f5,r1f6}' -- sh -c "$load"
	reports a.pmu "all(.cpus[0], .target; .estimated and
		$(near '.scaled_coverage["instructions:u"]' 0.5 0.05) and
		$(near '.totals["instructions:u"]' $half 0.05))"
	expect 0 pmupipe report --all a.pmu
	holds out '^0 .*\([23][0-9]% of (4[89]|5[012])%\) ~'

	expect 0 "$hold" later 1 0x23 6 pmupipe stat -e instructions:u -- sh -c "$load"
	sed -En 's/,//g; s/^instructions:u \((4[89]|5[01])%\) +//p' out |
		jq -se "$(near '.[0]' $half 0.01)"
}

perf_stat_and_a_capture_are_both_right() {
	perf="perf stat -x , -o perf.csv -e r8:u"
	# perf counts the recorder too, which must then not read symbols.
	record="pmupipe record --no-pc -e cycles,instructions:u -o a.pmu"
	for order in "$perf -- $record" "$perf -a -- $record" "$record -- $perf"; do
		# shellcheck disable=SC2086 # several words
		expect 0 $order -- "$helpers/spin" 500000000
		sed -n 's/,,r8:u,[0-9]*,100.00,.*//p' perf.csv | jq -se "$(near '.[0]' 5e8 0.005)"
		reports a.pmu ".threads[0] | .comm == \"spin\" and (.estimated | not) and
			$(near '.totals["instructions:u"]' 5e8 0.001)"
	done
}

a_capture_takes_turns_on_what_another_leaves() {
	expect 0 pmupipe record -e instructions:u,r23,r24,r23:u,r24:u -o first.pmu -- \
		pmupipe record -e $six -o second.pmu -- "$helpers/spin" 1000000000
	reports first.pmu ".threads[0] | all(.coverage[]; . == 1) and
		$(near '.totals["instructions:u"]' 1e9 0.001)"
	reports second.pmu ".target | .estimated and $(near '.totals["instructions:u"]' 1e9 0.02)"
}

exec 3>&1
run_cases a_steady_load_on_two_counters_is_within_2_percent \
	spans_shorter_than_a_turn_keep_their_own_rates adopted_and_layers_counts_are_scaled \
	counts_that_cannot_be_scaled_are_left_out stat_marks_its_estimates \
	spare_counters_keep_the_first_events_exact a_stopped_reader_costs_coverage_but_no_accuracy \
	a_counter_lost_midway_is_not_made_up_for perf_stat_and_a_capture_are_both_right \
	a_capture_takes_turns_on_what_another_leaves
