#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The recorder keeps up with a thread that does nothing but spans, on the same CPU.
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"

a_pause_does_not_cost_the_next_burst() {
	expect 0 pmupipe record --no-pmu -o a.pmu -- "$helpers/spans" bursts
	has_span a.pmu step '.count == 1700000'
}

run_cases a_pause_does_not_cost_the_next_burst
