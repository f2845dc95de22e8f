#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# "pmupipe list" and "pmupipe record", as users run them.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

has_samples() {
	sleep 0.5
	pmupipe dump "$1" 2>/dev/null | grep -q ' sample '
}

list_shows_what_the_cores_have() {
	expect 0 pmupipe list
	holds out '^armv8_pmuv3.*: CPUs 0-3, MIDR 0x41.fd0c., 7 counters'
	holds out '^cpu_cycles +r11 '
	lacks out '^l1d_cache |.{81}'
	holds out '^l1d_cache_mpki - '
	holds out '^backend_stalled_cycles  '
	expect 0 pmupipe list --all
	holds out '^l1d_cache - +r04 '
	holds out '^ld_spec +r70 '
	holds out '^sve_inst_spec - +r8006 '
	lacks out '.{81}'
}

no_options_picks_countable_events() {
	expect 0 pmupipe record -- sleep 0.2
	holds err '^pmupipe: [0-9,]+ samples, 0 lost, [0-9,]+ missed, [0-9.]+ KiB in pmupipe.pmu$'
	samples=$(sed -n 's/,//g; s/^pmupipe: \([0-9]*\) samples.*/\1/p' err)
	reports pmupipe.pmu ".truncated == false and .command == [\"sleep\", \"0.2\"] and
		([.cpus[].samples] | add) == $samples and [.cpus[].cpu] == [0, 1, 2, 3] and
		all(.cpus[]; .totals.cycles > 0 and all(.totals[]; . != null))"
	[ "$(stat -c %a pmupipe.pmu)" = 600 ] || fail "others can read the capture"
}

the_default_makes_do_with_few_counters() {
	pmupipe record -e r23,r24,r23:u,r24:u,r23:k -o outer.pmu -- pmupipe record -- true
	reports pmupipe.pmu '.cpus[0].totals | keys == ["cycles", "instructions"]'
}

options_are_obeyed() {
	expect 0 pmupipe record -e CPU_cycles,l1d_cache -e r11:k -C 1,3 -F 100 --duration 0.3s
	holds err "'l1d_cache' is not counted"
	reports pmupipe.pmu '.period_ns == 1e7 and (.duration_ns / 3e8 - 1 | fabs) < 0.02 and
		[.cpus[].cpu] == [1, 3] and
		all(.cpus[].totals; .CPU_cycles > 0 and .["r11:k"] > 0 and .l1d_cache == null)'
}

the_commands_status_is_passed_on() {
	expect 7 pmupipe record -o a.pmu -- sh -c 'echo result; exit 7'
	holds out '^result$'
	expect 143 pmupipe record -o b.pmu -- sh -c 'kill $$'
	expect 5 pmupipe record -o c.pmu --duration 0.1s -- sh -c \
		'sleep 0.2; pmupipe report c.pmu --json | grep -q "truncated.: false" && exit 5'
}

a_capture_can_go_through_a_pipe() {
	for flag in '' --io-uring; do
		pmupipe record $flag -o - -- echo chatter 2>err | cat >a.pmu
		holds err '^chatter$'
		reports a.pmu '.truncated == false and .cpus[3].samples > 0'
	done
}

an_earlier_capture_is_kept() {
	for word in first second third; do
		expect 0 pmupipe record -- true $word
	done
	holds err 'the earlier pmupipe.pmu is now .*pmupipe.pmu.old.1$'
	reports pmupipe.pmu.old '.command[1] == "first"'
	reports pmupipe.pmu.old.1 '.command[1] == "second"'

	refused 127 "cannot run 'nonesuch'.*PATH" pmupipe record -- nonesuch
	refused 126 "cannot run '/tmp'" pmupipe record -- /tmp
	refused 1 'no CPU 4: choose from 0-3' pmupipe record -C 4 -- true
	refused 1 'too few free counters for 8 events' pmupipe record --no-multiplex \
		-e r11,r11:u,r11:k,r23,r23:u,r23:k,r24,r24:u -- true
	reports pmupipe.pmu '.command[1] == "third"'
	[ ! -e pmupipe.pmu.old.2 ] || fail "a capture that never began moved the last one"
}

