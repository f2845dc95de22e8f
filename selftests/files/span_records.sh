#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Open spans, detached runs, overhead and losses, in captures with known answers.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
# shellcheck source=selftests/lib/scenes.sh
. "$helpers/scenes.sh"

# written FILE: client 0 is process 7, whose spans may count instructions. The rest is on stdin.
written() {
	{
		printf '%s\n' 'header 1' 'note 0 span_event instructions' 'peer 0 7 2'
		tr ';' '\n'
		echo end
	} | "$helpers/write_capture" >"$1"
}

rows='(.span_tree | map([.name, .count, .unfinished, .time_ns, .self_ns]))'
counts='(.span_tree | map([.name, .totals.instructions, .self_totals.instructions]))'
open='(.unfinished_spans | map([.name, .tid, .start_ns, .open_ns]))'
books='(.clients | map([.recorded, .unfinished, .drops]))'

crashed() {
	written a.pmu <<-END
		thread 8;path 1 0 main;path 2 1 =<b>step
		run 2 0 1100 1200;open 1 0 1000 5000 0;open 2 0 1300 5000 0;spans 0 0
	END
}

an_open_span_is_kept_in_every_output() {
	crashed
	reports a.pmu "$rows"' == [["main", 0, 1, 0, 0], ["=<b>step", 1, 1, 100, 100]] and
		'"$open"' == [["main", 8, 1000, 4000], ["=<b>step", 8, 1300, 3700]] and
		'"$books"' == [[1, 2, 0]] and .unfinished_spans[1].parent == "main" and
		(.findings[] | select(.cause == "unfinished").text | test("was =<b>step"))'
	reports a.pmu '[.spans[].name] == ["=<b>step"] and .spans[0].unfinished == 1' --span '*step'
	expect 0 pmupipe report --all a.pmu
	holds out '^main +7 +8 +0.000001s +4 us$'
	expect 0 pmupipe export a.pmu -f csv
	holds out "^1300,3700,7,8,unfinished,1,'=<b>step,,,3,1\$"
	expect 0 pmupipe export a.pmu -f chrome
	is_true out '[.traceEvents[] | select(.cat == "unfinished") | [.name, .ts, .dur]] ==
		[["main", 1, 4], ["=<b>step", 1.3, 3.7]]'
	expect 0 pmupipe report a.pmu --html a.html
	lacks a.html '=<b>'
	page_data a.html >data
	is_true data '(.tables[6].rows | length == 2) and any(.labels[]; . == "unfinished: main")'
	expect 0 pmupipe dump a.pmu
	holds out '^  open path=2 start=1300 seen=5000$'
}

the_text_has_the_ten_longest() {
	{
		echo 'thread 8;path 1 0 task'
		seq -f 'open 1 1 %g 100 1' 25
		echo 'spans 0 0'
	} | written a.pmu
	expect 0 pmupipe report --sections unfinished a.pmu
	holds out '^15 more were open'
	holds out '^task +7 +8 .* 90 ns$'
	lacks out '^task +7 +8 .* 89 ns$'
	expect 0 pmupipe report a.pmu --all
	[ "$(grep -Ec '^task +7 +8 ' out)" -eq 25 ]
}

a_span_that_ended_meanwhile_is_not_open() {
	written a.pmu <<-END
		thread 8;path 1 0 before;path 2 0 after;path 3 0 twice;path 4 0 left;path 5 0 shared
		run 1 0 10 20;open 1 0 10 15 0
		open 2 0 30 35 0;run 2 0 30 40
		open 3 0 50 55 0;open 3 0 50 65 0
		open 4 0 70 75 0;open 4 1 70 80 4
		open 5 0 90 99 0;run 5 3 91 92 5
		spans 0 0
	END
	reports a.pmu "$open"' == [["twice", 8, 50, 15], ["left", 8, 70, 10], ["shared", 8, 90, 9]]'
}

a_detached_run_meets_its_open_record_in_any_order() {
	written a.pmu <<-END
		thread 8;path 1 0 loop;path 2 1 request;path 3 2 parse
		run 3 0 110 130;open 2 1 100 140 2;open 2 1 150 160 2;open 2 1 150 160 2
		run 1 0 50 200;spans 0 0
		thread 9;run 2 24 100 400 0 20 8;run 2 24 150 250 0 0 8;run 2 24 500 600 0 0 8
		spans 0 1
		open 2 1 500 510 2;run 2 0 700 750;open 2 3 800 810 2;spans 0 0
		peer 1 20 2;thread 20;path 2 0 stranger;open 2 1 100 101 2;spans 1 0
	END
	reports a.pmu "$rows"' == [["loop", 1, 0, 150, 150], ["request", 4, 1, 550, 530],
		["parse", 1, 0, 20, 20], ["stranger", 0, 1, 0, 0]] and
		'"$books"' == [[6, 1, 0], [0, 1, 0]] and '"$open"'[0] == ["request", 8, 150, 10]'
	expect 0 pmupipe export a.pmu -f chrome
	is_true out '[.traceEvents[] | select(.ph == "b" and .cat == "span") | .tid] == [8, 8, 8]'
	expect 0 pmupipe dump a.pmu
	holds out '^  run path=2 start=100 end=400 link=0 detached nested_ns=20 tid=8 was_open$'
}

