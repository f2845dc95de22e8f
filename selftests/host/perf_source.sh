#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# A first run on this machine, whatever its PMU.
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"

needs_perf() {
	pmupipe stat --source perf -e cs -- true >out 2>err || {
		holds err 'perf events are forbidden'
		skip "$(cat err)"
	}
}

the_time_of_xz_is_in_its_library() {
	needs_perf
	head -c 1000000 "$(command -v pmupipe)" >file
	expect 0 pmupipe record --source perf -- xz file
	reports pmupipe.pmu '.source == "perf" and .threads[0].minor_faults > 100 and
		(.functions | map(select(.object | test("/liblzma")).samples) | add) >
		(.functions | map(select(.object != "[kernel]").samples) | add) / 2'
}

spans_keep_their_time() {
	needs_perf
	expect 0 pmupipe record --source perf -o a.pmu -- "$helpers/spans" nested
	has_span a.pmu inner '.count == 30 and .time_ns > 0'
}

run_cases the_time_of_xz_is_in_its_library spans_keep_their_time
