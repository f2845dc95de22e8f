#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The page's tables, runs and flame graph, on captures of real programs, against the JSON.
# shellcheck disable=SC2016 # JavaScript's and jq's dollars
# shellcheck disable=SC2119 # open_page needs no options
# shellcheck source=selftests/lib/page.sh
. "$(dirname "$0")/../lib/page.sh"

captures=$(mktemp -d)
"$top/tools/vm/cc" -O2 "$top/tools/examples/armnn_network.cpp" -larmnn -o "$captures/network" || exit
"$top/tools/vm/run" --icount --share "$captures" -- sh -c '
	record="pmupipe record -e cycles,instructions"
	$record -g --period 100us -o service -- sh -c "sleep 0.01; exec example-service" &&
	$record -o runtime -- /usr/local/selftests/lib/own_runtime graph &&
	$record -o armnn -- ./network 5' >&2 || exit
json=(--slurpfile json report.json)

# recorded NAME: opens its page, and sets $worker to the group of the service's thread.
recorded() {
	cp "$captures/$1" a.pmu
	reports a.pmu true
	worker=thread-$(jq 'first(.threads[] | select(.comm == "worker").tid) // 0' report.json)
	open_page
}

the_tables_have_the_figures_of_the_json() {
	recorded service
	for _ in whole selected; do
		tab Spans
		sees 'figures("spans")' 'map([.span, .time, .self, .runs, .instructions]) | sort ==
			($json[0].span_tree | map([.name, .time_ns, .self_ns, .count, .totals.instructions]) |
				sort)' "${json[@]}"
		sees 'indents("spans")' '.[0] < .[1] and .[1] == .[3]'
		tab Threads
		sees 'figures("threads")' 'map(select(.tid > 0) | [.tid, .time, .switches, .cycles]) | sort ==
			($json[0].threads | map([.tid, .time_ns, .switches, .totals.cycles]) | sort)' "${json[@]}"
		sees 'figures("threads")' '(.[0] | .thread == "example-service" and .tid == 0 and
			.time == $json[0].processes[0].time_ns) and
			any(.thread == "(idle)" and .time == $json[0].idle.time_ns)' "${json[@]}"
		tab Functions
		sees 'figures("functions")' 'map(select(.samples > 2) | [.function, .samples]) | sort ==
			($json[0].functions | map(select(.samples > 2) | [.name, .samples]) | sort)' "${json[@]}"
		evaluate <<<'timeline.select(timeline); 0' >/dev/null
	done
	recorded runtime
	for _ in whole selected; do
		sees 'figures("operators")' 'map([.operator, .time, .runs, .instructions]) ==
			($json[0].operators | map([.name, .time_ns, .count, .totals.instructions]))' "${json[@]}"
		evaluate <<<'timeline.select(timeline); 0' >/dev/null
	done
}

a_selection_says_who_spent_it() {
	eventful_scene
	open_page
	drag cpu-0 'CPU 0' 1.1 5
	sees 'shownTimes()' '. == [0, 10]'
	sees 'figures("spans")' 'map([.span, (.time / 1e6 | round)]) == [["long", 1]]'
	sees 'column("spans", "instructions")' '.[0] | startswith("~")'
	tab Threads
	sees 'figures("threads")' 'map([.thread, (.time / 1e6 | round)]) | sort ==
		[["(idle)", 4], ["app", 2], ["other", 4], ["rival", 2]]'
	press Escape
	sees 'figures("threads")' 'any(.thread == "app" and .time == 8e6)'
}

a_span_is_found_by_name_and_its_runs_are_stepped_through() {
	recorded service
	pmupipe export a.pmu --format csv --table spans | jq -Rs '[split("\n")[] | split(",") |
		select(.[6] == "look up") | { time: (.[1] | tonumber), cycles: .[7] }]' >runs
	press /
	ask Input.insertText '{"text": "LOOK"}' >/dev/null
	sees 'column("spans", "span")' '. == ["request", "look up"]'
	press Enter
	slowest='($runs[0] | map(.time) | index(max)) as $at | . == $runs[0]'
	sees 'lengthOf(timeline.selection)' "${slowest}[\$at].time" --slurpfile runs runs
	sees '[...byId("bars").children].map(bar => parseInt(bar.title.replace(",", "")))' \
		'add == 300 and last == 1'
	press n
	sees 'lengthOf(timeline.selection)' "${slowest}[\$at + 1].time" --slurpfile runs runs
	click '#runs button' Previous
	click '#runs button' Previous
	sees 'lengthOf(timeline.selection)' "${slowest}[\$at - 1].time" --slurpfile runs runs
	click '#runs button' Slowest
	hovers "$worker" 'spans, depth 2' "$(evaluate <<<'(timeline.selection.start + 1e6) / 1e6')" 'look up'
	tr -d , <tooltip >plain
	holds plain "$(jq -r 'max_by(.time) | "exactly \(.time) ns.*cycles: \(.cycles)"' runs)"
	press w
	sees 'byId("tooltip").hidden' .
}

a_slow_run_stands_beside_an_ordinary_one() {
	recorded service
	click '#findings button' 'request took'
	sees 'isInSight("'"$worker"'")' .
	sees 'column("comparison", "")' 'map(select(test("^(span|function) ")))[:2] ==
		["span look up", "function rehash"]'
	sees '[...document.querySelectorAll(".nest")].map(nest => nest.firstChild.offsetWidth)' \
		'.[0] > 10 * .[1] and .[1] > 0'
	tab Functions
	sees 'column("functions", "function")[0]' '. == "rehash"'
}

