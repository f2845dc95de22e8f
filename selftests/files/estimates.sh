#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The arithmetic of estimates, on multiplexed captures with known answers.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

# On CPU n, cycles is uid n, instructions 2 + n and abc 4 + n. The script continues on stdin.
capture() {
	{
		cat <<-EOF
			header 1
			cores 0 little 0
			cores 1 big 1
			event 0 2 0x11 cycles
			event 1 2 0x08 instructions
			event 2 2 0x70 abc
			note 0 target 7
		EOF
		cat
		echo end
	} | "$helpers/write_capture" >a.pmu
}

# Thread 7 runs for 400 ns on the little core, where abc counts 1 per ns in a quarter of the
# time, and then as long on the big one, where it counts 10 per ns in three quarters.
migrating() {
	cat <<-EOF
		state 1000 1000 0 0 2
		waiting 1000 4
		task 1000 7 7 1 1 1 0 app
		switch 1000 7 7 0
		state 1300 1000 6 4
		waiting 1300 0 2
		sample 1400 0 300 2 150 4 100
		state 1400 1000 1
		ring 0
		state 1400 1000 0 1 3
		waiting 1400 5
		task 1400 7 7 1 1 1 0 app
		switch 1400 7 7 1
		state 1500 1000 6 5
		waiting 1500 1 3
		sample 1800 1 200 3 400 5 3000
		state 1800 1000 1
		ring 1
	EOF
}

# one_span START END COUNT: of thread 7, which read abc through the module.
one_span() {
	echo "chunk 7 7 0 0 0 0 0"
	echo "chunk 8 0xc0430000 120 0 0 0 0" "0xc0440000 24 7 2 3 1 0x636261 0" \
		"0xc0450000 16 1 0 0x73 0" "0xc0460000 40 1 0 $1 0 $2 0 1 0 $3 0"
}

core_types_are_scaled_apart_and_then_added() {
	{ migrating; one_span 1000 1800 3100; } | capture
	reports a.pmu '.truncated == false and [.cpus[].totals.abc] == [400, 4000] and
		[.cpus[].coverage.abc] == [0.25, 0.75]'
	reports a.pmu 'all(.threads[0], .processes[0], .target, .spans[0]; .estimated and
		.totals.abc == 4400 and .raw_totals.abc == 3100 and .coverage.abc == 0.5 and
		.scaled_coverage.abc == 1) and .spans[0].process_estimates.abc == 4400'
	expect 0 pmupipe report --all a.pmu
	holds out '^all .*\(50%\) ~4,400 +~1.50$'
	holds out '^  on big .*\(75%\) ~4,000 +~2.00$'
}

a_core_type_where_an_event_had_no_turn_is_left_out() {
	{
		migrating | sed '/^state 1300/d; /^waiting 1300/d; s/ 4 100$//'
		one_span 1000 1800 3000
	} | capture
	reports a.pmu '.cpus[0].totals.abc == null and
		.threads[0].core_types[0].totals.abc == null and
		all(.threads[0], .spans[0]; .totals.abc == 4000 and .scaled_coverage.abc == 0.5)'
	expect 0 pmupipe report --all a.pmu
	holds out '^all .*\(37% of 50%\) ~4,000'
}

a_span_that_saw_no_turn_is_not_counted() {
	{
		migrating | sed 's/^state 1300/switch 1300 7 7 0 0 300 2 150\n&/'
		one_span 1100 1200 0
	} | capture
	reports a.pmu '.spans[0] | .count == 1 and .totals.abc == null and .self_totals.abc == null'
}

# 100 ns counted, 100 between turns, 200 waiting, and 600 lost.
only_waiting_is_made_up_for() {
	capture <<-EOF
		state 1000 1000 0 4
		waiting 1000 0
		state 1100 1000 6
		state 1200 1000 6 0
		waiting 1200 4
		state 1400 1000 6
		waiting 1400 0
		sample 2000 0 200 4 50
		ring 0
	EOF
	# jq 1.7 compares a number digit by digit until arithmetic has made a double of it.
	reports a.pmu '.cpus[0] | .totals == {cycles: 900, instructions: null, abc: 150} and
		.coverage.abc + 0 == 0.1 and .scaled_coverage.abc + 0 == 0.3'
}

there_is_no_ratio_of_different_turns() {
	capture <<-EOF
		state 1000 1000 0 0
		waiting 1000 2
		state 1400 1000 6 2
		waiting 1400 0
		sample 2000 0 400 2 300
		ring 0
	EOF
	expect 0 pmupipe report --all a.pmu
	holds out '\(60%\) ~500 +not counted +-$'
}

exports_say_what_was_counted_when() {
	migrating | capture
	expect 0 pmupipe export a.pmu --format csv
	holds out ',abc,counted_ns:cycles,waiting_ns:cycles,.*,waiting_ns:abc,pid,tid$'
	holds out '^1400,0,400,0,0,300,150,100,300,100,300,100,100,300,7,7$'
	expect 0 pmupipe export a.pmu --format csv --table threads
	holds out ',abc,estimated,coverage:cycles,coverage:instructions,coverage:abc$'
	holds out ',big,400,1,800,1600,4000,1,0.25,0.25,0.75$'
	refused 1 'took turns.*--no-multiplex' pmupipe export a.pmu --format pipe -o stream
	[ ! -e stream ] || fail "a refused export left a file"
	expect 0 pmupipe dump a.pmu
	holds out '^cpu 0 1300 waiting cycles instructions$'
}

run_cases core_types_are_scaled_apart_and_then_added \
	a_core_type_where_an_event_had_no_turn_is_left_out a_span_that_saw_no_turn_is_not_counted \
	only_waiting_is_made_up_for there_is_no_ratio_of_different_turns \
	exports_say_what_was_counted_when