a_signal_leaves_a_whole_file() {
	for signal in INT TERM HUP; do
		pmupipe record --period 10ms -o $signal.pmu &
		eventually has_samples $signal.pmu
		kill -$signal $!
		wait $!
		reports $signal.pmu '.truncated == false and .cpus[0].samples > 1'
	done
}

a_signal_does_not_reach_the_command() {
	pmupipe record --period 10ms -- sh -c 'echo $$ >pid; exec sleep 100' &
	eventually test -s pid
	kill $!
	expect 143 wait $!
	reports pmupipe.pmu '.truncated == false'
	kill "$(cat pid)"
}

kill_9_costs_less_than_a_second() {
	pmupipe record --period 10ms -C 0 &
	eventually has_samples pmupipe.pmu
	sleep 1.3
	read -r killed_at _ </proc/uptime
	kill -9 $!
	expect 137 wait $!
	reports pmupipe.pmu '.truncated'
	last=$(pmupipe export --format csv | tail -n 1 | cut -d, -f1)
	jq -en "$killed_at - $last / 1e9 < 1" || fail "killed at $killed_at s, last sample $last ns"
}

progress_is_shown_on_a_terminal_only() {
	"$helpers/on_terminal" pmupipe record --period 10ms --duration 1.5s >out
	holds out 'recording [01]\.[0-9] s: [0-9]+ samples, 0 lost'
	expect 0 pmupipe record --period 10ms --duration 0.7s -o b.pmu
	lacks err recording
	expect 2 "$helpers/on_terminal" pmupipe record -o - -- true
	holds out 'a capture is binary'
}

an_unwritable_output_is_refused_first() {
	refused 1 'cannot write no/a.pmu: No such file.*-o' pmupipe record -o no/a.pmu -- touch ran
	refused 1 'cannot write \.: Is a directory' pmupipe record -o . -- touch ran
	refused 1 'No space left.*free some space' pmupipe record -o /dev/full -- touch ran
	[ ! -e ran ] || fail "the command ran with nowhere to record it"
}

a_full_disk_keeps_what_fitted() {
	mkdir disk
	mount -t tmpfs -o size=64k tmpfs disk
	trap 'umount disk' EXIT
	for flag in '' --io-uring; do
		refused 1 'No space left.*free some space' pmupipe record $flag --buffer-size 16K \
			-o disk/a.pmu -- sh -c 'sleep 2; touch done'
		rm 'done'
		reports disk/a.pmu '.truncated and ([.cpus[].samples] | add) > 500'
		rm disk/a.pmu
	done
}

a_reader_that_leaves_ends_the_capture() {
	{ pmupipe record -o - 2>err || echo $? >status; } | head -c 100 >/dev/null
	holds status '^1$'
	holds err 'Broken pipe: its reader'
}

missing_permission_is_explained() {
	chmod 777 .
	refused 1 'perf_event_paranoid=2.*permission denied: be root' \
		"$helpers/as_nobody" pmupipe record -- true
}

a_missing_module_is_explained() {
	eventually rmmod pmupipe
	trap 'insmod /lib/modules/pmupipe.ko' EXIT
	refused 1 'module is not loaded.*modprobe pmupipe' pmupipe record --source module -- true
	refused 1 'module is not loaded' pmupipe record --flight 1s -- true
	refused 1 'module is not loaded' pmupipe list --source module
}

run_cases list_shows_what_the_cores_have no_options_picks_countable_events \
	the_default_makes_do_with_few_counters options_are_obeyed \
	the_commands_status_is_passed_on a_capture_can_go_through_a_pipe \
	an_earlier_capture_is_kept a_signal_leaves_a_whole_file \
	a_signal_does_not_reach_the_command kill_9_costs_less_than_a_second \
	progress_is_shown_on_a_terminal_only an_unwritable_output_is_refused_first \
	a_full_disk_keeps_what_fitted a_reader_that_leaves_ends_the_capture \
	missing_permission_is_explained a_missing_module_is_explained
