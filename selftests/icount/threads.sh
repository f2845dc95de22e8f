#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The counts of threads, against loops of known length.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
# shellcheck source=selftests/lib/pace.sh
. "$helpers/pace.sh"
# shellcheck source=selftests/lib/threads.sh
. "$helpers/threads.sh"

# spun N: a jq filter, true if the job of that length has it within 0.1%.
spun() {
	echo "($(thread "spin=$1").totals[\"instructions:u\"] / $1 - 1 | fabs) < 0.001"
}

competing_threads_each_get_their_own() {
	pmupipe record -e cycles,instructions:u -- "$helpers/crew" spin=100000000 spin=200000000 >out
	reports pmupipe.pmu "$(spun 100000000) and $(spun 200000000) and ($adds_up) and
		$(thread spin=100000000).switches > 10 and .unattributed.time_ns == 0"
}

# The ring fills while the recorder is stopped. The last job runs once it has caught up.
lost_switches_are_unattributed_and_nobodys_gain() {
	pmupipe record -e cycles,instructions:u --buffer-size 8K -- sh -c "kill -STOP \$PPID
		$helpers/crew nap=$((smallest_ring / 64)); $helpers/crew spin=200000000 spin=300000000
		kill -CONT \$PPID; sleep 1
		$helpers/crew spin=100000000" >out
	reports pmupipe.pmu "($adds_up) and .lost_switches > 0 and $(spun 100000000) and
		.unattributed.totals[\"instructions:u\"] > 4e8 and
		.idle.totals[\"instructions:u\"] == 0 and
		all(.threads[] | select(.comm != \"spin=100000000\");
			.totals[\"instructions:u\"] < 5e7)"
	expect 0 pmupipe report --all
	holds out '^\(unattributed\) '
	holds out 'switches were lost.*raise --buffer-size'
}

counts_past_32_bits_reach_a_switch() {
	pmupipe record -e cycles,r11 --period 10s -- sleep 25
	reports pmupipe.pmu "($adds_up) and .idle.totals.cycles > 24.9e9 and
		.idle.totals.r11 > 24.9e9 and .target.totals.cycles < 1e8"
	expect 0 pmupipe dump
	holds out ' switch .* cycles=([5-9][0-9]{9}) '
}

stat_counts_the_command_and_its_children_alone() {
	"$helpers/spin" 1000000000000 &
	expect 0 pmupipe stat -e cycles:u,instructions:u -- \
		sh -c "$helpers/spin 400000000; $helpers/spin 600000000; :"
	kill $!
	holds out '^instructions:u +1,000,[0-9]{3},[0-9]{3}$'
	holds out '^IPC +1\.00$'
}

stat_gives_the_spread() {
	echo 0 >length
	expect 0 pmupipe stat -r 3 -e instructions:u -- sh -c \
		"read n <length; echo \$((n + 100000000)) | tee length | xargs $helpers/spin"
	holds out '^instructions:u +20[0-3],[0-9,]{7} +49\.[0-9]+% +10[0-3],[0-9,]{7} +30[0-3],'
}

stat_admits_lost_switches() {
	expect 0 pmupipe stat --buffer-size 8K -- sh -c \
		"kill -STOP \$PPID; $helpers/crew nap=1000; kill -CONT \$PPID"
	holds out 'switches were lost, so the totals may lack [0-9.]+ ms: raise --buffer-size'
}

run_cases competing_threads_each_get_their_own lost_switches_are_unattributed_and_nobodys_gain \
	counts_past_32_bits_reach_a_switch stat_counts_the_command_and_its_children_alone \
	stat_gives_the_spread stat_admits_lost_switches
