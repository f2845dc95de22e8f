#!/bin/sh
# SPDX-License-Identifier: MIT
# What the edge of a span costs.
# shellcheck source=tools/bench/lib.sh
. "$(dirname "$0")/../lib.sh"

three=cycles,instructions:u,r23
four=$three,r24

# recorded LABEL WAY OPTION...: a span that was dropped, or not counted, would be cheap.
recorded() {
	label=$1 way=$2
	shift 2
	rm -f capture
	edges "$label" pmupipe record -o capture "$@" -- bench-span
	pmupipe report --json capture | jq -e --arg way "$way" "(.span_counting[0].way // \"none\") ==
		\$way and (.spans[0] | .count == $turns and (\$way == \"none\" or all(.coverage[]; . == 1)))" \
		>/dev/null || die "$label: not every span was recorded that way"
}

user_access=$(sysctl -n kernel.perf_user_access)
trap 'sysctl -qw kernel.perf_user_access="$user_access"' EXIT
sysctl -qw kernel.perf_user_access=1

row "The edge of a span, in $unit" "in the thread" "with recorder"
edges "read() of a perf group of four" bench-span perf

edges "pmupipe, nobody listening" bench-span
idle=$in_thread
recorded "pmupipe, time only" none --no-pmu
time_all=$in_all
recorded "pmupipe, four counters, direct" direct --no-pmu -e $four
four_all=$in_all
recorded "pmupipe, three counters, direct, sampler on" direct -C "$cpu" -e $three
three_all=$in_all
recorded "pmupipe, three counters, from perf events" perf --source perf --span-counters perf -e $three
recorded "pmupipe, four counters, module" module -C "$cpu" -e $four

targets
instructions_at_most "nobody listening" "$idle" 6
instructions_at_most "time only, with recorder" "$time_all" 110
instructions_at_most "four direct, with recorder" "$four_all" 330
instructions_at_most "three direct, sampler on, with recorder" "$three_all" 260
instructions_at_most "through the module, with recorder" "$in_all" 1350
conclude
