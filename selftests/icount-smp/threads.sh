#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Who counted what, on four CPUs: "pmupipe record", "report" and "stat".
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
# shellcheck source=selftests/lib/threads.sh
. "$helpers/threads.sh"

# id_of JOB: from the output of crew.
id_of() {
	sed -n "s/^$1 //p" out
}

# has_thread PID NAME
has_thread() {
	grep -q "$2" /proc/"$1"/task/*/comm
}

threads_and_idle_add_up_to_the_cpus() {
	expect 0 pmupipe record -e cycles,r11:u,r11:k -- \
		"$helpers/crew" spin=90000000 spin=80000000 spin=70000000 hop=40 nap=500
	reports pmupipe.pmu "(.cpus | length) == 4 and ($adds_up) and .idle.totals.cycles > 0 and
		.unattributed.time_ns == 0 and .other_namespaces.time_ns == 0 and
		.lost_switches == 0 and .target.pid == $(head -n 1 out) and
		([.threads[] | select(.target)] | length) == 6 and
		$(thread nap=500).tid == $(id_of nap=500) and $(thread nap=500).switches >= 500 and
		($(thread hop=40).migrations | . >= 40 and . <= 42)"

	expect 0 pmupipe report --all
	holds out '^crew [0-9]+ '
	holds out '^  hop=40 [0-9]+ +[0-9.]+ .?s +[0-9]+ +4[0-9] '
	holds out '^\(idle\) '
	lacks out '^pmupipe [0-9]|.{81}'
}

no_threads_records_no_switch() {
	pmupipe record --no-threads -- sleep 0.1
	reports pmupipe.pmu '.threads == [] and .idle == null and .cpus[0].totals.cycles > 0'
	expect 0 pmupipe dump
	lacks out ' (switch|task) '
}

short_lived_children_and_orphans_are_the_commands() {
	# shellcheck disable=SC2016 # for the inner shell
	pmupipe record -- sh -c 'for i in $(seq 30); do "$0" 100; done; ("$1" nap=1 &) | cat' \
		"$helpers/spin" "$helpers/crew" >out
	reports pmupipe.pmu "([.processes[] | select(.comm == \"spin\" and .target)] | length) == 30 and
		$(thread nap=1).target and
		all(.threads[] | select(.comm | test(\"^(kworker|rcu|init)\")); .target | not)"
	expect 0 pmupipe report --all
	holds out '^\([0-9]+ and children\) '
	expect 0 pmupipe report
	holds out '^spin \(30\) '
}

a_running_process_is_followed_with_its_descendants() {
	# Neither shell runs during the capture.
	sh -c 'sh -c "$0 nap=100000000 & echo \$! >pid; wait"; :' "$helpers/crew" >/dev/null &
	target=$!
	"$helpers/spin" 1000000000000 &
	bystander=$!
	eventually test -s pid
	eventually has_thread "$(cat pid)" nap
	pmupipe record -p $target --duration 0.2s
	kill "$(cat pid)" $bystander
	reports pmupipe.pmu ".target.pid == $target and ($(thread spin).target | not) and
		[.processes[] | select(.target) | [.pid, .comm]] == [[$(cat pid), \"crew\"]]"
}

a_thread_that_calls_exec_becomes_the_main_thread() {
	expect 0 pmupipe record -- "$helpers/crew" exec=1000
	reports pmupipe.pmu "($adds_up) and ([.processes[] | select(.target)] | length) == 1 and
		$(thread exe).tid == .target.pid and $(thread spin=1000).target and
		($(thread exec=1000) | .tid != .pid)"
}

ids_are_those_of_the_recorders_namespace() {
	taskset -c 3 "$helpers/spin" 1000000000000 &
	eventually grep -qx spin /proc/$!/comm
	expect 0 taskset -c 0-2 unshare -pf pmupipe record -- "$helpers/crew" spin=50000000
	kill $!
	reports pmupipe.pmu "$adds_up"
	reports pmupipe.pmu ".target.pid == $(head -n 1 out) and .target.pid < 5 and
		$(thread spin=50000000).tid == $(id_of spin=50000000) and
		all(.threads[]; .tid < 10 and .comm != \"spin\")"
	reports pmupipe.pmu '.other_namespaces.time_ns > .cpus[3].time_ns * 0.99'
}

a_namespace_below_has_the_recorders_ids() {
	expect 0 pmupipe record -- unshare -pf "$helpers/crew" nap=1
	[ "$(head -n 1 out)" -eq 1 ] || fail "no new namespace: $(cat out)"
	reports pmupipe.pmu "$(thread nap=1).target and $(thread nap=1).pid > .target.pid"
}

stat_passes_on_the_status_and_leaves_no_file() {
	expect 3 pmupipe stat -e cycles,l1d_cache -- sh -c 'echo hello; exit 3'
	holds out '^hello$'
	holds out '^cycles +[1-9][0-9,]+$'
	holds out '^l1d_cache +not counted$'
	[ "$(echo ./*)" = "./err ./out" ] || fail "it left a file: $(ls)"
	expect 137 pmupipe stat -- sh -c 'kill -9 $$'
	refused 127 'cannot run .* PATH' pmupipe stat -- no-such-program
	refused 1 'too few free counters' pmupipe stat --no-multiplex \
		-e r1f0,r1f1,r1f2,r1f3,r1f4,r1f5,r1f6,r1f7 -- true
}

stat_repeats_until_it_is_interrupted() {
	expect 0 pmupipe stat -r 3 -- sh -c 'echo run >>runs'
	[ "$(wc -l <runs)" -eq 3 ] || fail "ran $(wc -l <runs) times"
	holds out 'mean of 3 +stddev +least +most$'
	lacks out '.{81}'

	# shellcheck disable=SC2016 # for the inner shell
	expect 143 pmupipe stat -r 100 -- \
		sh -c 'echo run >>runs; [ $(wc -l <runs) -lt 6 ] || { kill $PPID; exec sleep 5; }'
	holds out 'mean of 2 '
}

run_cases threads_and_idle_add_up_to_the_cpus no_threads_records_no_switch \
	short_lived_children_and_orphans_are_the_commands \
	a_running_process_is_followed_with_its_descendants \
	a_thread_that_calls_exec_becomes_the_main_thread \
	ids_are_those_of_the_recorders_namespace a_namespace_below_has_the_recorders_ids \
	stat_passes_on_the_status_and_leaves_no_file stat_repeats_until_it_is_interrupted
