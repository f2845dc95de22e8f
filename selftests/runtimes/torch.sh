#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# record --operators on Debian's PyTorch.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

operators_are_those_of_its_profiler_with_their_workers() {
	expect 0 python3 "$helpers/torch_network.py"
	mv out alone
	expect 0 pmupipe record --operators -o a.pmu -- python3 "$helpers/torch_network.py"
	cmp alone out
	reports a.pmu "(.operators | map({ (.name): .count }) | add) == $(jq .runs out)"' and
		.operator_problems == [] and all(.operators[]; .estimated == false) and
		(.operators[] | select(.name == "aten::addmm") | .values.flops.total) ==
			3 * 2 * 4 * 16 * 31 * 31 * 10 and
		(.operators[] | select(.name == "aten::max_pool2d_with_indices") | .imbalance) > 0 and
		(.spans[] | select(.name == "aten::max_pool2d_with_indices") | .adoptions) == 3' \
		--span step
	expect 0 pmupipe report a.pmu
	[ "$(wc -l <out)" -le 60 ] || fail "$(cat out)"
}

run_cases operators_are_those_of_its_profiler_with_their_workers
