#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# -M and --spec choose the events. The emulator has no cache events, and its stalls read zero.
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"
# shellcheck source=selftests/lib/specs.sh
. "$helpers/specs.sh"

# The manual's recipe for "which layer is memory-bound".
each_layer_gets_metrics() {
	expect 0 pmupipe record -M ipc,topdown,cache --period 100us -- "$helpers/armnn_network" 3
	holds err "'l1d_cache_refill' is not counted"
	has_span pmupipe.pmu conv '.estimated and (.metrics | (.ipc - 1 | fabs) < 0.01 and
		.backend_stalled_cycles == 0 and has("l2_cache_mpki") and .l2_cache_mpki == null)'
	expect 0 pmupipe report --all --flat
	# Where the table wraps depends on the length of the threads' ids.
	sed -n 's/^layer conv//p' out | xargs >figures
	holds figures '^~1.00 ~0.00 ~0.00( n/a){4}$'
}

each_metrics_events_take_turns_together() {
	expect 0 "$helpers/hold_counters" now 1 0x23 5 pmupipe record -M ipc,topdown,ipc:u -- \
		"$helpers/spin" 200000000
	reports pmupipe.pmu '.target | .estimated and .totals["cycles#3"] > 1e8 and
		.coverage["cycles#3"] == .coverage.stall_backend and
		([.metrics[] | . * 100 | round] == [100, 0, 0, 100])'
	refused 1 'of which 2 fit' "$helpers/hold_counters" now 1 0x23 5 \
		pmupipe record --no-multiplex -M ipc,topdown -- true
}

a_metric_that_cannot_fit_is_left_out() {
	telemetry 0xd0c 4 1 '(OWN_STALL + INST_RETIRED) / CPU_CYCLES' >spec.json
	expect 0 "$helpers/hold_counters" now 1 0x23 5 pmupipe record --spec spec.json -M level_1 -- true
	holds err 'bound will not be available: .* its 3 events'
	reports pmupipe.pmu '.cpus[0].metrics | has("bound") and .bound == null and .free > 0'
}

a_capture_carries_the_formulas_of_its_spec() {
	telemetry 0xd0c 4 1 '(OWN_STALL + INST_RETIRED) * 50 / CPU_CYCLES' >spec.json
	event_list 0x41d0c 8 >events.json
	expect 0 pmupipe record --spec spec.json --spec events.json -e '{OWN_TICK}:k,own_tick:u' \
		-M topdown:u -- "$helpers/spans" known
	reports pmupipe.pmu '.target | .metrics["bound:u"] == 50 and .totals["own_stall:u"] == 0 and
		.totals["OWN_TICK:k"] > 0 and .totals["own_tick:u"] > 1e8'
	has_span pmupipe.pmu known '.metrics["bound:u"] | round == 50'
	refused 2 "unknown event 'own_tock'" pmupipe record --spec events.json -e own_tock -- true
}

stat_prints_metrics() {
	expect 0 pmupipe stat -M ipc,branch -- "$helpers/spin" 1000000
	holds out '^ipc +1.00$'
	holds out '^branch_mpki +n/a$'
}

run_cases each_layer_gets_metrics each_metrics_events_take_turns_together \
	a_metric_that_cannot_fit_is_left_out a_capture_carries_the_formulas_of_its_spec \
	stat_prints_metrics
