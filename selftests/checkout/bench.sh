#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A benchmark's verdict follows its figures.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

# judge COMMANDS: runs them as a benchmark's case.
judge() {
	sh -c ". \"\$0\"; $1; conclude" "$helpers/../../tools/bench/lib.sh"
}

met_target_passes() {
	expect 0 judge 'at_most ratio 0.599 0.60; at_most size 9 44'
	holds out '^ratio +0.599 +0.60 +met$'
}

one_missed_target_fails() {
	expect 1 judge 'at_most ratio 0.601 0.60; at_most size 9 44'
	holds out '^ratio +0.601 +0.60 +MISSED$'
}

run_cases met_target_passes one_missed_target_fails
