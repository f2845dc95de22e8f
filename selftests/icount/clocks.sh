#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The clocks of the module and of spans go by the counter, and stay within 1 us of the raw clock.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

# begin SECONDS PPM [PARAMETER]
begin() {
	insmod /lib/modules/clock_sandwich.ko "ppm=$2" ${3:+"$3"}
	trap 'rmmod clock_sandwich' EXIT
	"$helpers/clock_sandwich" "$1" "$2" >spans &
}

# conclude LEAST: of the readings that must have come from the counter.
conclude() {
	wait $!
	(cd /sys/module/clock_sandwich/parameters && cat worst_ns nr_fast nr_backward) | xargs >module
	for clock in module spans; do
		read -r worst_ns nr_fast nr_backward <$clock
		echo "$clock: off by at most $worst_ns ns, $nr_fast readings from the counter"
		[ "$worst_ns" -lt 1000 ] || fail "$clock: off by $worst_ns ns"
		[ "$nr_backward" -eq 0 ] || fail "$clock: went backward $nr_backward times"
		[ "$nr_fast" -ge "$1" ] || fail "$clock: only $nr_fast readings from the counter"
	done
}

times_hold_for_an_hour() {
	begin 3600 0
	conclude 10000
}

times_hold_if_the_counter_is_faster_than_it_says() {
	begin 60 2000
	conclude 0
}

times_hold_if_it_is_slower() {
	begin 60 -2000
	conclude 0
}

times_hold_if_it_leaps() {
	begin 60 0 leaps=1
	conclude 100
}

times_hold_across_a_suspend() {
	[ -e /sys/class/rtc/rtc0/wakealarm ] || skip "this kernel has no alarm to wake it"
	grep -qs freeze /sys/power/state || skip "this kernel cannot suspend"
	begin 60 0
	# Within the first burst.
	usleep 5000
	echo +2 >/sys/class/rtc/rtc0/wakealarm
	echo freeze >/sys/power/state
	conclude 100
}

run_cases times_hold_for_an_hour times_hold_if_the_counter_is_faster_than_it_says \
	times_hold_if_it_is_slower times_hold_if_it_leaps times_hold_across_a_suspend
