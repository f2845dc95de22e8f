#!/bin/sh
# SPDX-License-Identifier: MIT
# 100 kHz for ten seconds on a busy CPU: what arrives, and the recorder's memory meanwhile.
# shellcheck source=tools/bench/lib.sh
. "$(dirname "$0")/../lib.sh"

# Without starting a program, whose addresses the recorder would sample and have to keep.
note_allocated_kib() {
	while read -r key allocated_kib _ && [ "$key" != RssAnon: ]; do :; done <"/proc/$1/status"
}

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
note_allocated_kib $recorder
early=$allocated_kib
sleep 7
note_allocated_kib $recorder
resident_kib=$(own_kib $recorder)
wait $recorder || die "$(cat log)"
pmupipe report capture --json | jq -r '.cpus[0] | "\(.samples) \(.lost) \(.missed)"' >figures
read -r samples lost missed_ticks <figures
row "pmupipe record" "$samples" "$lost" "$missed_ticks"
[ $((samples + lost + missed_ticks)) -ge 999000 ] || die "the capture is too short"

targets
at_most "lost samples" "$lost" 0
at_most "missed ticks, %" "$(calculate "100 * $missed_ticks / ($samples + $missed_ticks)")" 0.1
at_most "the recorder's memory without rings, MB" "$(calculate "$resident_kib * 1024 / 1e6")" 8
at_most "its growth from 2 s to 9 s, KiB" $((allocated_kib - early)) 64
conclude
