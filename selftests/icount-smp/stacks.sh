#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The walk of a stack is safe whatever the stack holds.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
# shellcheck source=selftests/lib/pace.sh
. "$helpers/pace.sh"

functions=$helpers/functions

any_garbage_may_be_in_a_stack() {
	expect 0 pmupipe record -g -e cycles -C 1 --period $((60 * slowness))us --buffer-size 8M -- \
		taskset -c 1 "$functions" garbage
	reports pmupipe.pmu '.truncated == false and all(.cpus[]; .lost == 0) and
		.functions[0].name == "garbage"'
	pmupipe dump | awk -F, '/stack=/ { depths[NF]++ } END { for (n in depths) print n }' >depths
	holds depths '^2$'
	holds depths '^3$'
	holds depths '^128$'
	lacks depths '^(129|1[3-9].|[2-9]..)$'
}

run_cases any_garbage_may_be_in_a_stack
