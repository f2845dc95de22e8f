#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# A large capture is decoded on a second thread, which must change nothing in a report.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

# same_on_one_cpu CAPTURE OPTION...
same_on_one_cpu() {
	taskset 1 pmupipe report "$@" >one 2>&1 || echo $? >>one
	pmupipe report "$@" >all 2>&1 || echo $? >>all
	cmp one all || fail "report $* depends on the number of CPUs"
}

stacks_states_and_faults_are_the_same() {
	expect 0 pmupipe record -g -o a.pmu -- sh -c 'ls -R /usr | sort | md5sum'
	# Only a file of some megabytes gets the second thread.
	truncate -s 5M a.pmu
	reports a.pmu '.functions != [] and .threads != []'
	same_on_one_cpu a.pmu --json
	same_on_one_cpu a.pmu --folded
}

many_batches_are_the_same() {
	"$helpers/long_capture" 4 40000 40 0 >a.pmu
	reports a.pmu '[.cpus[].samples] | add == 160000'
	same_on_one_cpu a.pmu --json
	truncate -s 4500K a.pmu
	reports a.pmu .truncated
	same_on_one_cpu a.pmu --json
}

run_cases stacks_states_and_faults_are_the_same many_batches_are_the_same
