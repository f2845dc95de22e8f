#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# report, dump and export, on written captures with known answers.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

description() {
	cat <<-EOF
		note 0 kernel 6.1.0
		note 1 arg app
		note 2 arg --fast
		cores 0 little 0
		cores 1 big 1
		event 0 2 0x11 cycles
		event 1 2 0x08 instructions
	EOF
}

# CPU 0 counts both events and has gaps. CPU 1 lacks instructions, and has a wide delta.
samples() {
	cat <<-EOF
		state 1000 1000 0 0 2
		sample 2000 0 100 2 50
		ring 0
		state 1000 1000 0 1
		wide 2000 1 10000000001
		state 2000 1000 1
		ring 1
		gap 8000 3 0
		gap 8000 2 1
		sample 8000 0 600 2 300
		${1:-ring} 0
		sample 9000 0 100 2 0
		state 9000 1000 1
		ring 0
	EOF
}

write() {
	{ echo header 1 && cat; } | "$helpers/write_capture" >"$1"
}

write_whole() {
	{ description && samples "${2:-}" && description && echo end; } | write "$1"
}

# spoil FILE OFFSET
spoil() {
	printf '\252' | dd of="$1" bs=1 seek="$2" conv=notrunc 2>/dev/null
}

json_has_the_totals() {
	write_whole a.pmu
	reports a.pmu '.truncated == false and .command == ["app", "--fast"] and
		.kernel == "6.1.0" and .duration_ns == 8000 and .period_ns == 1000 and
		.threads == [] and .spans == [] and .counters == [] and
		[.cpus[] | [.cpu, .pmu, .samples, .lost, .missed]] ==
			[[0, "little", 3, 3, 2], [1, "big", 1, 0, 0]] and
		.cpus[0].totals == {cycles: 800, instructions: 350} and
		.cpus[1].totals == {cycles: 10000000001, instructions: null}'
}

table_has_the_totals_and_marks_estimates() {
	write_whole a.pmu
	expect 0 pmupipe report --all a.pmu
	holds out '^Ran +app --fast, '
	holds out '^0 +3 +3 +2 +800 +350 +0\.44$'
	holds out '^1 +1 +0 +0 +10,000,000,001 +not counted +-$'
	holds out '^all +4 +3 +2 +10,000,000,801 +\(88%\) 350 +-$'
	holds out '^Warning +3 samples found the ring full'
	lacks out '.{81}| $'
	[ ! -s err ] || fail "a message about a whole file: $(cat err)"
}

a_counter_that_is_taken_away_shows_its_coverage() {
	write a.pmu <<-EOF
		event 0 1 0x11 cycles
		event 1 1 0x08 instructions
		state 1000 1000 0 0 1
		sample 2000 0 100 1 70
		state 2000 1000 5 0
		sample 3000 0 100 1 5
		sample 5000 0 200
		ring 0
		end
	EOF
	reports a.pmu '.cpus[0] | .totals == {cycles: 400, instructions: 75} and
		.coverage == {cycles: 1, instructions: 0.25}'
}

time_offline_is_in_no_sample() {
	write a.pmu <<-EOF
		event 0 1 0x11 cycles
		state 1000 1000 0 0
		sample 1500 0 5
		state 1500 1000 3
		state 7500 1000 4 0
		gap 8000 6 3
		sample 8000 0 5
		ring 0
		end
	EOF
	reports a.pmu '.cpus[0] | .time_ns == 1000 and .missed == 6 and .coverage.cycles == 1'
}

csv_leaves_uncounted_cells_empty() {
	write_whole a.pmu
	pmupipe export a.pmu --format csv -o a.csv
	diff - a.csv <<-EOF
		timestamp_ns,cpu,interval_ns,lost,missed,cycles,instructions,pid,tid
		2000,0,1000,0,0,100,50,,
		2000,1,1000,0,0,10000000001,,,
		8000,0,6000,3,2,600,300,,
		9000,0,1000,0,0,100,0,,
	EOF
}

