#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

top=$(readlink -f "$helpers/../..")

# Reads the report's two plots as a person would, a letter for each column of time:
# u for user space, k for the kernel, . for neither, and ? for a mixture.
read_plots() {
	awk '$2 == "per" { event = $1 }
	/^CPU 0  / && !(event in plots) { plots[event] = substr($0, 9) }
	END {
		for (i = 1; i <= length(plots["instructions:u"]); i++) {
			u = substr(plots["instructions:u"], i, 1) ~ /[*#]/
			k = substr(plots["instructions:k"], i, 1) ~ /[*#]/
			printf "%s", (u && k ? "?" : u ? "u" : k ? "k" : ".")
		}
		print ""
	}'
}

demo_shows_functions_three_phases_and_counts_per_layer() {
	expect 0 make -sC "$top" demo
	cat out
	holds out '^sqlite3VdbeExec +[1-9][0-9][.][0-9]% '
	read_plots <out >phases
	holds phases '^.?u{20,}.?\.{20,}.?k{20,}.?$'
	holds out '^conv +[0-9.]+% .* ~1.00 +~[0-9.]+M'
}

run_cases demo_shows_functions_three_phases_and_counts_per_layer
