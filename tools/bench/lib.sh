# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# For the cases: arithmetic, rows of figures, and targets.
set -eu

missed=0
# An emulated instruction takes one nanosecond, so only the name of the unit differs.
unit=${BENCH_UNIT:-instructions}
# shellcheck disable=SC2034 # for the cases
cpu=${BENCH_CPU:-0} events=r11,r08,r23,r24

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
	printf '%16s' "$@"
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

instructions_at_most() {
	[ "$unit" != instructions ] || at_most "$@"
}

targets() {
	echo
	row Target measured "at most" ''
}

# rounds_for SECONDS: of bench-loop, at this CPU's speed.
rounds_for() {
	bench-loop 1 . | awk -v seconds="$1" '{ printf "%.0f\n", seconds * 1e9 / ($2 - $1) }'
}

# edges LABEL CMD...: runs a program that uses edges.h, and sets in_thread, in_all and turns.
edges() {
	label=$1
	shift
	"$@" >figures 2>log || die "$* failed: $(cat log)"
	# shellcheck disable=SC2034 # for the cases
	read -r in_thread in_all turns <figures
	row "$label" "$(rounded "$in_thread" 1)" "$(rounded "$in_all" 1)"
}

# The last command of a case.
conclude() {
	[ "$missed" -eq 0 ]
}

# own_kib PID: resident, but for its mappings of the rings.
own_kib() {
	awk '/^[0-9a-f]+-/ { is_ring = $6 ~ /^\/dev\/pmupipe$|perf_event/ }
		/^Rss:/ && !is_ring { sum += $2 }
		END { print sum }' "/proc/$1/smaps"
}

# seconds_of PID: since it began.
seconds_of() {
	awk 'NR == 1 { now = $1 } NR == 2 { printf "%d\n", now - $22 / 100 }' /proc/uptime "/proc/$1/stat"
}
