#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

top=$(readlink -f "$helpers/../..")

# Reads the report's bars as a person would, a letter for each slice of time:
# u for user space, k for the kernel, . for neither, and ? for a mixture.
read_bars() {
	awk 'function bar(text) { return gsub(/#/, "", text) }
	$1 == "from" { user = index($0, "instructions:u"); kernel = index($0, "instructions:k"); next }
	user && !NF { exit }
	user {
		u = bar(substr($0, user, kernel - user)); k = bar(substr($0, kernel))
		printf "%s", (u + k == 0 ? "." : u > 4 * k ? "u" : k > 4 * u ? "k" : "?")
	}
	END { print "" }'
}

demo_shows_three_phases_and_counts_per_layer() {
	expect 0 make -sC "$top" demo
	cat out
	read_bars <out >phases
	holds phases '^.?u{3,}.?\.{3,}.?k{3,}.?$'
	holds out '^  conv +~1.00 +~[0-9.]+M '
}

run_cases demo_shows_three_phases_and_counts_per_layer
