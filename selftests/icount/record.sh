#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The command's numbers, against loops of known length.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
# shellcheck source=selftests/lib/pace.sh
. "$helpers/pace.sh"

period=$((100 * slowness))us length=$((500000000 * slowness))

# within_a_thousandth KEY TRUTH: a jq filter.
within_a_thousandth() {
	echo "(.cpus[0].totals[\"$1\"] / $2 - 1 | fabs) < 0.001"
}

# Each multiple of the period between the start and the stop is due, and so is a last sample.
# shellcheck disable=SC2016 # jq's variable
ticks_add_up='.period_ns as $period | .cpus[0] |
	(.samples + .lost + .missed - 1 - .time_ns / $period | fabs) < 1'

a_known_loop_is_counted_and_no_tick_is_missed() {
	pmupipe record --no-pc -e cycles,instructions:u,r23,r24 --period $period -- \
		"$helpers/spin" $length
	reports pmupipe.pmu "$(within_a_thousandth instructions:u $length)"
	reports pmupipe.pmu "$ticks_add_up and .samples > 5000 and .lost == 0 and .missed == 0"
}

a_stopped_reader_loses_samples_but_no_counts() {
	expect 0 pmupipe record -e cycles,instructions:u,r23,r24 --period $period --buffer-size 8K -- \
		"$helpers/spin" $length --stop-parent
	reports pmupipe.pmu "$(within_a_thousandth instructions:u $length)"
	reports pmupipe.pmu "$ticks_add_up and .samples < $smallest_ring / 40 + 300 and .missed == 0"
	holds err 'raise --buffer-size'
	tr -d , <err >summary
	holds summary "$(jq -r '.cpus[0] | ": \(.samples) samples \(.lost) lost 0 missed"' report.json)"
}

a_ring_larger_than_a_chunk_is_split_between_packets() {
	pmupipe record -e cycles,r23,r24 --period $((slowness > 1 ? 150 : 20))us --buffer-size 4M -- \
		"$helpers/spin" $((slowness > 1 ? 7500 : 1000))000000 --stop-parent
	reports pmupipe.pmu ".truncated == false and ($ticks_add_up and .samples > 50000 and .lost == 0)"
}

counts_past_32_bits_reach_every_output() {
	pmupipe record -e cycles --period 10s -- sleep 25
	reports pmupipe.pmu "$(within_a_thousandth cycles .duration_ns) and .duration_ns > 25e9"
	total=$(jq '.cpus[0].totals.cycles' report.json)
	pmupipe export --format csv | awk -F, 'NR > 1 { print $(NF - 2) }' |
		jq -se "add == $total and max > 9e9"
	pmupipe export --format pipe | "$helpers/list_packets" | sed -n 's/^capture.*=//p' |
		jq -se "add == $total"
}

a_compressed_capture_is_as_good_and_smaller() {
	for option in '' -z; do
		expect 0 pmupipe record $option -o "a$option" -e cycles,instructions:u,r23,r24 \
			--period $period --buffer-size 64K -- "$helpers/spin" $length
		reports "a$option" "(.target.totals[\"instructions:u\"] / $length - 1 | fabs) < 0.001 and
			.truncated == false and ($ticks_add_up and .samples > 5000 and .lost == 0)"
	done
	[ $((3 * $(wc -c <a-z))) -lt "$(wc -c <a)" ] || fail "$(wc -c a a-z)"
	samples=$(jq '.cpus[0].samples' report.json)
	[ "$(pmupipe export - -f csv <a-z | wc -l)" -eq $((samples + 1)) ] || fail "not $samples rows"
	[ "$(pmupipe dump a-z | grep -c ' sample ')" -eq "$samples" ] || fail "not $samples samples"
	head -c $(($(wc -c <a-z) * 3 / 4)) a-z >short
	reports short ".truncated and (.cpus[0].samples | . > $samples / 4 and . < $samples)"
}

the_example_prints_live_ipc() {
	"$helpers/spin" 100000000000 &
	expect 0 example-ipc 1
	kill $!
	[ "$(grep -c '^cpu 0: IPC 1.00$' out)" -ge 2 ] || fail "$(cat out)"
}

run_cases a_known_loop_is_counted_and_no_tick_is_missed \
	a_stopped_reader_loses_samples_but_no_counts counts_past_32_bits_reach_every_output \
	a_ring_larger_than_a_chunk_is_split_between_packets \
	a_compressed_capture_is_as_good_and_smaller the_example_prints_live_ipc
