#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# report --html and export --format chrome, as far as they can be checked without a browser.
# shellcheck disable=SC2016 # jq's variables
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
# shellcheck source=selftests/lib/scenes.sh
. "$helpers/scenes.sh"

the_page_is_one_file_with_its_librarys_licence() {
	eventful_scene
	expect 0 pmupipe report a.pmu --html a.html
	[ ! -s out ] || fail "it printed: $(cat out)"
	holds a.html '@license .*dygraphs.*MIT'
	lacks a.html 'sourceMappingURL|<link|<script src'
	pmupipe report - --html - <a.pmu | cmp - a.html
}

mistakes_leave_every_file_as_it_was() {
	eventful_scene
	cp a.pmu b.pmu
	echo earlier >a.html
	refused 1 'b.pmu is a capture' pmupipe report a.pmu --html b.pmu
	refused 1 'b.pmu is a capture' pmupipe report --html b.pmu
	refused 1 'b.pmu is a capture' pmupipe export a.pmu --format chrome -o b.pmu
	refused 1 'cannot write no/a.html.*--html' pmupipe report a.pmu --html no/a.html
	refused 1 'cannot write /dev/full' pmupipe report a.pmu --html /dev/full
	refused 2 'one at a time' pmupipe report a.pmu --html a.html --json
	refused 2 'needs a file' pmupipe report a.pmu --html --flat
	refused 2 'goes with --format csv' pmupipe export a.pmu --format chrome --table spans
	refused 1 'no span named' pmupipe report a.pmu --html a.html --span none
	cmp a.pmu b.pmu
	holds a.html '^earlier$'
}

# In is_true: slices(CATEGORY) and values(NAME; CPU), with times in ms since the start.
trace='def ms: . / 1000 - 1;
	def slices($category): [.traceEvents[] | select(.cat == $category) |
		[.name, (.ts | ms), (.ts + .dur | ms)]];
	def values($name; $cpu):
		(.traceEvents[] | select(.args.name == "CPU \($cpu)").pid) as $pid |
		[.traceEvents[] | select(.ph == "C" and .pid == $pid and .name == $name) |
			[(.ts | ms), .args[]]];'

the_trace_has_spans_and_threads() {
	eventful_scene
	expect 0 pmupipe export a.pmu --format chrome
	is_true out "$trace"'slices("span") == [["short", 0.5, 1], ["long", 4, 9]] and
		[.traceEvents[] | select(.cat == "span") | [.pid, .tid, .args]] ==
			[[7, 7, {}], [7, 7, {instructions: 4000000}]] and
		(slices("thread") | sort) ==
			[["app", 0, 2], ["app", 4, 10], ["other", 0, 6], ["rival", 2, 4]] and
		[.traceEvents[] | select(.cat == "running" and .pid == 7).args.left] ==
			["preempted", null]'
}

the_trace_marks_gaps_and_estimates_and_makes_up_no_zero() {
	eventful_scene
	expect 0 pmupipe export a.pmu --format chrome
	is_true out "$trace"'values("~instructions"; 1) == [[0, 1e9], [1, 1e9], [2, 1e9], [3, 1e9]] and
		values("~instructions"; 2) == [[0, 5e8]] and values("~ipc"; 2) == [] and
		(values("~ipc"; 0) | map(.[1]) | unique) == [0.5] and
		(slices("gap") | sort) == [["not available", 0, 10], ["not available", 4, 10],
			["not counted", 4, 10], ["not sampled", 6, 8], ["ticks lost or late", 6, 9]]'
	awkward_scene
	expect 0 pmupipe export a.pmu --format chrome
	is_true out "$trace"'values("instructions"; 0)[0] == [0, 500000]'
}

a_clients_counters_and_layers_need_no_pmu() {
	"$helpers/armnn_network" 1 a.stream >/dev/null 2>&1
	expect 0 pmupipe export a.stream --format chrome
	is_true out '.traceEvents | any(.cat == "layer") and any(.cat == "inference")'
	"$helpers/mock_client" file >b.stream
	expect 0 pmupipe export b.stream --format chrome
	is_true out "[.traceEvents[] | select(.ph == \"C\")] | length > 0 and
		length == $(pmupipe export b.stream --format csv | sed 1d | wc -l)"
	pmupipe report a.stream --html a.html
	page_data a.html >data
	is_true data '.cpus == [] and .slices != "" and (.tables[1].rows | length > 1)'
}

run_cases the_page_is_one_file_with_its_librarys_licence mistakes_leave_every_file_as_it_was \
	the_trace_has_spans_and_threads the_trace_marks_gaps_and_estimates_and_makes_up_no_zero \
	a_clients_counters_and_layers_need_no_pmu
