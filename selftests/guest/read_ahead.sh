#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# A large capture is decoded on a second thread, which must change nothing in a report.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
# shellcheck source=selftests/lib/one_cpu.sh
. "$helpers/one_cpu.sh"

stacks_states_and_faults_are_the_same() {
	expect 0 pmupipe record -g -o a.pmu -- sh -c 'ls -R /usr | sort | md5sum'
	# Only a file of some megabytes gets the second thread.
	truncate -s 5M a.pmu
	reports a.pmu '.functions != [] and .threads != []'
	same_on_one_cpu a.pmu --json
	same_on_one_cpu a.pmu --folded
}

run_cases stacks_states_and_faults_are_the_same
