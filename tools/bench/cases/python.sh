#!/bin/sh
# SPDX-License-Identifier: MIT
# What a span costs in Python: both edges, with the interpreter's share and the recorder's.
# shellcheck source=tools/bench/lib.sh
. "$(dirname "$0")/../lib.sh"

program=$(dirname "$0")/../python_span.py

idle=$(python3 "$program")
recorded=$(pmupipe record --no-pmu -o capture -- python3 "$program" 2>log) || die "$(cat log)"
pmupipe report --json capture | jq -e '.spans[0].count == 400000' >/dev/null ||
	die "not every span was recorded"

row "A span in $(python3 -V), in $unit" "both edges"
row "nobody listening" "$(rounded "$idle" 0)"
row "time only" "$(rounded "$recorded" 0)"
row "for comparison, 'with' on a lock" "$(rounded "$(python3 "$program" lock)" 0)"

targets
at_most "nobody listening" "$idle" 300
at_most "time only" "$recorded" 1500
conclude
