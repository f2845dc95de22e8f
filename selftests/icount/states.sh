#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Where a thread's time went, by cgroup too, and why a slow run was slow.
# shellcheck source=selftests/lib/check.sh
# shellcheck disable=SC2016 # jq's variables
. "$(dirname "$0")/../lib/check.sh"
# shellcheck source=selftests/lib/pace.sh
. "$helpers/pace.sh"

functions=$helpers/functions cgroups=/sys/fs/cgroup

# Each filter is of the threads named "functions".
threads_have() {
	reports pmupipe.pmu "[.threads[] | select(.comm == \"functions\")] | length > 0 and
		all(.[]; (.states_ns | add) == .life_ns and .states_ns.running == .time_ns and ($1))"
}

new_cgroup() {
	[ -e $cgroups/cgroup.procs ] || mount -t cgroup2 none $cgroups
	mkdir -p "$cgroups/$1"
}

states_add_up_to_the_life_of_a_thread() {
	[ $slowness = 1 ] || skip "the debug kernel's own work would be a part of these figures"
	expect 0 pmupipe record -e cycles -- "$functions" states
	threads_have '(.states_ns | .sleeping >= 100e6 and .sleeping < 102e6 and .throttled == 0) and
		.minor_faults >= 1000 and .minor_faults < 1200 and .major_faults < 10'
	elapsed=$(pmupipe dump | sed -n 's/^note elapsed_ns=//p')
	threads_have "(.life_ns - $elapsed | fabs) < 3e6"
	reports pmupipe.pmu '.threads[0].life_ns == 40e6' --time 80ms,120ms
}

# One at the lowest priority is woken every 10 ms, and must then wait for its turn.
a_wait_after_a_wake_up_is_not_sleep() {
	[ -e /proc/self/schedstat ] || skip 'this kernel does not count the waits on run queues'
	"$helpers/spin" 100000000000 &
	expect 0 pmupipe record -e cycles -- "$functions" states 19
	kill $!
	threads_have '.states_ns | .sleeping >= 100e6 and .sleeping < 102e6 and .runnable > 50e6'
}

a_quota_is_not_preemption() {
	new_cgroup held
	echo +cpu >$cgroups/cgroup.subtree_control 2>/dev/null || skip 'this kernel has no CPU quotas'
	echo '10000 50000' >$cgroups/held/cpu.max
	expect 0 pmupipe record -e cycles -- sh -c "echo \$\$ >$cgroups/held/cgroup.procs
		$functions three 5000000 & $functions three 5000000; wait"
	kernels_ns=$(awk '/^throttled_usec/ { print $2 * 1000 }' $cgroups/held/cpu.stat)
	rmdir $cgroups/held
	echo -cpu >$cgroups/cgroup.subtree_control
	threads_have '.cgroup == "/held" and .states_ns.throttled > 0.7 * .life_ns'
	reports pmupipe.pmu "([.threads[].states_ns.throttled] | max / $kernels_ns - 1 | fabs) < 0.02"
	reports pmupipe.pmu '[.findings[] | select(.kind == "stall")] |
		(.[0] | .cause == "throttled" and (.text | test("/held"))) and
		all(.[1:][]; .cause != "throttled" and [.cause, .ran.comm] != ["preempted", "functions"])'
}

cgroups_are_counted_and_centred_on() {
	new_cgroup outer/inner
	new_cgroup outer2
	expect 0 pmupipe record -e cycles,instructions:u -G $cgroups/outer/ -- sh -c "
		for name in outer outer/inner outer2; do
			sh -c \"echo \\\$\\\$ >$cgroups/\$name/cgroup.procs; exec $functions brief\"
		done"
	rmdir $cgroups/outer/inner $cgroups/outer $cgroups/outer2
	reports pmupipe.pmu '([.cgroups[] | select(.path != "/") |
		[.path, (.totals["instructions:u"] / 2e7 | round)]] | sort) ==
		[["/outer", 1], ["/outer/inner", 1], ["/outer2", 1]] and
		([.cgroups[].totals.cycles] | add) == ([.threads[].totals.cycles] | add) and
		(.target | .cgroup == "/outer" and (.totals["instructions:u"] / 2e7 | round) == 2) and
		(.functions[0].self_totals["instructions:u"] / 2e7 | round) == 2'
	refused 1 "no cgroup 'outer'" pmupipe record -G outer
}

slow_runs_are_explained() {
	expect 0 pmupipe record -e cycles,instructions:u --period 250us -- "$functions" outliers
	reports pmupipe.pmu '[.findings[] | select(.kind == "outlier") | [.span, .why]] | sort ==
		[["sleeps", "waited"], ["slows", "slower"], ["works", "work"]]'
	reports pmupipe.pmu '.findings | any(.function == "heavy" and
		(.text | test("more work, with 10M instructions against 1M.* in heavy"))) and
		any(.text | test("^sleeps .*: it slept. It was off the CPU for 20[. ]")) and
		any(.span == "slows" and (.function | test("chacha")))'
}

time_sharing_is_no_stall() {
	[ $slowness = 1 ] || skip "the debug kernel's own work would be a part of these figures"
	head -c 300000 /usr/bin/perf >input
	expect 0 pmupipe record -- xz -T4 -1 --block-size=50000 input
	# A kernel thread may really preempt it, as after another program's exit.
	reports pmupipe.pmu '([.findings[].cause] | length == (unique | length)) and
		all(.findings[]; .cause != "preempted" or .ran.comm != "xz") and
		([.threads[] | select(.target and .states_ns.runnable > .time_ns)] | length) >= 3 and
		(.functions[0].object | test("liblzma"))'
}

run_cases states_add_up_to_the_life_of_a_thread a_wait_after_a_wake_up_is_not_sleep \
	a_quota_is_not_preemption cgroups_are_counted_and_centred_on slow_runs_are_explained \
	time_sharing_is_no_stall
