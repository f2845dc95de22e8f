#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The default report opens with the answer and fits one screen, and its options open it up.
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"
# shellcheck source=selftests/lib/scenes.sh
. "$helpers/scenes.sh"

# Of a.pmu, at each width. Only the command to copy may be wider.
fits() {
	for columns in 40 80 200; do
		expect 0 env COLUMNS=$columns pmupipe report a.pmu
		[ "$(wc -l <out)" -le 60 ] || fail "$(wc -l <out) lines: $(cat out)"
		head -n 1 out >first
		holds first '^Ran '
		# BusyBox would count bytes.
		grep -v '^ *pmupipe ' out | jq -R "select(length > $columns)" >too_wide
		lacks too_wide .
	done
}

many_clients_threads_and_names_fit() {
	expect 0 pmupipe record --no-pmu -o a.pmu -- sh -c \
		"for _ in \$(seq 100); do $helpers/spans nested; done"
	fits
	holds out 'with 100 clients'
	holds out '^  inner +[0-9.]+% +#+ .* 3,000 '
	"$helpers/long_capture" 4 250000 10000 10000 >a.pmu
	fits
	holds out '^\(9,990 more, with 99.9%\)'
}

many_warnings_and_counters_fit() {
	{
		printf '%s\n' 'header 1' 'cores 0 pmu 0' 'event 0 1 8 instructions'
		for number in $(seq 0 39); do
			echo "note $number operator_problem $(printf 'long_%.0s' $(seq 40))"
		done
		printf '%s\n' 'state 1000 1000 0 0' 'sample 2000 0 5' 'ring 0'
	} | "$helpers/write_capture" >a.pmu
	fits
	holds out '^Warning +The file is cut'
	holds out '^Warning +27 more'
	expect 0 pmupipe report a.pmu --sections findings
	[ "$(grep -c '^Warning' out)" -eq 41 ] || fail "$(cat out)"
	expect 0 pmupipe record --no-pmu -o a.pmu -- sh -c \
		"for _ in \$(seq 30); do $helpers/mock_client; done"
	fits
	holds out '^Counter +total'
}

the_answer_says_where_the_time_went() {
	eventful_scene
	fits
	expect 0 pmupipe report a.pmu
	tr -s ' \n' ' ' <out >line
	holds line '^Ran The machine, over 10 ms, used 16 ms of CPU time in 3 threads of 3 processes'
	holds line 'Time Spans, without those within them: 91% in long and 9% in short'
	holds line 'Threads: 50% in app, 38% in other and 12% in rival'
	holds line 'Stall app 7 stalled for 2 ms .* Warning .* Next .* pmupipe report a.pmu --html'
	holds out '^long +90.9% +######### +5 ms +1 '
	[ "$(grep -c '^long' out)" -eq 1 ] || fail "a row twice: $(cat out)"
	expect 0 pmupipe report a.pmu --time 0,1s --thread 'a*'
	holds out "report a.pmu --time 0,1s --thread 'a.' --html"
	awkward_scene
	fits
	lacks out "$(printf '\033')"
}

options_sort_cut_group_and_choose() {
	"$helpers/long_capture" 2 1000 12 12 >a.pmu
	expect 0 pmupipe report a.pmu --sections thread --sort name --top 3
	[ "$(grep -o '^worker-[0-9]*' out | xargs)" = 'worker-1000 worker-1001 worker-1002' ] ||
		fail "$(cat out)"
	lacks out '^Span '
	expect 0 pmupipe report a.pmu --sections threads --sort instructions --top all
	pmupipe report a.pmu --json |
		jq -r '.threads | sort_by(-.totals.instructions)[].comm' >wanted
	grep -o '^worker-[0-9]*' out | cmp - wanted
	expect 0 pmupipe report a.pmu --group 'worker-100*' --group '<a span*'
	holds out '^worker-100\* \(10\) +90.0% .* 180 ms '
	holds out '^<a span\* \(12\) +100.0% .* 1,998 '
	refused 2 "bad --sort 'speed': choose one of time, .*instructions" \
		pmupipe report a.pmu --sort speed
	refused 2 "no section 'th': choose from findings" pmupipe report a.pmu --sections th
	refused 2 'shape the text' pmupipe report a.pmu --top 3 --json
}

a_group_counts_what_nests_in_it_once() {
	printf '%s\n' 'header 1' 'peer 0 7 2' 'thread 8' 'path 1 0 layer1' 'path 2 1 layer1.attn' \
		'run 2 0 1000 1600' 'run 1 0 1000 2000' 'spans 0 0' end | "$helpers/write_capture" >a.pmu
	expect 0 pmupipe report a.pmu --group 'layer*'
	holds out '^layer\* \(2\) +100.0% +#+ +1 us +2 '
}

run_cases many_clients_threads_and_names_fit many_warnings_and_counters_fit \
	the_answer_says_where_the_time_went options_sort_cut_group_and_choose \
	a_group_counts_what_nests_in_it_once
