#!/bin/sh
# SPDX-License-Identifier: MIT
# What a recorder adds to a task switch with four counters.
# shellcheck source=tools/bench/lib.sh
. "$(dirname "$0")/../lib.sh"

# Long enough to span many drains of a ring of the default size.
rounds=100000

record_pmupipe() {
	pmupipe record --source $source --span-counters none -C "$cpu" -e $events -o capture -- "$@"
}

switches_pmupipe() {
	pmupipe report capture --json |
		jq 'if .lost_switches > 0 then 0 else [.threads[].switches] | add end'
}

record_perf() {
	perf record --no-buildid -C "$cpu" -e "{cs,$events}:S" -c 1 -o capture -- "$@"
}

switches_perf() {
	perf report -i capture --stats | awk '/SAMPLE events/ { print $3; exit }'
}

# time_rounds [RECORDER]
time_rounds() {
	"$@" bench-switch $rounds capture >window 2>log || die "$* failed: $(cat log)"
	read -r time_ns switches growth <window
}

# measure TOOL LABEL: sets cost, per switch.
measure() {
	rm capture
	time_rounds "record_$1"
	recorded=$("switches_$1")
	[ "$recorded" -ge "$switches" ] || die "$2 lost switches: the cost is wrong"
	is "$switches < 1.01 * $bare_switches" || die "$2 changed the scheduling: the cost is wrong"

	cost=$(calculate "($time_ns - $bare_ns) / $bare_switches")
	bytes=$(calculate "$(wc -c <capture) / $recorded")
	written=$(calculate "100 * $growth / ($switches * $bytes)")
	row "$2" "$(rounded "$cost" 0)" "$(rounded "$bytes" 1)" "$switches" "$(rounded "$written" 0)%"
	is "$written >= 90 && $written <= 110" ||
		die "$2 wrote $written% of the window's switches within it: the cost is wrong"
}

# Switches cost more for a second after the last of perf's per-task events has closed.
sleep 2
: >capture
# Bare runs alternate between two costs, and the dearer one would flatter every tool.
time_rounds
bare_ns=$time_ns bare_switches=$switches
time_rounds
[ "$time_ns" -ge "$bare_ns" ] || bare_ns=$time_ns bare_switches=$switches

row "Added to a task switch, four counters" "$unit" bytes switches written
measure perf "perf record, switch-led group"
perf_cost=$cost
source=perf
measure pmupipe "pmupipe record --source perf"
source=module
measure pmupipe "pmupipe record"

targets
at_most "pmupipe's cost / perf record's" "$(calculate "$cost / $perf_cost")" 0.50
instructions_at_most "pmupipe's instructions per switch" "$cost" 400
conclude