an_open_record_without_a_name_is_a_drop() {
	echo 'thread 8;open 5 0 1 2 0;open 6 1 1 2 6;open 0 1 1 2 7;spans 0 0' | written a.pmu
	reports a.pmu "$books"' == [[0, 0, 2]] and .clients[0].drop_causes == ["unannounced"]'
}

recursion_under_an_unfinished_run_keeps_its_time() {
	echo 'thread 8;path 1 0 f;path 2 1 f;run 2 0 20 50;open 1 0 10 90 0;spans 0 0' | written a.pmu
	reports a.pmu '.spans | map([.count, .unfinished, .time_ns]) == [[1, 1, 30]]'
}

overhead='thread 8 instructions;overhead 0 10 100 200 300 400 500 600 2'

overhead_is_taken_out_at_every_depth() {
	# The leaf has 50. The middle has 7 of its own, and the top 1000.
	written a.pmu <<-END
		$overhead;path 1 0 top;path 2 1 middle;path 3 2 leaf;path 4 0 empty
		run 3 0x200 3 4 1 60;run 2 0x100 2 5 1 $((10 + 7 + 50 + 308))
		run 1 0 1 6 1 $((10 + 1000 + 57 + 308 + 200));run 4 0 7 8 1 9;spans 0 0
		thread 9 instructions;path 5 0 plain;run 5 0 1 2 1 60;spans 0 0
	END
	reports a.pmu "$counts"' == [["top", 1057, 1000], ["middle", 57, 7], ["leaf", 50, 50],
		["empty", 0, 0], ["plain", 60, 60]]'
	expect 0 pmupipe export a.pmu -f csv
	holds out ',top,1057,,2,$'
	expect 0 pmupipe dump a.pmu
	holds out '^  overhead event=0 inside=10 around=100,200,300,400,500,600 per_name_byte=2 once=0$'
}

an_uncounted_run_costs_its_edges_and_hides_the_self_count() {
	written a.pmu <<-END
		$overhead;path 1 0 top;path 2 1 inner
		run 2 0 2 3;run 1 0 1 4 1 610;run 1 0 5 6 1 50;spans 0 0
	END
	reports a.pmu "$counts"' == [["top", 540, null], ["inner", null, null]]'
	expect 0 pmupipe report --all a.pmu
	holds out '^top +540 +\(50%\) 40$'
}

a_span_that_leaves_the_stack_passes_its_overhead_on() {
	written a.pmu <<-END
		$overhead;path 1 0 top;path 2 1 fiber;path 3 2 leaf
		run 3 0 3 4 1 60;open 0 1 2 5 2;run 2 0 6 9 1 40;run 1 0 1 10 1 1210;spans 0 0
	END
	reports a.pmu "$counts"' == [["top", 1000, 970], ["fiber", 30, 30], ["leaf", 50, 50]] and
		.span_tree[1].self_ns == 3'
}

# loses CAUSE PATTERN: a.pmu says so in the report, its JSON and the gate.
loses() {
	reports a.pmu "any(.findings[]; .cause == \"$1\" and (.text | test(\"$2\")))"
	expect 0 pmupipe report --all a.pmu
	holds out '^Warning'
	expect 4 pmupipe diff a.pmu a.pmu --fail-above time=1% --json
	is_true out "any(.problems[]; .cause == \"dropped_spans\" and (.text | test(\"$2\")))"
}

one_run='thread 8;path 1 0 step;run 1 0 1 2'

drops_are_told_with_cause_and_fix() {
	echo "$one_run;spans 0 0 1 3;spans 0 1 9 5" | written a.pmu
	reports a.pmu '.clients[0] | .drops == 5 and .drop_causes == ["ring_full", "names"]'
	loses dropped 'ring was full: use fewer.*too many names'
	echo "$one_run;spans 0 0 32 1" | written a.pmu
	loses dropped 'at least 1 .*ulimit'
	echo "$one_run;spans 0 0 0 1" | written a.pmu
	reports a.pmu '.clients[0].drop_causes == ["unknown"]'
}

