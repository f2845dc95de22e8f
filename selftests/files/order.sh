#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Whatever the order of the file, records come in the order of time, and can be joined.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

# is FILE LINE...
is() {
	file=$1
	shift
	printf '%s\n' "$@" | diff - "$file" || fail "$file differs"
}

# All of CPU 1 lies before CPU 0 in the file.
two_cpus() {
	"$helpers/write_capture" >a.pmu <<-EOF
		header 1
		event 0 2 8 instructions
		state 1050 100 0 1
		task 1050 7 9 1 10 11 5 worker
		switch 1050 7 9 0 1 0
		sample 1150 1 20
		sample 1250 1 40
		ring 1
		state 1000 100 0 0
		task 1000 7 7 1 10 10 5 main
		switch 1000 7 7 0 0 0
		sample 1100 0 10
		task 1160 7 8 1 10 12 5 helper
		departure 1
		switch 1160 7 8 0 0 6
		sample 1200 0 30
		ring 0
		end
	EOF
}

samples_are_merged_and_name_their_thread() {
	two_cpus
	expect 0 pmupipe export a.pmu -f csv
	awk -F, '{ print $1, $2, $(NF - 2), $(NF - 1), $NF }' out >columns
	is columns 'timestamp_ns cpu instructions pid tid' '1100 0 10 7 7' '1150 1 20 7 9' \
		'1200 0 30 7 8' '1250 1 40 7 9'
}

switches_have_a_table() {
	two_cpus
	expect 0 pmupipe export a.pmu -f csv --table switches
	is out timestamp_ns,cpu,prev_pid,prev_tid,prev_comm,prev_state,next_pid,next_tid,next_comm \
		'1000,0,,,(unattributed),,7,7,main' '1050,1,,,(unattributed),,7,9,worker' \
		1160,0,7,7,main,preempted,7,8,helper
}

# The sorter keeps 1 MiB in memory, and the rest in a file. The later thread comes first here.
many_spans_are_sorted_and_know_their_parents() {
	awk 'BEGIN {
		print "header 1\npeer 0 7 0"
		for (tid = 8; tid >= 7; tid--) {
			printf "thread %d\npath 1 0 outer\npath 2 1 inner\n", tid
			for (i = 0; i < 20000; i++) {
				at = 1000 + 100 * i + tid
				printf "run 2 0 %d %d\nrun 1 0 %d %d\n", at + 10, at + 20, at, at + 50
				if (i % 500 == 499)
					printf "spans 0 %d 0 0\n", tid
			}
		}
		print "end"
	}' | "$helpers/write_capture" >a.pmu
	expect 0 pmupipe export a.pmu -f csv --table spans
	holds out ',name,id,parent_id$'
	awk -F, 'NR == 1 { next }
		$1 + $2 < last || seen[$(NF - 1)]++ { wrong++ }
		{ last = $1 + $2 }
		$7 == "inner" { child[$NF] = $1 " " $4 }
		$7 == "outer" { if ($NF == "" && child[$(NF - 1)] == $1 + 10 " " $4) joined++ }
		END { print wrong + 0, joined }' out >counts
	is counts '0 40000'
	refused 1 'TMPDIR' env TMPDIR=/nonexistent pmupipe report a.pmu
}

inferences_that_overlap_get_a_lane_each() {
	"$helpers/mock_client" file overlap >stream
	expect 0 pmupipe export stream -f chrome
	jq -c '[.traceEvents[] | select(.ph == "X")] | group_by(.tid)[] | map(.dur + 0) | sort' out >lanes
	is lanes '[1,1.2]' '[3,3.2]'
}

run_cases samples_are_merged_and_name_their_thread switches_have_a_table \
	many_spans_are_sorted_and_know_their_parents inferences_that_overlap_get_a_lane_each
