#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The manual's recipe for "what stalls for 200 us every 16 ms", on planted stalls.
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"
# shellcheck source=selftests/lib/pace.sh
. "$helpers/pace.sh"

# follow_recipe WAY: leaves the report in out, on one line.
follow_recipe() {
	expect 0 pmupipe record --period $((50 * slowness))us -- "$helpers/stalling" "$1" $slowness
	pmupipe report --all >text
	tr -s '\n ' ' ' <text >out
	sed -n '/^Stall/,/^Next/s/^/# /p' text >&3
}

# The kernel's own threads may preempt at any time, but keep no beat.
# The debug kernel really stalls threads too, but more briefly or not regularly.
planted='(.period_ns or (.ran.comm // "" | test("^(rcu_|ksoftirqd|kworker)") | not))'
[ $slowness = 1 ] || planted=".period_ns and .length_ns > 1e5 * $slowness"

# finds CAUSE FILTER: that stall and no other.
finds() {
	reports pmupipe.pmu "[.findings[] | select(.kind == \"stall\" and $planted)] | length == 1 and
		(.[0] | .cause == \"$1\" and .thread.comm == \"stalling\" and
		.count >= 28 and .count <= 31 + $slowness and
		(.period_ns / 16e6 / $slowness - 1 | fabs) < 0.01 and
		(.length_ns / 2e5 / $slowness - 1 | fabs) < 0.2 and $2)"
}

a_rival_thread_is_named() {
	follow_recipe rival
	finds preempted '.ran.comm == "rival"'
	holds out 'stalling [0-9]+ stalled for [0-9.]+ us every [0-9.]+ ms.* preempted, and rival'
}

a_lock_wait_is_told_from_a_rival() {
	follow_recipe lock
	finds lock true
	holds out 'stalled for [0-9.]+ us every .* waited for a lock'
}

masked_interrupts_show_in_late_ticks() {
	insmod /lib/modules/irq_masker.ko
	trap 'rmmod irq_masker' EXIT
	follow_recipe masked
	finds late_tick true
	holds out 'stalled for [0-9.]+ us every .* interrupts were masked'
}

jitter_and_sleeps_are_no_stalls() {
	follow_recipe none
	reports pmupipe.pmu "all(.findings[] | select($planted); .kind == \"quality\") and
		.spans[0].count > 1000"
}

# Work that is left over from the boot would be a true finding.
sleep 20
exec 3>&1
run_cases a_rival_thread_is_named a_lock_wait_is_told_from_a_rival \
	masked_interrupts_show_in_late_ticks jitter_and_sleeps_are_no_stalls