dump_shows_every_packet() {
	write_whole a.pmu
	expect 0 pmupipe dump a.pmu
	holds out '^event instructions code=0x08 uids=2-3$'
	holds out '^cpu 0 1000 state start selection=1 period_ns=1000 cycles instructions$'
	holds out '^cpu 1 2000 sample cycles=10000000001$'
	holds out '^cpu 0 8000 gap lost ticks=3$'
	[ "$(grep -c '^cpu' out)" -eq 10 ] || fail "not 10 packets: $(cat out)"
}

pipe_export_is_plain_protocol() {
	write_whole a.pmu
	pmupipe export a.pmu --format pipe | "$helpers/list_packets" >packets
	diff - packets <<-EOF
		metadata magic=45495434 versions=13
		directory PMU/cycles=0-1 PMU/instructions=2-3
		capture 2000 0=100 2=50
		capture 1334 1=3333333333
		capture 1667 1=3333333334
		capture 2000 1=3333333334
		capture 8000 0=600 2=300
		capture 9000 0=100 2=0
	EOF
}

a_cut_file_yields_its_whole_chunks() {
	write_whole a.pmu
	{ description && samples; } | write unfinished.pmu
	reports unfinished.pmu '.truncated and [.cpus[].samples] == [3, 1]'
	head -c $(($(wc -c <unfinished.pmu) - 1)) a.pmu >cut.pmu
	reports cut.pmu '.truncated and [.cpus[].samples] == [2, 1]'
	for command in report dump 'export --format csv'; do
		# shellcheck disable=SC2086
		expect 0 pmupipe $command cut.pmu
		holds err 'cut.pmu is cut short'
	done
}

damage_costs_only_its_chunk() {
	description | write head.pmu
	write_whole whole.pmu
	first_ring=$(wc -c <head.pmu)
	for offset in $((first_ring + 13)) $((first_ring + 40)); do
		cp whole.pmu a.pmu
		spoil a.pmu "$offset"
		reports a.pmu '.truncated and .cpus[0].totals.cycles == 700 and .cpus[1].samples == 1'
	done

	{ head -c $((first_ring + 40)) whole.pmu && tail -c +$((first_ring + 50)) whole.pmu; } >a.pmu
	reports a.pmu '.truncated and .cpus[0].totals.cycles == 700 and .cpus[1].samples == 1'
}

a_damaged_start_loses_nothing() {
	write_whole a.pmu
	dd if=/dev/zero of=a.pmu bs=320 count=1 conv=notrunc 2>/dev/null
	reports a.pmu '.truncated and .command == ["app", "--fast"] and
		.cpus[0].totals == {cycles: 800, instructions: 350}'
}

a_missing_chunk_is_noticed() {
	write_whole a.pmu skip
	reports a.pmu '.truncated and .cpus[0].samples == 2'
	expect 0 pmupipe export a.pmu --format csv
	holds out '^9000,0,,0,0,100,0,,$'
}

what_a_later_release_adds_is_skipped() {
	{ description && echo chunk 99 1 2 && echo packet 0xc0630000 7 && samples && echo end; } |
		write a.pmu
	reports a.pmu '.truncated == false and .cpus[0].totals.cycles == 800'
}

names_stay_text() {
	printf '%b\n' 'note 0 arg \033]0;x\007' 'event 0 1 0x11 =1+1,"\033[2J' \
		'event 1 1 0x08 \377é' 'state 1 1 0 0 1' 'sample 9 0 1 1 2' 'ring 0' end | write a.pmu
	for command in report dump 'export --format csv' 'report --json'; do
		# shellcheck disable=SC2086
		expect 0 pmupipe $command a.pmu
		[ -z "$(tr -d '\n -~' <out)" ] || fail "$command printed raw bytes: $(cat out)"
	done
	reports a.pmu '.cpus[0].totals["=1+1,\"\u001b[2J"] == 1'
	expect 0 pmupipe export a.pmu --format csv
	holds out "missed,\"'=1\\+1,\"\""
}

