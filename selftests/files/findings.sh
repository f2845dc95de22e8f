#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Findings, filters and the plot, on written captures with known answers.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
# shellcheck source=selftests/lib/written.sh
. "$helpers/written.sh"

preempted=1 futex=2 blocked=3 asleep=4

# capture PROGRAM: thread 7 runs on CPU 0 for 2,000 ticks of 100 us, from 1 s on. The awk
# program runs before each, and may set its count and its delay. More lines come on stdin.
capture() {
	{
		printf '%s\n' 'header 1' 'note 0 target 7' 'note 1 recorder 9' 'event 0 2 0x08 ins' \
			'event 1 2 0x11 cyc' 'state 1000000000 100000 0 0' 'task 1000000000 7 7 1 1 1 0 app' \
			'task 1000000000 8 8 1 1 1 0 rival' 'task 1000000000 9 9 1 1 1 0 pmupipe' \
			'switch 1000000000 7 7 0'
		awk 'function leave(why, tid) { printf "departure %d\nswitch %d %d %d 0\n", why, t - 5e4, tid, tid }
		function back(moves) { printf "departure 4\nswitch %d 7 7 %d\n", t - 5e4, moves }
		BEGIN {
			for (i = 1; i <= 2000; i++) {
				t = 1e9 + i * 1e5; count = 60000 + i % 7 * 5000; late = 0
				'"$1"'
				if (late >= 0) printf "sample %d 0 %d\n", t + late, count
			}
		}'
		echo 'ring 0'
		cat
		echo end
	} | "$helpers/write_capture" >a.pmu
}

stalls='[.findings[] | select(.kind == "stall")]'

# away WHY TID: for 200 us every 16 ms.
away() {
	capture "if (i % 160 == 100) leave($1, $2); if (i % 160 == 102) back(0)" </dev/null
}

each_way_of_leaving_has_its_cause() {
	for way in "$preempted 8 preempted" "$futex 0 lock" "$blocked 8 blocked"; do
		# shellcheck disable=SC2086 # several words
		set -- $way
		away "$1" "$2"
		reports a.pmu "$stalls | length == 1 and (.[0] | .cause == \"$3\" and .count == 12 and
			.at_ns == 9950000 and .length_ns == 200000 and .period_ns == 16000000 and
			.cpu == 0 and .thread.tid == 7 and (.ran.tid // 0) == $2)"
	done
	away $asleep 8
	reports a.pmu "$stalls == []"
	away $preempted 9
	reports a.pmu '[.findings[].cause] - ["partial"] == ["recorder"]'
}

a_beat_is_found_among_shorter_waits() {
	capture "if (i % 160 == 100) leave($futex, 0); if (i % 160 == 103) back(0)
		if (pause) { back(0); pause = 0 }
		else if ((i % 160 < 95 || i % 160 > 110) && i * i % 101 < 5) { leave($futex, 0); pause = 1 }" \
		</dev/null
	reports a.pmu "$stalls | length == 1 and (.[0] | .count == 12 and .period_ns == 16000000 and
		(.length_ns / 3e5 - 1 | fabs) < 0.01)"
}

uneven_stalls_are_given_no_period() {
	capture "seed = (seed * 75 + 74) % 65537
		if (pause && !--pause) back(0)
		else if (!pause && seed % 100 == 0) { leave($preempted, 8); pause = 2 }" </dev/null
	reports a.pmu "$stalls | length == 1 and .[0].count > 10 and .[0].period_ns == null"
}

