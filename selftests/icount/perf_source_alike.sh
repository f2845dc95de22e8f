#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The same commands and reports on both sources, the way perf's users type them.
# shellcheck source=selftests/lib/clients.sh
# shellcheck disable=SC2016 # jq's variables, and those of inner shells
. "$(dirname "$0")/../lib/clients.sh"
# shellcheck source=selftests/lib/without_module.sh
. "$helpers/without_module.sh"

user='"instructions:u"'

a_report_has_the_same_answers() {
	for source in module perf; do
		# With 3,000 samples, the share of a function is good to 1.5%.
		expect 0 pmupipe record --source $source -g -e cycles,instructions:u,cs,faults \
			--period 100us -- sh -c "$helpers/spans known; $helpers/functions three 30000000"
		reports pmupipe.pmu ".source == \"$source\" and .exit_status == 0 and (.truncated | not) and
			$(within ".target.totals[$user]" 4.5e8 0.5) and .target.totals.cs == .target.switches and
			.target.totals.faults == ([.threads[] | select(.target) |
				.minor_faults + .major_faults] | add) and
			any(.functions[]; .name == \"heavy\" and .callers[0].name == \"calls_heavy\" and
				$(within ".self_totals[$user]" 1.8e8 8)) and
			([.functions[].self_ns] | add) == .target.time_ns"
		has_span pmupipe.pmu known ".count == 100 and $(within ".totals[$user]" 1e8 0.1)"
		reports pmupipe.pmu '[.processes[].comm] | unique == ["spans"]' -t spans
		for format in csv folded chrome; do
			expect 0 pmupipe export -f $format
			[ -s out ] || fail "an empty $format"
		done
		expect 0 pmupipe report -i pmupipe.pmu --stdio
		holds out '^heavy +[0-9.]+% '
		expect 0 pmupipe dump
		expect 0 pmupipe diff pmupipe.pmu pmupipe.pmu --fail-above instructions:u=1%
	done
}

several_processes_are_followed_while_a_command_runs() {
	for _ in 1 2 3; do
		"$helpers/spin" 1000000000000 &
		eventually grep -q spin /proc/$!/comm
		set -- "$@" $!
	done
	for source in module perf; do
		expect 0 pmupipe record --source $source -p "$1,$2" -- sleep 0.1
		reports pmupipe.pmu "([.processes[] | select(.target) | .pid] | sort) == [$1, $2] and
			.command == [] and .duration_ns > 1e8 and .functions[0].name == \"main\""
		expect 0 pmupipe record --source $source -t "$3" --duration 100msec
		reports pmupipe.pmu "[.threads[].tid] == [$3]"
		expect 0 pmupipe stat --source $source -p "$1 $2" --per-thread -x, -e instructions -- sleep 0.1
		[ "$(cut -d, -f1 out | sort)" = "$(printf 'spin-%s\n' "$1" "$2" | sort)" ] || fail "$(cat out)"
	done
}

the_recording_ends_with_the_last_process() {
	for source in module perf; do
		sleep 1 &
		first=$!
		sh -c "sleep 2; exec $helpers/spin 10000000" &
		expect 0 pmupipe stat --source $source -p $first,$! --json -e instructions:u
		printed "$(within ".totals[$user]" 1e7 5) and .exit_status == null"
	done
}

a_delay_leaves_out_the_beginning() {
	late="$helpers/spans nested; $helpers/spin 50000000; sleep 1; $helpers/spans known"
	for source in module perf; do
		expect 0 pmupipe record --source $source -D 700 -e instructions:u -- sh -c "$late"
		reports pmupipe.pmu "$(within ".target.totals[$user]" 1.5e8 1) and
			([.spans[].name] | sort) == [\"known\", \"whole\"]"
		expect 0 pmupipe stat --source $source -D 700 -j -e instructions:u -- sh -c "$late"
		printed "$(within ".totals[$user]" 1.5e8 1)"
		expect 0 pmupipe record --source $source -D 1sec -- true
		holds err 'shorten -D'
	done
}

whole_cpus_are_counted_as_in_the_graviton_runbook() {
	"$helpers/spin" 1000000000000 &
	eventually grep -q spin /proc/$!/comm
	for source in module perf; do
		expect 0 pmupipe stat --source $source -C0 -I100 --interval-count 3 -A '-x|' -a \
			-e armv8_pmuv3_0/event=0x8/u
		[ "$(grep -Ec '^0\.[0-9]{9}\|CPU0\|[0-9]+\|\|armv8_pmuv3_0/event=0x8/u\|[0-9]+\|100.00\|\|$' \
			out)" -eq 3 ] || fail "$(cat out)"
		awk -F'|' '$2 == "CPU0" { sum += $3 } END { exit sum < 2.5e8 || sum > 3.1e8 }' out ||
			fail "$(cat out)"
		expect 0 pmupipe record --source $source -a -g -k 1 -F99 -e cpu-clock:pppH -- sleep 0.3
		reports pmupipe.pmu '.functions[0].name == "main" and .idle and
			(.cpus | all(.totals["cpu-clock:pppH"] > 0.99 * .time_ns))'
		expect 0 pmupipe monitor --source $source -o m.prom --duration 300ms -e instructions:u
		awk '/^pmupipe_.*instructions/ { sum += $2 } END { exit sum < 2.5e8 || sum > 3.5e8 }' m.prom ||
			fail "$(cat m.prom)"
	done
}

stat_writes_for_scripts() {
	for source in module perf; do
		expect 3 pmupipe stat --source $source --json -e 0x11,R8:u,task-clock,migrations, -- \
			sh -c "echo noise; $helpers/spin 100000000; exit 3"
		printed "$(within '.totals["R8:u"]' 1e8 1) and .totals[\"task-clock\"] == .time_ns and
			.totals.migrations == 0 and .exit_status == 3 and .source == \"$source\""
		holds err noise
		expect 0 pmupipe stat --source $source -r 3 -x, -o a.csv -e task-clock -- echo noise
		holds out noise
		holds a.csv '^[0-9]+\.[0-9]{2},msec,task-clock,[0-9.]+%,[0-9]+,100.00,,$'
		lacks a.csv cycles
		expect 0 pmupipe stat --source $source -I 20 -j -e instructions:u -- "$helpers/spin" 100000000
		jq -se "length >= 5 and $(within "map(.totals[$user]) | add" 1e8 0.2)" out >/dev/null ||
			fail "$(cat out)"
	done
}

a_capture_through_sudo_is_the_callers() {
	chmod 755 .
	SUDO_UID=65534 SUDO_GID=65534 pmupipe record --period 100μs -C all -- true
	expect 0 nobody report
}

run_cases a_report_has_the_same_answers several_processes_are_followed_while_a_command_runs \
	the_recording_ends_with_the_last_process a_delay_leaves_out_the_beginning \
	whole_cpus_are_counted_as_in_the_graviton_runbook stat_writes_for_scripts \
	a_capture_through_sudo_is_the_callers
