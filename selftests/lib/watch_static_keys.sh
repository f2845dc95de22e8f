#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# watch_static_keys.sh CMD...: runs CMD, and then tests that it switched no static key. With CPUs
# that run at once, a switch goes wrong only now and then: see tools/vm/hold-static-keys.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/check.sh"

probes=/sys/kernel/tracing/kprobe_events instance=/sys/kernel/tracing/instances/static-keys

watch() {
	# shellcheck disable=SC2016 # the kernel expands it
	echo 'p:static_key jump_label_update key=$arg1:symbol' >$probes &&
		mkdir $instance &&
		echo 1 >$instance/events/kprobes/static_key/enable
}

no_static_key_was_switched() {
	[ -e $probes ] || skip 'this kernel has no kprobes'
	keys=$(sed -n 's/.* key=//p' $instance/trace | sort -u | xargs)
	[ -z "$keys" ] || fail "tools/vm/hold-static-keys must turn these on: $keys"
}

[ ! -e $probes ] || watch || exit
"$@"
command_status=$?
echo "# lib/${0##*/}"
run_cases no_static_key_was_switched && exit $command_status
