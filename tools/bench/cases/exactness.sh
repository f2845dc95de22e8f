#!/bin/sh
# SPDX-License-Identifier: MIT
# Whether threads and spans that share a CPU each get their own instructions.
# shellcheck source=tools/bench/lib.sh
. "$(dirname "$0")/../lib.sh"

programs=/usr/local/selftests/lib
four=cycles,instructions:u,r23,r24

# error_of NAME INSTRUCTIONS: in percent.
error_of() {
	pmupipe report capture --json | jq -e --arg name "$1" --argjson truth "$2" \
		'.threads[] | select(.comm == $name) | .totals["instructions:u"] / $truth - 1 |
		100 * fabs'
}

# worst_error SCENARIO OPTION...: in percent, of any run of the span "known".
worst_error() {
	scenario=$1
	shift
	rm -f capture
	pmupipe record -e $four -o capture "$@" -- "$programs/spans" "$scenario" 2>log ||
		die "$scenario failed: $(cat log)"
	if [ "$scenario" = known_pool ]; then
		pmupipe report --json capture | jq '.spans[] | select(.name == "known") |
			.totals["instructions:u"] / 1e8 - 1 | fabs * 100'
	else
		pmupipe export capture -f csv --table spans | grep ,known, | cut -d, -f10 |
			jq -Rn '[inputs | tonumber / 1e6 - 1 | fabs * 100] | max'
	fi
}

sysctl -qw kernel.perf_user_access=1
row "Error in instructions:u, %" measured "at most" ''
pmupipe record -e $four -o capture -- bench-rivals 100000000 200000000 2>log || die "$(cat log)"
shorter=$(error_of rival0 100000000)
longer=$(error_of rival1 200000000)
at_most "a thread of 100 million with a rival" "$shorter" 0.1
at_most "its rival, of 200 million" "$longer" 0.1

"$programs/spin" 1000000000000 &
direct=$(worst_error known --no-pmu)
module=$(worst_error known)
kill $!
at_most "1M span with a rival, direct" "$direct" 0.1
at_most "1M span with a rival, module" "$module" 0.1
direct=$(worst_error known_pool --no-pmu)
module=$(worst_error known_pool)
at_most "four adopting workers, direct" "$direct" 0.1
at_most "four adopting workers, module" "$module" 0.1
conclude
