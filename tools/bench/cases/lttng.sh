#!/bin/sh
# SPDX-License-Identifier: MIT
# What an LTTng tracepoint costs in place of the edge of a span. It installs LTTng in the guest.
# shellcheck source=tools/bench/lib.sh
. "$(dirname "$0")/../lib.sh"

peers=$(dirname "$0")/../peers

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

row "LTTng-UST, in $unit" "in the thread" "with recorder"
edges "a tracepoint, off" "$peers/lttng"
lttng_edges "a tracepoint"
lttng_edges "a tracepoint with four counters" r11 r08 r23 r24
kill "$(cat /var/run/lttng/lttng-sessiond.pid)"
