# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# For the cases: arithmetic, rows of figures, and targets.
set -eu

missed=0

die() {
	echo "bench: $*" >&2
	exit 1
}

# calculate EXPRESSION: in floating point.
calculate() {
	awk "BEGIN { printf \"%.6f\n\", ($1) }"
}

# is CONDITION
is() {
	awk "BEGIN { exit !($1) }"
}

# row LABEL CELL...
row() {
	printf '%-44s' "$1"
	shift
	printf '%14s' "$@"
	echo
}

# rounded VALUE DECIMALS
rounded() {
	printf "%.$2f" "$1"
}

# at_most LABEL VALUE LIMIT
at_most() {
	verdict=met
	is "$2 <= $3" || { verdict=MISSED && missed=1; }
	row "$1" "$(rounded "$2" 3)" "$3" "$verdict"
}

# The last command of a case.
conclude() {
	[ "$missed" -eq 0 ]
}
