#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# One CPU under --icount, whose PMU the kernel stops and reloads around idle.
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"

# QEMU returns without having lost any state, which the kernel takes for a rejection.
deep_sleeps() {
	cat /sys/devices/system/cpu/cpu0/cpuidle/state1/rejected
}

# record_naps OPTION...
record_naps() {
	before=$(deep_sleeps)
	expect 0 pmupipe record -e cycles,instructions:u -o a.pmu "$@" -- "$helpers/spans" known_naps
	[ "$(deep_sleeps)" -gt $((before + 50)) ] || fail "the CPU hardly slept deeply"
	has_span a.pmu known '(.totals["instructions:u"] / 1e8 - 1 | fabs) < 0.001'
}

samples_have_no_spike_and_lose_no_counts() {
	for period in 100us 1ms 1s; do
		record_naps --period $period
		reports a.pmu '(.target.totals["instructions:u"] / 1e8 - 1 | fabs) < 0.01 and
			.cpus[0].totals.cycles < 0.7 * .duration_ns'
		# No more than a cycle in a nanosecond, give or take the reading itself.
		pmupipe export a.pmu -f csv | awk -F, 'NR > 1 && $6 > $3 + 5000 { print }' >spikes
		lacks spikes .
	done
}

direct_reads_are_exact_too() {
	sysctl -qw kernel.perf_user_access=1
	record_naps --span-counters direct
}

run_cases samples_have_no_spike_and_lose_no_counts direct_reads_are_exact_too
