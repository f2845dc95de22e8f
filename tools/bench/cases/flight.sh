#!/bin/sh
# SPDX-License-Identifier: MIT
# The flight recorder: what a sample costs beside plain recording, and an idle CPU's ticks.
# shellcheck source=tools/bench/lib.sh
. "$(dirname "$0")/../lib.sh"

period_ns=100000
rounds=$(rounds_for 3)
record="pmupipe record -C $cpu -e $events --period ${period_ns}ns -o capture"
armed="$record --flight 2s --after 0"

# loop_ns [RECORDER...]
loop_ns() {
	"$@" bench-loop "$rounds" . >window 2>log || die "$* failed: $(cat log)"
	awk '{ print $2 - $1 }' window
}

# cost RECORDER...: the loop keeps the CPU busy, so each period is a sample.
cost() {
	calculate "(1 - $bare_ns / $(loop_ns "$@")) * $period_ns"
}

# samples_while CMD: in the two seconds before it ends.
samples_while() {
	$armed -- sh -c "$1; kill -USR1 \$PPID; sleep 1" 2>log || die "$(cat log)"
	pmupipe report capture-*.pmu --json | jq '.cpus[0].samples'
	rm capture-*.pmu
}

bare_ns=$(loop_ns)
# shellcheck disable=SC2086 # several words
plain=$(cost $record --) flight=$(cost $armed --trigger 'r08/r11 < 0.01 for 5' --)
grep -q ' 0 captures' log || die "the trigger fired: $(cat log)"
busy=$(samples_while "bench-loop $rounds . >/dev/null")
idle=$(samples_while 'sleep 3')

row "The flight recorder, at 100 us" "$unit" "samples in 2 s"
row "plain recording" "$(rounded "$plain" 0)" ''
row "armed, with a ratio trigger" "$(rounded "$flight" 0)" "$busy"
row "armed, on an idle CPU" '' "$idle"
targets
at_most "armed / plain" "$(calculate "$flight / $plain")" 1.03
at_most "an idle CPU's samples / a busy one's" "$(calculate "$idle / $busy")" 0.01
conclude
