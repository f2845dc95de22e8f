#!/bin/sh
# SPDX-License-Identifier: MIT
# Whether plain writes, the default, are still the cheaper way to each kind of output.
# shellcheck source=tools/bench/lib.sh
. "$(dirname "$0")/../lib.sh"

worst=0
row "Writing a KiB, in $unit" "write()" io_uring
for kind in file pipe socket; do
	for kib in 16 512; do
		bench-drain $kind $((kib * 1024)) >figures
		read -r plain uring <figures
		row "to a $kind, $kib KiB at a time" "$plain" "$uring"
		worst=$(calculate "$plain / $uring > $worst ? $plain / $uring : $worst")
	done
done

targets
at_most "write() / io_uring, at worst" "$worst" 1.02
conclude
