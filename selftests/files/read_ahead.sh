#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# A large capture is read by two threads, which must change nothing in a report.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
# shellcheck source=selftests/lib/one_cpu.sh
. "$helpers/one_cpu.sh"

many_batches_are_the_same() {
	"$helpers/long_capture" 4 40000 40 0 >a.pmu
	reports a.pmu '[.cpus[].samples] | add == 160000'
	same_on_one_cpu a.pmu --json
	truncate -s 4500K a.pmu
	reports a.pmu .truncated
	same_on_one_cpu a.pmu --json
}

# Either thread may be the one that loads such a chunk.
damaged_chunks_are_left_out_alike() {
	"$helpers/long_capture" 4 40000 40 0 >a.pmu
	for kib in $(seq 1000 500 5000); do
		printf damage | dd of=a.pmu bs=1K seek="$kib" conv=notrunc 2>/dev/null
	done
	reports a.pmu '.truncated and ([.cpus[].samples] | add | 0 < . and . < 160000)'
	same_on_one_cpu a.pmu --json
}

run_cases many_batches_are_the_same damaged_chunks_are_left_out_alike