a_pipe_can_be_read() {
	write_whole a.pmu
	pmupipe report --all - <a.pmu >expected
	# shellcheck disable=SC2002 # it must not be seekable
	cat a.pmu | pmupipe report --all - | diff expected -
}

what_is_no_capture_is_refused() {
	refused 1 'cannot open pmupipe.pmu: No such file' pmupipe report
	: >empty
	refused 1 'it is empty' pmupipe report empty
	seq 1000 >text
	refused 1 'not a capture' pmupipe dump text
	refused 1 'name a capture file' pmupipe report .
	echo header 3 | "$helpers/write_capture" >later.pmu
	refused 1 'version 3.*upgrade' pmupipe report later.pmu
}

export_never_overwrites_a_capture() {
	write_whole a.pmu
	cp a.pmu b.pmu
	refused 1 'is a capture' pmupipe export a.pmu --format csv -o a.pmu
	refused 1 'is a capture' pmupipe export a.pmu --format csv -o b.pmu
	cmp a.pmu b.pmu
	refused 1 'cannot write /dev/full: No space' pmupipe export a.pmu --format csv -o /dev/full
	refused 1 'cannot write no/a.csv' pmupipe export a.pmu --format csv -o no/a.csv
	refused 1 'cannot write' sh -c 'pmupipe report a.pmu >/dev/full'
}

memory_does_not_grow_with_the_file() {
	# The file has 22 MB.
	printf '%s\n' 'event 0 1 0x11 cycles' 'ramp 1000' end | write a.pmu
	# shellcheck disable=SC3045 # dash and busybox have it
	(ulimit -d 8000 && reports a.pmu '.cpus[0].totals.cycles == 1000000')
}

an_unchecked_code_at_zero_is_suspect_on_that_core_type() {
	write a.pmu <<-EOF
		cores 0 little 0
		cores 1 big 1
		event 0 2 0xc0 rc0
		event 1 2 0x23 stall_frontend
		state 1000 1000 0 0 2
		sample 2000 0 0 2 0
		ring 0
		state 1000 1000 0 1 3
		sample 2000 1 7 3 0
		ring 1
		end
	EOF
	reports a.pmu '.suspect_events == [{event: "rc0", pmu: "little"}] and
		[.cpus[].totals[]] == [null, 0, 7, 0]'
	pmupipe export a.pmu --format csv | cut -d, -f2,6,7 >table
	holds table '^0,,0$'
}

a_thousand_cpus_are_read() {
	{
		echo cores 0 big 0-1023
		echo event 0 1024 0x11 cycles
		echo event 1 1024 0x08 instructions
		for cpu in $(seq 0 1023); do
			echo "state 1000 1000 0 $cpu $((1024 + cpu))"
			echo "sample 2000 $cpu $cpu $((1024 + cpu)) 1"
			echo "ring $cpu"
		done
		echo end
	} | write a.pmu
	reports a.pmu '(.cpus | length) == 1024 and
		all(.cpus[]; .totals == {cycles: .cpu, instructions: 1})'
	[ "$(pmupipe export a.pmu --format csv | wc -l)" -eq 1025 ] || fail "rows are missing"
	pmupipe export a.pmu --format pipe | "$helpers/list_packets" >packets
	[ "$(grep -c ^capture packets)" -eq 1024 ] || fail "$(tail packets)"
}

run_cases json_has_the_totals table_has_the_totals_and_marks_estimates \
	a_counter_that_is_taken_away_shows_its_coverage time_offline_is_in_no_sample \
	csv_leaves_uncounted_cells_empty dump_shows_every_packet pipe_export_is_plain_protocol \
	a_cut_file_yields_its_whole_chunks damage_costs_only_its_chunk \
	a_damaged_start_loses_nothing a_missing_chunk_is_noticed \
	what_a_later_release_adds_is_skipped names_stay_text a_pipe_can_be_read \
	what_is_no_capture_is_refused export_never_overwrites_a_capture \
	memory_does_not_grow_with_the_file a_thousand_cpus_are_read \
	an_unchecked_code_at_zero_is_suspect_on_that_core_type
