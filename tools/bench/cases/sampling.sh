#!/bin/sh
# SPDX-License-Identifier: MIT
# What a sample of four counters costs: how much longer the loop takes under a
# recorder, divided by the samples in its output that fall within the loop.
# shellcheck source=tools/bench/lib.sh
. "$(dirname "$0")/../lib.sh"

period_ns=100000 compress='' frames='' no_pc='' source=module
# Long enough to span many drains of a ring of the default size.
rounds=$(rounds_for 5)

# A tool is two functions. record_TOOL CMD... writes the file "capture" while CMD
# runs, and samples_TOOL prints how many samples are within the window, and in all.

# Reads a time in nanoseconds from each line.
count_in_window() {
	awk -v start="$start_ns" -v end="$end_ns" \
		'$1 >= start && $1 < end { inside++ } END { print inside + 0, NR }'
}

record_pmupipe() {
	pmupipe record ${compress:+-z} ${frames:+-g} ${no_pc:+--no-pc} -C "$cpu" -e "$events" \
		--source $source --span-counters none --period ${period_ns}ns -o capture -- "$@"
}

samples_pmupipe() {
	pmupipe export capture --format csv | sed '1d; s/,.*//' | count_in_window
}

# samples_before OFFSET
samples_before() {
	head -c "$1" capture | pmupipe export - --format csv 2>/dev/null | wc -l
}

# On the loop's clock. Build ids would only add work after the window.
record_perf_record() {
	perf record ${compress:+-z} ${frames:+-g} --no-buildid -k monotonic_raw -C "$cpu" \
		-e "{cpu-clock,$events}:S" -c $period_ns -o capture -- "$@"
}

# It prints a line for each member of the group.
samples_perf_record() {
	perf script -i capture --ns -G -F time | uniq | tr -d '.:' | count_in_window
}

record_perf_stat() {
	perf stat -C "$cpu" -A -I 1 -e "$events" -o capture -- "$@"
}

# Its times start at zero, but it flushes each sample: the sizes mark the window.
samples_perf_stat() {
	echo "$(head -c "$end_size" capture | tail -c +$((start_size + 1)) | grep -cw r11)" \
		"$(grep -cw r11 capture)"
}

# time_loop [RECORDER]
time_loop() {
	"$@" bench-loop "$rounds" capture "${frames:-0}" >window 2>log || die "$* failed: $(cat log)"
	read -r start_ns end_ns start_size end_size <window
}

# measure TOOL LABEL: sets cost and bytes, per sample.
measure() {
	rm capture
	time_loop "record_$1"
	"samples_$1" >counts
	read -r inside total <counts
	[ "$inside" -gt 0 ] || die "$2 took no samples during the loop"

	cost=$(calculate "($end_ns - $start_ns - $bare_ns) / $inside")
	bytes=$(calculate "$(wc -c <capture) / $total")
	written=$(calculate "100 * ($end_size - $start_size) / ($inside * $bytes)")
	# Counts without noise compress so well that the file's size is mostly not theirs.
	[ "$1$compress" != pmupipeyes ] || written=$(calculate \
		"100 * ($(samples_before "$end_size") - $(samples_before "$start_size")) / $inside")
	row "$2" "$(rounded "$cost" 0)" "$(rounded "$bytes" 1)" "$inside" "$(rounded "$written" 0)%"
	is "$written >= 90 && $written <= 110" ||
		die "$2 wrote $written% of the window's samples within it: the cost is wrong"
}

measure_empty_timer() {
	insmod "${BENCH_MODULES:-/lib/modules}/empty_timer.ko" period_ns=$period_ns
	trap 'rmmod empty_timer' EXIT
	time_loop
	inside=$(((end_ns - start_ns) / period_ns))
	# On hardware, firmware or a hypervisor takes a tick now and then.
	least=$inside
	[ "$unit" = instructions ] || least=$((inside * 99 / 100))
	[ "$(cat /sys/module/empty_timer/parameters/ticks)" -ge $least ] ||
		die "the empty timer missed too many ticks: use a quieter CPU"
	rmmod empty_timer
	trap - EXIT
	empty_cost=$(calculate "($end_ns - $start_ns - $bare_ns) / $inside")
	row "an empty timer, 100 us" "$(rounded "$empty_cost" 0)" '' $inside ''
}

: >capture
time_loop
bare_ns=$((end_ns - start_ns))

row "A sample of four counters" "$unit" bytes samples written
measure perf_stat "perf stat -I 1"
measure perf_record "perf record, timer-led group, 100 us"
perf_cost=$cost
measure_empty_timer
measure pmupipe "pmupipe record, 100 us"
four_cost=$cost four_bytes=$bytes
source=perf
measure pmupipe "pmupipe record --source perf"
second_cost=$cost source=module
frames=16
measure perf_record "perf record -g, 16 frames"
perf_stack_cost=$cost
measure pmupipe "pmupipe record -g, 16 frames"
stack_cost=$cost stack_bytes=$bytes
frames='' no_pc=yes
measure pmupipe "pmupipe record --no-pc"
no_pc_cost=$cost no_pc_bytes=$bytes
no_pc=
compress=yes
measure perf_record "perf record -z"
perf_compressed_cost=$cost
measure pmupipe "pmupipe record -z"
compressed_cost=$cost
compress='' events=r11
measure pmupipe "the same with one counter"

targets
at_most "pmupipe's cost / perf record's" "$(calculate "$four_cost / $perf_cost")" 0.45
at_most "the same with --source perf" "$(calculate "$second_cost / $perf_cost")" 1
at_most "the same with -z for both" "$(calculate "$compressed_cost / $perf_compressed_cost")" 0.50
at_most "the same with -g for both" "$(calculate "$stack_cost / $perf_stack_cost")" 0.45
at_most "bytes per sample with 16 frames" "$stack_bytes" 100
instructions_at_most "the program counter" "$(calculate "$four_cost - $no_pc_cost")" 40
# The fraction is that of the functions' names, which a capture has once.
at_most "its whole bytes" "$(calculate "int($four_bytes - $no_pc_bytes)")" 8
at_most "cost with --no-pc / an empty timer's" "$(calculate "$no_pc_cost / $empty_cost")" 1.17
instructions_at_most "each further counter" "$(calculate "($four_cost - $cost) / 3")" 40
at_most "bytes per sample with --no-pc" "$no_pc_bytes" 44
conclude
