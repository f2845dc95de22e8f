#!/bin/sh
# SPDX-License-Identifier: MIT
# A flight recorder's memory over ten million samples and a thousand triggers.
# shellcheck source=tools/bench/lib.sh
. "$(dirname "$0")/../lib.sh"

bench-loop 1000000 . &
load=$!
pmupipe record -e $events --period 10us --flight 10ms --after 0 --min-interval 0 2>log &
recorder=$!
trap 'kill $load' EXIT
sleep 1

row "A flight recorder at 10 us" triggers "own, KiB" "kernel, KiB"
for triggers in $(seq 1000); do
	sleep 0.1
	rm -f ./*Z.pmu
	kill -USR1 $recorder
	# It remembers the mappings of a process for up to 25 s after its exit.
	[ "$triggers" -eq 300 ] || [ "$triggers" -eq 1000 ] || continue
	sleep 0.1
	early=${own-}
	own=$(own_kib $recorder)
	row "after $(seconds_of $recorder) s" "$triggers" "$own" \
		"$(awk '/^(SUnreclaim|VmallocUsed)/ { sum += $2 } END { print sum }' /proc/meminfo)"
done
seconds=$(seconds_of $recorder)
last=$(pmupipe report ./*Z.pmu --json | jq '.cpus[0] | .samples / .time_ns * 1e9')
kill $recorder
wait $recorder
grep -q ' 1,000 captures' log || die "not each trigger made a capture: $(tail -n 1 log)"
is "$seconds * $last >= 1e7" || die "only $last samples a second for $seconds s"

targets
at_most "growth of its memory, KiB" $((own - early)) 64
conclude
