#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Each kind of trigger finds its planted incident, and nothing else.
# shellcheck source=selftests/lib/clients.sh
# shellcheck disable=SC2016 # jq's variables
. "$(dirname "$0")/../lib/clients.sh"
# shellcheck source=selftests/lib/pace.sh
. "$helpers/pace.sh"
# shellcheck source=selftests/lib/flight.sh
. "$helpers/flight.sh"

# fly WAY: with all triggers armed, and rings that have wrapped by the incident.
fly() {
	expect 0 pmupipe record --flight 200ms --after 100ms --period $((250 * slowness))us \
		--buffer-size 64K -e cycles,instructions:u --trigger 'late > 3ms' \
		--trigger 'instructions:u/cycles < 0.3 for 60' --trigger 'span rare* > 20ms' -- \
		"$helpers/incident" "$1"
	read -r culprit began_ns <out
}

# finds CAUSE: one whole capture has the incident, its thread, and the time around it.
finds() {
	take_only_capture
	reports only ".truncated == false and .trigger == .findings[0] and (.trigger |
		.cause == \"$1\" and .timestamp_ns - $began_ns < 8e7 and .timestamp_ns > $began_ns and
		.at_ns > 1.3e8 and .at_ns < 2.1e8) and .duration_ns > 2.85e8 and .duration_ns < 3.7e8"
	reports only ".unattributed.time_ns == 0 and all(.findings[]; .cause != \"dropped\") and
		any(.threads[]; .tid == $culprit and .comm == \"culprit\") and
		any(.threads[]; .comm == \"incident\" and .time_ns > 5e7) and
		(.cpus[0] | .lost == 0 and (.totals.cycles / .time_ns - 1 | fabs) < 0.001)"
	has_span only step ".count > 400 / $slowness and
		(.totals[\"instructions:u\"] / .count / 200000 - 1 | fabs) < 0.01"
	[ "$1" = signal ] || reports only ".trigger.thread | .tid == $culprit and .comm == \"culprit\""
}

a_run_without_an_incident_leaves_nothing() {
	fly none
	has_captures 0
	holds err '^pmupipe: 0 captures; 0 triggers came too soon'
}

a_ratio_triggers() {
	fly kernel
	finds counters
	expect 0 pmupipe report --all only
	holds out "^Trigger +At 0\\.[12][0-9]+s on CPU 0, in culprit $culprit: 'instructions:u/"
	expect 0 pmupipe report only --html page.html
	holds page.html '"kind":"trigger"'
	pmupipe export only --format chrome | jq -e 'any(.traceEvents[]; .cat == "trigger")'
}

a_late_tick_triggers() {
	insmod /lib/modules/irq_masker.ko
	trap 'rmmod irq_masker' EXIT
	fly masked
	finds late_tick
	reports only 'any(.findings[]; .kind == "trigger" and .length_ns > 3e6)'
}

a_slow_span_triggers() {
	fly span
	finds span
	has_span only 'rare one' '.count == 1 and .time_ns > 5e7'
}

a_call_triggers() {
	fly call
	finds call
}

a_signal_triggers() {
	fly signal
	finds signal
}

a_ratio_is_true_while_events_take_turns() {
	expect 0 pmupipe record --flight 200ms --period 20ms -e r1f1,r1f2,r1f3,r1f4,r1f5,r1f6 \
		--trigger 'instructions/cycles < 0.5' --trigger 'instructions/cycles > 0.9 for 10' -- \
		"$helpers/spin" 600000000
	take_only_capture
	reports only '(.trigger.text | test("> 0.9")) and .cpus[0].estimated and
		(.cpus[0] | .totals.cycles / .time_ns - 1 | fabs) < 0.02'
	refused 1 'needs a group: select \{r1f1,r1f2\}' pmupipe record --flight 1s \
		-e r1f1,r1f2,r1f3,r1f4,r1f5,r1f6,r1f7 --trigger 'r1f1/r1f2 > 1' -- true
	expect 1 pmupipe record --flight 1s --trigger 'l1d_cache > 1' -- true
	holds err "no core counts 'l1d_cache'"
}

context_switches() {
	cat /proc/"$1"/task/*/status | awk '/ctxt_switches/ { sum += $2 } END { print sum }'
}

the_armed_recorder_sleeps() {
	pmupipe record --flight 1s --trigger 'late > 1s' 2>err &
	sleep 1
	before=$(context_switches $!)
	"$helpers/spin" 300000000
	sleep 60
	[ "$(context_switches $!)" -eq "$before" ] || fail "it woke"
	kill $!
	wait $!
}

idle_cpus_sleep_and_totals_stay_exact() {
	expect 0 pmupipe record --skip-idle -e cycles,instructions:u --period $((100 * slowness))us \
		-- sh -c "sleep 5; $helpers/spin 20000000; sleep 5"
	reports pmupipe.pmu '.period_ns as $period | .cpus[0] | .samples < 0.02 * .slept and
		.lost + .missed < 10 and (.totals.cycles / .time_ns - 1 | fabs) < 1e-5 and
		(.samples + .missed + .slept - 1 - .time_ns / $period | fabs) < 1'
	reports pmupipe.pmu '(.threads[] | select(.comm == "spin")).totals["instructions:u"] /
		2e7 - 1 | fabs < 0.01'
}

# Work that is left over from the boot would be a true incident.
sleep 20
run_cases a_run_without_an_incident_leaves_nothing a_ratio_triggers a_late_tick_triggers \
	a_slow_span_triggers a_call_triggers a_signal_triggers \
	a_ratio_is_true_while_events_take_turns the_armed_recorder_sleeps \
	idle_cpus_sleep_and_totals_stay_exact
