#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The counts of operators of known length, in either way, and the gate on them.
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"

# counted WAY CAPTURE ARGUMENT...
counted() {
	way=$1 capture=$2
	shift 2
	expect 0 pmupipe record -e instructions:u --span-counters "$way" -o "$capture" -- \
		"$helpers/own_runtime" "$@"
}

# each_takes OPERATOR INSTRUCTIONS TOLERANCE: a filter.
each_takes() {
	echo "(.operators[] | select(.name == \"$1\") |
		.totals[\"instructions:u\"] / .count - $2 | fabs) < $3"
}

a_chain_of_spans_counts_none_of_the_library() {
	for way in direct module; do
		counted $way a.pmu graph
		reports a.pmu "$(each_takes MATMUL 30000 50) and $(each_takes NORM 10000 50) and
			(.operators[0].values.flops.per_unit[\"instructions:u\"] - 0.5 | fabs) < 0.001" \
			--skip 1
	done
}

workers_add_their_work_and_not_their_waiting() {
	for way in direct module; do
		counted $way a.pmu team
		reports a.pmu "$(each_takes MATMUL 45000 200) and $(each_takes NORM 15000 200) and
			.barriers.totals[\"instructions:u\"] > 0"
	done
}

a_suspended_span_has_no_counts() {
	counted module a.pmu suspend
	has_span a.pmu first '.totals["instructions:u"] == null'
	has_span a.pmu second '(.totals["instructions:u"] - 10000 | fabs) < 50'
}

the_gate_works_by_operator() {
	counted module a.pmu graph
	counted direct b.pmu graph 1500
	expect 0 pmupipe diff a.pmu b.pmu --span NORM --fail-above instructions:u=1% --skip 1
	expect 3 pmupipe diff a.pmu b.pmu --span '[MN]*' --fail-above instructions:u=4% --skip 1
	holds out '^Worse +instructions:u \+(4\.9|5\.0).% in the operator MATMUL'
	expect 0 pmupipe diff a.pmu b.pmu --by node --json
	jq -e '[.spans[] | select(.kind == "operator") | .runs.b] == [5, 5, 5, 5]' out
}

sysctl -qw kernel.perf_user_access=1
run_cases a_chain_of_spans_counts_none_of_the_library workers_add_their_work_and_not_their_waiting \
	a_suspended_span_has_no_counts the_gate_works_by_operator
