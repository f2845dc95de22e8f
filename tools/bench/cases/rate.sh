#!/bin/sh
# SPDX-License-Identifier: MIT
# 100 kHz for ten seconds on a busy CPU: what arrives, and the recorder's memory meanwhile.
# shellcheck source=tools/bench/lib.sh
. "$(dirname "$0")/../lib.sh"

bench-loop 1000000 . &
trap 'kill $load' EXIT
load=$!

perf record --no-buildid -C "$cpu" -e "{cpu-clock,$events}:S" -c 10000 -o capture -- \
	sleep 10 2>log || die "perf failed: $(cat log)"
perf report -i capture --stats >stats 2>log
rm capture
row "100 kHz for 10 s" samples lost missed
row "perf record" "$(awk '/ SAMPLE events/ { print $3; exit }' stats)" \
	"$(awk '/ LOST events/ { lost = $3 " times"; exit } END { print lost ? lost : 0 }' stats)" untold

pmupipe record -C "$cpu" -e $events -F 100000 --duration 10s -o capture 2>log &
recorder=$!
sleep 2
early=$(own_kib $recorder)
sleep 7
late=$(own_kib $recorder)
wait $recorder || die "$(cat log)"
pmupipe report capture --json | jq -r '.cpus[0] | "\(.samples) \(.lost) \(.missed)"' >figures
read -r samples lost missed_ticks <figures
row "pmupipe record" "$samples" "$lost" "$missed_ticks"
[ $((samples + lost + missed_ticks)) -ge 999000 ] || die "the capture is too short"

targets
at_most "lost samples" "$lost" 0
at_most "missed ticks, %" "$(calculate "100 * $missed_ticks / ($samples + $missed_ticks)")" 0.1
at_most "the recorder's memory without rings, MB" "$(calculate "$late * 1024 / 1e6")" 8
at_most "its growth from 2 s to 9 s, KiB" $((late - early)) 64
conclude