a_thread_is_followed_to_another_cpu() {
	for moves in 1 3; do
		capture "if (i == 1000) leave($preempted, 8)" <<-EOF
			state 1000000000 100000000 0 1
			switch 1000000000 0 0 0
			sample 1100000000 1 1
			departure $preempted
			switch 1101950000 7 7 $moves
			sample 1200000000 1 1
			ring 1
		EOF
		# After three moves, it has run somewhere else in between.
		reports a.pmu "$stalls | map([.length_ns, .ran.comm]) ==
			if $moves == 1 then [[2000000, \"rival\"]] else [] end"
	done
}

lost_switches_make_no_stall() {
	capture "if (i == 1000) leave($preempted, 8); if (i == 1010) print \"switch_gap\", t - 1, 5
		if (i == 1100) back(0)" </dev/null
	reports a.pmu "$stalls == [] and any(.findings[]; .cause == \"lost_switches\")"
}

late_ticks_are_stalls_but_lost_ones_are_not() {
	for cause in 1 0; do
		capture "if (i % 160 == 0) { late = -1; print \"gap\", t, 1, $cause }
			if (i % 160 == 1 && i > 1) { late = 50000; count *= 2 }" </dev/null
		reports a.pmu "$stalls | map([.cause, .length_ns, .period_ns]) ==
			if $cause == 1 then [[\"late_tick\", 200000, 16000000]] else [] end"
	done
}

a_fall_in_the_rate_is_a_stall_but_a_new_phase_is_not() {
	capture 'if (i % 160 == 100 || i % 160 == 101) count = 9000' </dev/null
	reports a.pmu "$stalls | map([.cause, .count, .length_ns, .period_ns]) ==
		[[\"slow\", 12, 200000, 16000000]]"
	capture 'if (i > 700 && i < 1400) count = 9000' </dev/null
	reports a.pmu "$stalls == []"
}

with_spans() {
	{
		span_client 7 ins cyc one two
		for i in $(seq 0 29); do
			span_run 1 $((1000000000 + i * 5000000)) \
				$((1000100000 + i * 5000000 + i * 1000 + (i == 20) * 900000)) 1 1
		done
		span_run 2 1190000000 1191000000 1 1
		span_end
	} | capture "if (i == 500) leave($asleep, 8); if (i == 1000) back(0)
		count = i > 1500 ? 1000 : 70000"
}

a_slow_run_of_a_span_is_an_outlier() {
	with_spans
	reports a.pmu '[.findings[] | select(.kind == "outlier") | [.span, .count, .at_ns, .length_ns]] ==
		[["one", 1, 100000000, 1020000]]'
}

filters_choose_time_cpu_thread_and_span() {
	with_spans
	reports a.pmu '.cpus[0] | .samples == 2000 and .totals.ins == 105500000'
	reports a.pmu '.cpus[0].samples == 237 and .cpus[0].totals.ins == 237 * 70000 and
		[.threads[].time_ns] == [23700000] and [.spans[] | [.name, .count]] == [["one", 4]]' \
		--time 111.3ms,135ms
	reports a.pmu '.cpus[0].samples == 100 and [.spans[].name] == ["two"]' --time 190ms,
	reports a.pmu '[.threads[].tid] == [8] and .spans == []' --thread 'riv*'
	reports a.pmu '[.threads[].comm] == ["app"] and (.spans | length) == 2' -t 7
	reports a.pmu '[.span_tree[].name] == ["two"] and all(.findings[]; .kind != "outlier")' --span two
	refused 1 'lasts only 200 ms' pmupipe report a.pmu --time 1s,2s
	refused 2 'bad --time' pmupipe report a.pmu --time 2s,1s
	refused 1 'none of CPUs 1 was sampled' pmupipe report a.pmu -C 1
	refused 1 "no thread is named 'x'" pmupipe report a.pmu --thread x
	refused 1 "no thread '77' ran" pmupipe report a.pmu --thread 77
	refused 1 "no span named 'x'" pmupipe report a.pmu --span x
}

the_plot_has_a_line_for_each_cpu_and_gaps_stay_empty() {
	capture 'count = i > 1000 ? 70000 : 0' <<-EOF
		state 1100000000 100000 0 1
		sample 1150000000 1 15000000
		ring 1
	EOF
	expect 0 pmupipe report --all a.pmu
	holds out '^ins per second, from 0 \(_\) to 700M \(#\)$'
	holds out '^CPU 0   _{35}..#{35}$'
	holds out '^CPU 1    {35,36}-{18,20}$'
	reports a.pmu '[.cpus[].cpu] == [1]' -C 1
}

colour_is_for_terminals_that_want_it() {
	away $preempted 8
	escape=$(printf '\033')
	export TERM=xterm NO_COLOR=
	expect 0 pmupipe report --all a.pmu
	lacks out "$escape|.{81}"
	"$helpers/on_terminal" pmupipe report --all a.pmu >out
	holds out "$escape.1;31mStall"
	NO_COLOR=1 "$helpers/on_terminal" pmupipe report --all a.pmu >out
	lacks out "$escape"
}

long_work_shows_progress_on_a_terminal() {
	printf '%s\n' 'header 1' 'event 0 1 0x08 ins' 'ramp 10' end | "$helpers/write_capture" >a.pmu
	mkfifo slow
	# Work is long after half a second.
	{ read -r _; sleep 0.5; cat; } <slow >/dev/null &
	"$helpers/on_terminal" pmupipe export a.pmu --format csv -o slow >out
	holds out 'reading +[0-9]+%'
}

run_cases each_way_of_leaving_has_its_cause a_beat_is_found_among_shorter_waits \
	uneven_stalls_are_given_no_period a_thread_is_followed_to_another_cpu \
	lost_switches_make_no_stall late_ticks_are_stalls_but_lost_ones_are_not \
	a_fall_in_the_rate_is_a_stall_but_a_new_phase_is_not a_slow_run_of_a_span_is_an_outlier \
	filters_choose_time_cpu_thread_and_span the_plot_has_a_line_for_each_cpu_and_gaps_stay_empty \
	colour_is_for_terminals_that_want_it long_work_shows_progress_on_a_terminal
