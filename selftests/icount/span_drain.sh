#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The recorder keeps up with a thread that does nothing but spans, if it runs when it wakes.
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"

a_pause_does_not_cost_the_next_burst() {
	# The fair scheduler can keep a woken recorder waiting for longer than the ring lasts.
	expect 0 "$helpers/at_priority" 1 pmupipe record --no-pmu -o a.pmu -- \
		"$helpers/at_priority" 0 "$helpers/spans" bursts
	has_span a.pmu step '.count == 1700000'
}

run_cases a_pause_does_not_cost_the_next_burst
