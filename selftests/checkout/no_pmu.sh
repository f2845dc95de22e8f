#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A machine whose kernel has found no PMU.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

the_causes_are_named_and_clients_are_still_recorded() {
	cat >job <<-'END'
		pmupipe record --source module -- true 2>refusal && exit 1
		pmupipe record -e cycles -- true 2>named && exit 1
		pmupipe doctor >findings || exit 1
		pmupipe record -o b.pmu -- /usr/local/selftests/lib/functions three 10000000 2>word &&
			pmupipe report --all b.pmu >by_clock || exit 1
		pmupipe record --no-pmu --io-uring -o a.pmu -- /usr/local/selftests/lib/spans nested &&
			pmupipe report --all a.pmu >report
	END
	expect 0 "$helpers/../../tools/vm/run" --board no-pmu --icount --share . -- sh job
	holds refusal 'no core PMU.*virtual PMU.*device tree.*--no-pmu'
	holds findings '^ok +module +loaded'
	holds named "'cycles' cannot be counted, since this machine has no PMU"
	holds word 'no PMU, so cycles and instructions are left out'
	holds by_clock '^heavy +functions '
	holds findings '^note +PMU +the kernel found no core PMU'
	holds report '^  inner +30 '
	# It was written to 9p, where a write completes after io_uring has returned.
	lacks report Warning
}

run_cases the_causes_are_named_and_clients_are_still_recorded
