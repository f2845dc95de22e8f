#!/bin/sh
# SPDX-License-Identifier: MIT
# What the edge of a span costs, and how exact its counts are.
# shellcheck source=tools/bench/lib.sh
. "$(dirname "$0")/../lib.sh"

peers=$(dirname "$0")/../peers
programs=/usr/local/selftests/lib
three=cycles,instructions:u,r23
four=$three,r24

# edges LABEL CMD...: sets in_thread and in_all.
edges() {
	label=$1
	shift
	"$@" >figures 2>log || die "$* failed: $(cat log)"
	read -r in_thread in_all turns <figures
	row "$label" "$(rounded "$in_thread" 1)" "$(rounded "$in_all" 1)"
}

# recorded LABEL WAY OPTION...: a span that was dropped, or not counted, would be cheap.
recorded() {
	label=$1 way=$2
	shift 2
	rm -f capture
	edges "$label" pmupipe record -o capture "$@" -- bench-span
	pmupipe report --json capture | jq -e --arg way "$way" "(.span_counters[0].way // \"none\") ==
		\$way and (.spans[0] | .count == $turns and (\$way == \"none\" or all(.coverage[]; . == 1)))" \
		>/dev/null || die "$label: not every span was recorded that way"
}

# lttng_edges LABEL CODE...
lttng_edges() {
	label=$1
	shift
	{
		lttng create bench -o "$PWD/trace"
		lttng enable-channel -u --subbuf-size 1M --num-subbuf 4 spans
		lttng enable-event -u -c spans bench:edge
		for code; do
			lttng add-context -u -c spans -t "perf:thread:raw:$code:$code"
		done
		lttng start
	} >log 2>&1 || die "LTTng did not start: $(cat log)"
	edges "$label" "$peers/lttng"
	lttng destroy >log 2>&1
	[ "$(du -sk trace | cut -f1)" -gt $((2 * turns * 8 / 1024)) ] || die "LTTng lost events"
	rm -r trace
}

# worst_error SCENARIO OPTION...: in percent, of any run of the span "known".
worst_error() {
	scenario=$1
	shift
	rm -f capture
	pmupipe record -e $four -o capture "$@" -- "$programs/spans" "$scenario" 2>log ||
		die "$scenario failed: $(cat log)"
	if [ "$scenario" = known_pool ]; then
		pmupipe report --json capture | jq '.spans[] | select(.name == "known") |
			.totals["instructions:u"] / 1e8 - 1 | fabs * 100'
	else
		pmupipe export capture -f csv --table spans | grep ,known, | cut -d, -f10 |
			jq -Rn '[inputs | tonumber / 1e6 - 1 | fabs * 100] | max'
	fi
}

install_lttng() {
	mkdir -p /var/run /dev/shm
	export LTTNG_SESSION_CONFIG_XSD_PATH="$peers/root"
	for file in "$peers"/root/usr/bin/* "$peers"/root/usr/lib/*/*; do
		[ -e "${file#"$peers/root"}" ] || cp -a "$file" "${file#"$peers/root"}"
	done
}

sysctl -qw kernel.perf_user_access=1
install_lttng
lttng-sessiond --daemonize --no-kernel

row "The edge of a span, in instructions" "in the thread" "with recorder"
edges "LTTng-UST tracepoint, off" "$peers/lttng"
lttng_edges "LTTng-UST tracepoint"
lttng_edges "LTTng-UST tracepoint, four counters" r11 r08 r23 r24
kill "$(cat /var/run/lttng/lttng-sessiond.pid)"
edges "read() of a perf group of four" bench-span perf

edges "pmupipe, nobody listening" bench-span
idle=$in_thread
recorded "pmupipe, time only" none --no-pmu
time_thread=$in_thread time_all=$in_all
recorded "pmupipe, four counters, direct" direct --no-pmu -e $four
four_thread=$in_thread four_all=$in_all
recorded "pmupipe, three counters, direct, sampler on" direct -e $three
three_thread=$in_thread three_all=$in_all
recorded "pmupipe, four counters, module" module -e $four

echo
row Target measured "at most" ''
at_most "nobody listening" "$idle" 6
at_most "time only, in the thread" "$time_thread" 150
at_most "time only, with recorder" "$time_all" 550
at_most "four direct, in the thread" "$four_thread" 300
at_most "four direct, with recorder" "$four_all" 900
at_most "three direct, sampler on, in the thread" "$three_thread" 300
at_most "three direct, sampler on, with recorder" "$three_all" 900
at_most "through the module, with recorder" "$in_all" 1800

"$programs/spin" 1000000000000 &
direct=$(worst_error known --no-pmu)
module=$(worst_error known)
kill $!
at_most "% error, 1M span with a rival, direct" "$direct" 0.1
at_most "% error, 1M span with a rival, module" "$module" 0.1
direct=$(worst_error known_pool --no-pmu)
module=$(worst_error known_pool)
at_most "% error, four adopting workers, direct" "$direct" 0.1
at_most "% error, four adopting workers, module" "$module" 0.1
conclude
