#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# How a recording ends: the command's status, what it leaves behind, and an empty result.
# shellcheck disable=SC2016 # the commands' own variables
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"

client=$helpers/mock_client

# record STATUS SCRIPT
record() {
	expect "$1" pmupipe record --no-pmu -o a.pmu -- sh -c "$2"
}

# It outlives the command, until the case ends.
stay='while [ -d "$PWD" ]; do sleep 0.1; done'

the_capture_has_the_exit_status() {
	record 0 "$client"
	reports a.pmu '.exit_status == 0 and .findings == []'
	lacks err 'nothing|running'
	expect 0 pmupipe report --all a.pmu
	lacks out '^Warning'
	cp a.pmu good.pmu
	record 3 "$client; exit 3"
	reports a.pmu '.exit_status == 3'
	record 137 "$client"'; kill -9 $$'
	reports a.pmu '.exit_status == 137 and [.findings[].cause] == ["exit_status"]'
	expect 0 pmupipe report --all a.pmu
	holds out '^Warning +The command was killed by signal 9'
	expect 4 pmupipe diff good.pmu a.pmu --fail-above time=100%
}

has_ended() {
	pmupipe dump a.pmu 2>/dev/null | grep -q "^note ended_by=$1"
}

a_command_that_still_runs_has_none() {
	start a pmupipe record --no-pmu --duration 100ms -o a.pmu -- cat
	eventually has_ended duration
	finish a
	reports a.pmu '.exit_status == null'
}

an_orphan_is_adopted_reaped_and_not_mistaken_for_the_command() {
	cat >orphan <<-'END'
		until grep -q "^PPid:.$1\$" /proc/$$/status; do sleep 0.1; done
		echo $$ >pid
		exit 9
	END
	expect 0 timeout 60 pmupipe record --no-pmu -o a.pmu -- sh -c '(sh orphan $PPID &)
		until [ -s pid ] && [ ! -e "/proc/$(cat pid)" ]; do sleep 0.1; done'
	reports a.pmu '.exit_status == 0'
	lacks err running
}

a_descendant_that_is_left_running_is_named() {
	record 0 "($stay) & echo \$! >pid"
	holds err "descendant sh is still running.*-p $(cat pid)'"
	reports a.pmu ".exit_status == 0 and
		any(.findings[]; .cause == \"left_running\" and (.text | test(\"$(cat pid)\")))"
	# Not the command's.
	expect 0 sh -c "($stay) & exec pmupipe record --no-pmu -o b.pmu -- true"
	lacks err running
}

a_client_that_still_runs_is_noted() {
	mkfifo input
	exec 3<>input
	record 0 "$client; $client stay <input >said 3>&- & echo \$! >pid
		until grep -q sent said; do sleep 0.1; done"
	lacks err 'descendant pmupipe'
	pmupipe dump a.pmu | sed -n 's/^note running=//p' | cmp - pid
}

a_signalled_recorder_names_the_command_that_it_leaves() {
	record 143 "echo \$\$ >pid; kill \$PPID; $stay"
	holds err "command is still running.*'kill $(cat pid)'"
	reports a.pmu '.exit_status == null and .truncated == false'
}

an_empty_recording_says_so() {
	record 0 true
	holds err 'nothing was counted.*leave out --no-pmu'
	reports a.pmu '[.findings[].cause] == ["nothing_counted"]'
	start idle cat
	expect 0 pmupipe record --no-pmu --duration 10ms -p "$started" -o a.pmu
	holds err "nothing was counted, since process $started"
	reports a.pmu '.exit_status == null'
	finish idle
}

run_cases the_capture_has_the_exit_status a_command_that_still_runs_has_none \
	an_orphan_is_adopted_reaped_and_not_mistaken_for_the_command \
	a_descendant_that_is_left_running_is_named a_client_that_still_runs_is_noted \
	a_signalled_recorder_names_the_command_that_it_leaves an_empty_recording_says_so
