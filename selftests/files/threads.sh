#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Threads in report, dump and export, on written captures with known answers.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
# shellcheck source=selftests/lib/threads.sh
. "$helpers/threads.sh"

foreign=0xfffffffe

# write FILE: CPU 0 is little, CPU 1 is big, and the target is process 10.
write() {
	{
		printf '%s\n' 'header 1' 'note 0 target 10' 'cores 0 little 0' 'cores 1 big 1' \
			'event 0 2 0x11 cycles' 'event 1 2 0x08 instructions'
		cat
		echo end
	} | "$helpers/write_capture" >"$1"
}

# Thread 11 starts on CPU 0 and ends on CPU 1, which lacks instructions and comes first.
write_migration() {
	write "$1" <<-EOF
		state 1000 1000 0 1
		switch 1000 $foreign $foreign 0
		task 1700 10 11 1 50 60 5 worker
		switch 1700 10 11 8 1 70
		sample 2000 1 1070
		state 2000 1000 1
		ring 1
		state 1000 1000 0 0 2
		task 1000 10 11 1 50 60 5 early
		task 1000 10 10 1 50 50 5 ${2:-app}
		switch 1000 10 11 7
		switch 1400 0 0 0 0 400 2 200
		sample 2000 0 401 2 200
		task 2500 20 20 1 70 70 5 other
		switch 2500 20 20 0 0 2 2 0
		sample 3000 0 32 2 3
		state 3000 1000 1
		ring 0
	EOF
}

a_migrating_thread_is_added_up_by_core_type() {
	write_migration a.pmu
	reports a.pmu "($adds_up) and ($(thread worker) | .pid == 10 and .tid == 11 and .target and
		.time_ns == 700 and .switches == 2 and .migrations == 1 and
		.totals == {cycles: 1400, instructions: 200} and .coverage.instructions == 4 / 7 and
		[.core_types[] | [.pmu, .totals[]]] == [[\"little\", 400, 200], [\"big\", 1000, null]])"
	reports a.pmu '[.processes[] | [.pid, .comm, .target]] ==
			[[10, "app", true], [20, "other", false]] and
		.idle.totals.cycles == 3 and .other_namespaces.totals.cycles == 70'

	expect 0 pmupipe report --all a.pmu
	holds out '^app 10 +700 ns +2 +1 +1,400 +\(57%\) 200'
	holds out '^    on big +300 ns +1 +1,000 +not counted'
	holds out '^\(other processes\) +500 ns +1 +0 +30 +3'
}

csv_has_a_row_for_each_core_type() {
	write_migration a.pmu
	expect 0 pmupipe export a.pmu --format csv --table threads
	diff out - <<-EOF
		kind,pid,tid,process,thread,target,migrations,pmu,time_ns,switches,cycles,instructions
		thread,10,11,app,worker,1,1,little,400,1,400,200
		thread,10,11,app,worker,1,1,big,300,1,1000,
		thread,20,20,other,other,0,0,little,500,1,30,3
		other_namespaces,,,,,,,big,700,1,70,
		idle,,,,,,,little,1100,1,3,0
	EOF
}

dump_shows_switches_and_tasks() {
	write_migration a.pmu
	expect 0 pmupipe dump a.pmu
	holds out '^cpu 1 1700 task seen pid=10 tid=11 parent=1 birth_ns=60 comm=worker$'
	holds out '^cpu 1 1700 switch pid=10 tid=11 migrations=8 cycles=70$'
	holds out '^cpu 0 1400 switch pid=idle tid=idle '
}

# The second process 30 is no child of the target, and its ring is read first.
a_reused_id_is_another_thread() {
	write a.pmu <<-EOF
		state 1000 1000 0 1
		task 5000 30 30 1 900 900 5 second
		switch 5000 30 30 0 1 0
		sample 6000 1 7
		ring 1
		state 1000 1000 0 0
		task 1000 10 10 1 50 50 5 app
		task 1000 30 30 10 100 100 50 first
		switch 1000 30 30 0
		sample 2000 0 5
		ring 0
	EOF
	reports a.pmu '[.threads[] | [.comm, .target, .totals.cycles]] ==
		[["first", true, 5], ["second", false, 7]]'
}

# write_loss FILE PACKETS: something happens between two turns of thread 10.
write_loss() {
	write "$1" <<-EOF
		state 1000 1000 0 0
		task 1000 10 10 1 50 50 5 app
		switch 1000 10 10 0
		sample 2000 0 1
		ring 0
		$2
		sample 3000 0 20
		sample 4000 0 300
		switch 4000 10 10 0
		sample 5000 0 4000
		ring 0
	EOF
}

what_follows_a_loss_is_unattributed() {
	write_loss a.pmu 'switch_gap 3000 9'
	reports a.pmu "($adds_up) and .lost_switches == 9 and .target.totals.cycles == 4001 and
		.unattributed.totals.cycles == 320"
	expect 0 pmupipe dump a.pmu
	holds out '^cpu 0 3000 switch_gap records=9$'

	write_loss b.pmu "$(printf 'switch 2500 0 0 0 0 10\nskip 0')"
	reports b.pmu '.truncated and .target.totals.cycles == 4001 and
		.unattributed.totals.cycles == 320'
}

a_counter_that_is_taken_away_is_not_zero() {
	write a.pmu <<-EOF
		state 1000 1000 0 0 2
		task 1000 10 10 1 50 50 5 app
		switch 1000 0 0 0
		state 1000 1000 5 0
		switch 1500 10 10 0 0 5 2 3
		sample 2000 0 50 2 3
		ring 0
	EOF
	reports a.pmu "($adds_up) and .target.totals == {cycles: 45, instructions: null} and
		.idle.coverage.instructions == 0"
}

names_stay_text() {
	write_migration a.pmu "$(printf '=a,"\033[2J\377')"
	reports a.pmu '.processes[0].comm == "=a,\"\u001b[2J\\xff"'
	expect 0 pmupipe report --all a.pmu
	holds out '^=a,"\\x1b\[2J\\xff 10 '
	expect 0 pmupipe export a.pmu --format csv --table threads
	holds out "^thread,10,11,\"'=a,\"\""
}

memory_does_not_grow_with_the_switches() {
	# The file has 14 MB.
	awk 'BEGIN {
		for (time = 1; time <= 250000; time++) {
			print "switch", time, 10, 10 + time % 2, 0
			print "sample", time, 0, 1
			if (time % 1000 == 0)
				print "ring 0"
		}
	}' | write a.pmu
	# shellcheck disable=SC3045 # dash and busybox have it
	(ulimit -d 8000 && reports a.pmu '[.threads[].totals.cycles] == [125000, 125000]')
}

stat_refuses_a_wrong_command_line() {
	refused 2 'no command' pmupipe stat
	refused 2 '-r' pmupipe stat -r 0 -- true
	refused 2 'nonsense' pmupipe stat -e nonsense -- true
}

run_cases a_migrating_thread_is_added_up_by_core_type csv_has_a_row_for_each_core_type \
	dump_shows_switches_and_tasks a_reused_id_is_another_thread \
	what_follows_a_loss_is_unattributed a_counter_that_is_taken_away_is_not_zero \
	names_stay_text memory_does_not_grow_with_the_switches stat_refuses_a_wrong_command_line
