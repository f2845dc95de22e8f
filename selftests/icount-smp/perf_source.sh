#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# A program that moves among the CPUs, on both sources. The emulator counts for each
# CPU the instructions of all that run, so no length is known here.
# shellcheck source=selftests/lib/clients.sh
# shellcheck disable=SC2016 # jq's variables, and those of inner shells
. "$(dirname "$0")/../lib/clients.sh"
# shellcheck source=selftests/lib/without_module.sh
. "$helpers/without_module.sh"

user='"instructions:u"'

a_program_that_moves_keeps_its_counts() {
	step="$helpers/spin 10000000"
	for source in module perf; do
		expect 0 pmupipe record --source $source -e instructions:u,cpu-migrations -- sh -c \
			'for cpu in 1 2 3 0; do taskset -cp $cpu $$; $0; done' "$step"
		reports pmupipe.pmu ".target.migrations >= 3 and .target.totals[\"cpu-migrations\"] == .target.migrations and
			(.cpus | length == 4 and all(.totals[\"instructions:u\"] >= 1e7))"
	done
}

threads_that_share_cpus_get_their_own() {
	for source in module perf; do
		expect 0 pmupipe stat --source $source --per-thread -j -e instructions:u -- sh -c \
			'for n in 1 2 3 4 5 6; do $0 ${n}0000000 & done; wait' "$helpers/spin"
		# Before Linux 6.2, a virtual CPU that pauses can seem to have waited for a counter.
		printed "$(within "[.threads[].raw_totals[$user]] | add" ".raw_totals[$user]" 0.001) and
			([.threads[] | select(.comm == \"spin\")] | length == 6 and
				all(.estimated == (\"$source\" == \"perf\")))"
	done
}

each_cpu_has_its_line() {
	for source in module perf; do
		expect 0 pmupipe stat --source $source -C 1,3 -A -x, -e instructions:u -- \
			taskset -c 3 "$helpers/spin" 10000000
		[ "$(cut -d, -f1 out | xargs)" = 'CPU1 CPU3' ] || fail "$(cat out)"
		holds out '^CPU3,[0-9]{8},,instructions:u,'
	done
}

run_cases a_program_that_moves_keeps_its_counts threads_that_share_cpus_get_their_own \
	each_cpu_has_its_line