a_stream_without_its_end_is_a_loss() {
	echo "$one_run;spans 0 0;peer 0 7 2" | written a.pmu
	reports a.pmu '.truncated == false and .clients[0].missing_bytes == 0'
	echo "$one_run;spans 0 0;run 1 0 3 4;lose 0;peer 0 7 2" | written a.pmu
	reports a.pmu '.truncated and .clients[0].missing_bytes == 56'
	loses missing_bytes 'too slow'
	echo "$one_run;spans 0 0;peer 1 9 2;lose 1;peer 1 9 2" | written a.pmu
	loses missing_bytes 'too slow'
}

a_dropped_client_is_a_loss() {
	echo "$one_run;spans 0 0;peer 0 7 6" | written a.pmu
	loses malformed 'dropped 1 client'
}

overflow_is_no_longer_than_the_run() {
	written a.pmu <<-END
		thread 8;path 1 0 (too many or too deep)
		run 1 0 30 40;run 1 0 50 60;run 1 0 20 70;run 1 0 10 80;run 1 0 90 100;spans 0 0
	END
	reports a.pmu "$rows"' == [["(too many or too deep)", 5, 0, 80, 80]] and
		.spans[0].time_ns == 80 and .clients[0].overflowed == 5'
	loses overflow '5 spans lost their names'

	# The reader has its own limit on depth.
	awk 'BEGIN {
		print "thread 8"
		for (i = 1; i <= 1010; i++) print "path", i, i - 1, "level" i
		for (i = 1010; i; i--) print "run", i, 0, i, 3000 - i
		print "spans 0 0"
	}' | written a.pmu
	reports a.pmu '[.spans[].time_ns] | max == 2998'
	loses overflow '10 spans'

	awk 'BEGIN {
		print "thread 8;path 1 0 (too many or too deep)"
		for (i = 1; i <= 70000; i++) {
			print "run 1 0", 10 * i, 10 * i + 9
			if (i % 10000 == 0) print "spans 0 0"
		}
		print "run 1 0 1 800001;spans 0 0"
	}' | written a.pmu
	reports a.pmu '.spans[0].time_ns == 800000'
}

spans_alone_are_exported_as_a_timeline() {
	crashed
	expect 0 pmupipe export a.pmu -f pipe -o stream
	lacks err .
	reports stream '(.truncated | not) and .clients[0].pid == 7 and
		'"$rows"' == [["main", 0, 1, 0, 0], ["=<b>step", 1, 1, 100, 100]]'
	written a.pmu <<-END
		spans 0 0;peer 1 8 2;peer 2 9 2
		thread 8;path 1 0 a;path 2 1 b;path 3 2 c
		run 3 0 3 4;run 2 0 2 6;run 2 8 7 30 0 0 8;run 1 0 1 9;run 3 0 13 14;run 2 0 12 16
		run 1 0 11 19;spans 1 0
		$one_run;spans 2 0
	END
	expect 0 pmupipe export a.pmu -f pipe -o second
	holds err 'client 1 and leaves out 1 more.*--client'
	reports second "$rows"' == [["a", 2, 0, 16, 8], ["b", 3, 0, 31, 29], ["c", 2, 0, 2, 2]]'
}

an_empty_export_says_so() {
	echo 'spans 0 0' | written a.pmu
	for options in csv chrome pipe 'pipe --client 0' 'csv --table spans' 'csv --table samples' \
		'csv --table threads' 'csv --table counters'; do
		# shellcheck disable=SC2086 # several words
		expect 0 pmupipe export a.pmu -f $options
		holds err '^pmupipe: nothing to export, since a.pmu has no '
	done
	reports a.pmu '[.findings[].cause] == ["nothing_counted"]'
}

run_cases an_open_span_is_kept_in_every_output the_text_has_the_ten_longest \
	a_span_that_ended_meanwhile_is_not_open a_detached_run_meets_its_open_record_in_any_order \
	an_open_record_without_a_name_is_a_drop recursion_under_an_unfinished_run_keeps_its_time \
	overhead_is_taken_out_at_every_depth an_uncounted_run_costs_its_edges_and_hides_the_self_count \
	a_span_that_leaves_the_stack_passes_its_overhead_on drops_are_told_with_cause_and_fix \
	a_stream_without_its_end_is_a_loss a_dropped_client_is_a_loss \
	overflow_is_no_longer_than_the_run spans_alone_are_exported_as_a_timeline \
	an_empty_export_says_so
