#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The recorder keeps up with a thread on the same CPU that does nothing but spans.
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"

a_pause_does_not_cost_the_next_burst() {
	expect 0 pmupipe record --no-pmu -o a.pmu -- "$helpers/spans" bursts
	has_span a.pmu step '.count == 1700000'
}

# The fair scheduler makes the recorder wait so long only now and then. Priorities do it each time.
the_ring_outlasts_a_wait_of_a_tick() {
	expect 0 "$helpers/at_priority" 1 pmupipe record --no-pmu -o a.pmu -- \
		"$helpers/at_priority" 0 "$helpers/spans" greedy_bursts
	has_span a.pmu step '.count == 1572000'
}

run_cases a_pause_does_not_cost_the_next_burst the_ring_outlasts_a_wait_of_a_tick
