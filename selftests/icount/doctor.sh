#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The doctor, on a sound machine and on one with each fault in turn.
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"

# examine STATUS [PREFIX...]: leaves a line for each finding in the file "findings".
examine() {
	status=$1
	shift
	expect "$status" "$@" pmupipe doctor
	lacks out '.{81}'
	awk '/^ / { $1 = $1; printf " %s", $0; next } { printf "\n%s", $0 }' out >findings
}

a_sound_machine_has_no_finding() {
	sysctl -qw kernel.perf_user_access=1
	trap 'sysctl -qw kernel.perf_user_access=0' EXIT
	examine 0
	lacks findings '^(note|PROBLEM)'
	holds findings '^ok +counters +all 7 run'
	holds findings '^ok +known loop +100,000,000 instructions .* error of 0\.0'
	holds findings '^ok +sample +about [0-9.]+ us with 4 events'
	holds findings '^ok +io_uring +allowed'
}

another_recorder_holds_counters_and_the_socket() {
	start other pmupipe record -e cycles,r23,r24 -o a.pmu -- sh -c 'echo running; cat'
	says other running
	examine 0
	finish other
	holds findings '^note +counters +4 of 7 run: stop perf'
	holds findings "^note +socket +pmupipe \(pid $started\) holds"
	holds findings '^note +user reads .*perf_user_access=1'
}

no_free_counter_is_a_problem() {
	start other pmupipe record -e cycles,r101,r102,r103,r104,r105,r106 -o a.pmu -- \
		sh -c 'echo running; cat'
	says other running
	examine 1
	finish other
	holds findings '^PROBLEM +counters +0 of 7 run'
}

an_ordinary_user_is_told_how_to_get_in() {
	examine 1 "$helpers/as_nobody"
	holds findings '^ok +module'
	holds findings '^PROBLEM +permission .*group'
}

a_missing_module_is_named_and_so_is_signing() {
	rmmod pmupipe
	trap 'umount /sys/module || :; modprobe pmupipe' EXIT
	examine 0
	holds findings '^note +module .*modprobe pmupipe'
	holds findings '^ok +perf events +programs and whole CPUs'
	holds findings '^ok +signatures +not enforced'
	# The real setting cannot be turned off again.
	mount -t tmpfs tmpfs /sys/module
	mkdir -p /sys/module/module/parameters
	echo Y >/sys/module/module/parameters/sig_enforce
	examine 0
	holds findings '^note +signatures .*mokutil'
}

run_cases a_sound_machine_has_no_finding another_recorder_holds_counters_and_the_socket \
	no_free_counter_is_a_problem an_ordinary_user_is_told_how_to_get_in \
	a_missing_module_is_named_and_so_is_signing
