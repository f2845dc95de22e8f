# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# For tests of the flight recorder, after check.sh.

nr_captures() {
	find . -name '*Z.pmu' | wc -l
}

# has_captures N
has_captures() {
	[ "$(nr_captures)" -eq "$1" ]
}

# The case has made one capture, which becomes the file "only".
take_only_capture() {
	has_captures 1 || fail "$(nr_captures) captures: $(cat err 2>/dev/null)"
	mv ./*Z.pmu only
}