the_flame_graph_follows_the_selection() {
	recorded service
	tab Flame
	point mouseMoved 'frameSpot("serve")'
	sees 'byId("tooltip").innerText.replace(",", "")' 'contains("\($json[0].functions[] |
		select(.name == "serve").total_samples) samples")' "${json[@]}"
	click '#findings button' 'look up took'
	tab Flame
	sees 'panel.flame.boxes.map(({ frame }) => frame.function[0])' 'index("rehash") and (index("reply") | not)'
	point mousePressed 'frameSpot("rehash")' "$left"
	point mouseReleased 'frameSpot("rehash")' "$left"
	sees 'panel.flame.boxes.filter(({ frame }) => ["all", "rehash"].includes(frame.function[0]))
		.map(({ width }) => width)' '.[0] == .[1]'
}

a_link_shows_the_same_view() {
	recorded service
	click '#findings button' 'request took'
	press n
	press w
	click '#choices button' cycles
	state='[shownTimes().map(time => time.toFixed(3)), timeline.selection, byId("pane").innerText, chosenTracks()]'
	evaluate <<<"$state" >before
	go_to "$(evaluate <<<'settledAddress()' | jq -r .)"
	sees "$state" '. == $before[0]' --slurpfile before before
	go_to "file://$PWD/a.html#view=x_1&selection=9_1&tab=%3Cb%3E&span=none&sort=a&tracks=99&threads=0"
	sees '[timeline.isZoomed, timeline.selection, panel.tab]' '. == [false, null, "Spans"]'
}

a_finding_brings_its_thread_into_sight() {
	"$helpers/long_capture" 2 20000 40 5 >a.pmu
	open_page
	thread=thread-$(pmupipe report a.pmu --json | jq '.findings[0].tid')
	evaluate <<<'boxOf(byId("cpu-1")).then(() => 0)' >/dev/null
	sees "isInSight('$thread')" 'not'
	click '#findings button' 'took 250'
	sees "isInSight('$thread')" .
	sees '(list => list.scrollHeight - list.clientHeight)(byId("findings"))' '. == 0'
}

counters_and_marks_are_as_in_the_text() {
	recorded armnn
	sees 'column("operators", "instructions")' 'any(startswith("?"))'
	tab Spans
	sees 'column("spans", "median")[0]' 'startswith("~")'
	tab Counters
	sees 'figures("counters").filter(row => row.total).map(row => [row.counter, row.total])' \
		'length > 0 and . - ($json[0].counters | map([.name, .total])) == []' "${json[@]}"
}

thinned_figures_say_so() {
	"$helpers/long_capture" 4 250000 4 4 >a.pmu
	open_page
	drag cpu-0 instructions 5003 15007
	sees '[byId("scope-text").innerText, column("spans", "runs")]' \
		'(.[0] | contains("thinned")) and any(.[1][]; startswith("~"))'
	sees '[total(column("spans", "runs").map(text => Number(text.replace(/[~,]/g, "")))),
		lengthOf(timeline.selection)]' '.[0] / (4 * .[1] / 1e5) - 1 | fabs < 0.001'
	press Escape
	sees 'byId("scope-text").innerText' 'contains("thinned") | not'
}

keys_zoom_about_the_pointer_and_move() {
	eventful_scene
	open_page
	point mouseMoved 'spot("cpu-0", "CPU 0", 8)'
	press w
	sees 'shownTimes()' 'map(round) == [4, 9]'
	press ArrowLeft
	sees 'shownTimes()' 'map(4 * . | round) == [11, 31]'
	press Escape
	sees 'shownTimes()' '. == [0, 10]'
}

the_theme_follows_the_desktop_and_neighbours_differ() {
	printf '%s\n' 'header 1' 'peer 0 7 2' 'thread 8' 'path 1 0 step1' 'path 2 0 step2' \
		'run 1 0 1000000 2000000' 'run 2 0 2000000 3000000' 'spans 0 0' end |
		"$helpers/write_capture" >a.pmu
	for theme in dark light; do
		ask Emulation.setEmulatedMedia \
			"{\"features\": [{\"name\": \"prefers-color-scheme\", \"value\": \"$theme\"}]}" >/dev/null
		open_page
		sees 'lightness(document.body) < 0.5' ". == (\"$theme\" == \"dark\")"
		sees '[0.9, 1.9].map(time => colourAt("thread-8", "thread 8", shownTimes()[0] + time))' \
			'transpose | map(.[0] - .[1] | fabs) | add > 80'
	done
}

start_browser
trap 'stop_browser; rm -rf "$captures"' EXIT
run_cases the_tables_have_the_figures_of_the_json a_selection_says_who_spent_it \
	a_span_is_found_by_name_and_its_runs_are_stepped_through \
	a_slow_run_stands_beside_an_ordinary_one the_flame_graph_follows_the_selection \
	a_link_shows_the_same_view a_finding_brings_its_thread_into_sight \
	counters_and_marks_are_as_in_the_text thinned_figures_say_so \
	keys_zoom_about_the_pointer_and_move the_theme_follows_the_desktop_and_neighbours_differ
