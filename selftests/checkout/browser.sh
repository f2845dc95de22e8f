#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The page as a user meets it in Chromium, and the trace as Chromium's own engine reads it.
# shellcheck disable=SC2016 # JavaScript's and jq's dollars
# shellcheck source=selftests/lib/page.sh
. "$(dirname "$0")/../lib/page.sh"

hovering_gives_values_and_says_what_is_not_known() {
	eventful_scene
	open_page
	hovers cpu-0 instructions 1.5 'instructions: 1G per second.*one sample, 1 ms from 0.001000 s'
	hovers cpu-0 ipc 1.5 'ipc: 0.5 per cycle'
	hovers cpu-0 instructions 7 'gap: ticks were lost'
	hovers cpu-0 'CPU 0' 3 'rival 8.*2 ms from 0.002000 s'
	hovers cpu-1 instructions 5 'instructions: not counted'
	hovers cpu-1 instructions 7 'not sampled'
	hovers cpu-2 instructions 5 'instructions: ~500M'
	hovers cpu-2 ipc 5 'ipc: not available'
	hovers thread-7 'spans, depth 1' 6 'long.*5 ms from 0.004000 s'
	click '#choices button' cycles
	hovers cpu-1 cycles 5 'cycles: 2G'
}

only_what_was_counted_has_a_line_and_an_estimates_is_dashed() {
	eventful_scene
	open_page
	sees '[[0.1, 5.9], [6.1, 8.9], [9.1, 9.9]].map(times => inked("cpu-0", "instructions", ...times))' \
		'. == [1, 0, 1]'
	sees '[[0.1, 3.9], [4.1, 9.9]].map(times => inked("cpu-1", "instructions", ...times))' '. == [1, 0]'
	sees 'inked("cpu-2", "instructions", 0.1, 9.9)' '. > 0.4 and . < 0.9'
	sees '[ground("cpu-0", "instructions", 7), ground("cpu-1", "instructions", 7),
		ground("cpu-1", "instructions", 5), ground("cpu-1", "instructions", 1)]' \
		'. == ["gap", "gap", "not counted", "plain"]'
}

a_finding_a_drag_and_the_wheel_zoom_tracks_and_lanes_together() {
	eventful_scene
	open_page
	drag cpu-0 ipc 5 9.99
	click '#scope button' 'Zoom to it'
	evaluate <<<'boxOf(byId("thread-7")).then(() => 0)' >/dev/null
	sees 'shownTimes()' 'map(round) == [5, 10]'
	sees '[inked("cpu-0", "ipc", 5.1, 5.9), inked("cpu-0", "ipc", 6.1, 8.9),
		inked("thread-7", "spans, depth 1", 5.1, 8.9), inked("thread-7", "spans, depth 1", 9.1, 9.9)]' \
		'. == [1, 0, 1, 0]'
	point mouseWheel 'spot("cpu-0", "ipc", 9)' '"deltaX": 0, "deltaY": -120, "modifiers": 2'
	sees 'shownTimes()' 'map(2 * . | round) == [14, 19]'
	click '#findings button' preempted
	sees '[shownTimes(), markedTimes()]' '.[0] == [0, 10] and (.[1] | map(round)) == [2, 4]'
}

tables_sort_and_mark_their_figures() {
	eventful_scene
	open_page
	tab CPUs
	sees 'column("cpus", "instructions")' '. == ["10,000,000", "(50%) 4,000,000", "(40%) ~5,000,000"]'
	click '#cpus th' instructions
	sees 'column("cpus", "CPU")' '. == ["0", "2", "1"]'
	click '#cpus th' instructions
	sees 'column("cpus", "CPU")' '. == ["1", "2", "0"]'
	tab Spans
	click '#spans th' instructions
	click '#spans th' instructions
	sees 'column("spans", "instructions")' '. == ["4,000,000", "not counted"]'
	tab Threads
	click '#threads th' thread
	sees '[column("threads", "thread"), column("threads", "ipc")]' \
		'. == [["(idle)", "(unattributed)", "app", "other", "rival"],
			["n/a", "n/a", "0.50", "n/a", "0.50"]]'
}

filters_apply() {
	eventful_scene
	open_page -C 0 --time 2ms,6ms --span long
	sees '[shownTimes(), groups(), column("spans", "span"), byId("summary").innerText]' \
		'.[:3] == [[2, 9], ["thread-7", "thread-8", "cpu-0"], ["long"]] and
		 (.[3] | contains("--time 2ms,6ms"))'
	hovers cpu-0 instructions 7 'not sampled'
	open_page --thread rival
	sees 'groups().slice(0, -3)' '. == ["thread-8"]'
	hovers cpu-0 instructions 3 'instructions: 1G'
	hovers cpu-0 instructions 1 'instructions: 0 '
}

names_stay_text() {
	awkward_scene
	open_page
	sees 'column("spans", "span")' 'sort == ($texts | sort)'
	click '#spans td' '</script>'
	sees 'byId("run-list").firstChild.textContent' '. == "</script><b>"'
	tab Threads
	click '#scope button' Clear
	click '#toolbar button' All
	sees 'column("threads", "thread")' 'unique == ($texts | sort)'
	click '#more-threads' 'more thread'
	hovers thread-16 'spans, depth 1' 13 '^"bad.+xff'
	hovers thread-12 'spans, depth 1' 5 '^"</script><b>'
	sees '[document.querySelectorAll("b").length, document.scripts.length]' '. == [0, 3]'
}

# Without spans there is no finding, so only the drawing can show it.
one_stall_in_ten_million_samples_can_be_seen() {
	"$helpers/long_capture" 4 2500000 0 0 >a.pmu
	open_page
	sees '[0, 1, 2, 3].map(cpu => dips(`cpu-${cpu}`, "instructions"))' \
		'map(length) == [0, 0, 0, 1] and (.[3][0] - 175005 | fabs) < 300'
	hovers cpu-3 instructions "$(jq '.[3][0]' seen)" 'lowest 10M at 175\.005[01]'
}

a_crowded_page_stays_small_and_keeps_the_samples_around_a_finding() {
	"$helpers/long_capture" 128 4000 5000 5000 >a.pmu
	open_page
	sees 'byId("omissions").innerText' 'contains("4,744 threads have no lane")'
	"$helpers/long_capture" 2 200000 2 5 >a.pmu
	open_page
	click '#findings button' 'took 250'
	sees 'shownTimes()' '.[0] < 14005 and .[1] > 14005.2 and .[1] - .[0] < 3'
	hovers cpu-1 instructions 14005.05 'instructions: 10M.*one sample'
	hovers thread-1001 'spans, depth 1' 14005.02 'number 1>.*250 µs from 14.005000 s'
}

the_trace_is_streamed() {
	"$helpers/long_capture" 2 150000 2 5 >a.pmu
	(ulimit -v 30000 && pmupipe export a.pmu --format chrome) | grep -c '"ph":"C"' >count
	holds count '^900000$'
}

# Leaves in "lanes" what the trace engine of DevTools makes of a.pmu: [process, thread, tree].
read_trace() {
	evaluate >lanes <<-END
		import('./models/trace/trace.js').then(async ({ TraceModel }) => {
			const model = TraceModel.Model.createWithAllHandlers();

			await model.parse(($(pmupipe export a.pmu --format chrome)).traceEvents);
			const { Meta, Renderer } = model.parsedTrace().data ?? model.parsedTrace();
			const tree = ({ entry, children }) =>
				[entry.name, entry.ts / 1000 - 1, entry.dur / 1000, ...children.map(tree)];

			return [...Renderer.processes].flatMap(([pid, { threads }]) =>
				[...threads.values()].map(thread => [Meta.processNames.get(pid)?.args.name,
					thread.name, [...thread.tree?.roots ?? []].map(tree)]));
		})
	END
}

chromiums_trace_engine_reads_the_trace() {
	visit devtools://devtools/bundled/trace_app.html
	eventful_scene
	read_trace
	is_true lanes '[["app", "app", [["short", 0.5, 0.5], ["long", 4, 5]]],
		["app", "app 7 running", [["CPU 0", 0, 2], ["CPU 0", 4, 6]]],
		["CPU 0", "threads", [["app", 0, 2], ["rival", 2, 2], ["app", 4, 6]]],
		["CPU 1", "gaps", [["not sampled", 6, 2]]]] - . == []'
	awkward_scene
	read_trace
	is_true lanes '[.[] | select(.[1] == .[2][0][0])[1]] | length == 8 and any(. == "</script><b>")'
}

start_browser
[ $# -gt 0 ] || set -- hovering_gives_values_and_says_what_is_not_known \
	only_what_was_counted_has_a_line_and_an_estimates_is_dashed \
	a_finding_a_drag_and_the_wheel_zoom_tracks_and_lanes_together \
	tables_sort_and_mark_their_figures filters_apply names_stay_text \
	one_stall_in_ten_million_samples_can_be_seen \
	a_crowded_page_stays_small_and_keeps_the_samples_around_a_finding \
	the_trace_is_streamed chromiums_trace_engine_reads_the_trace
run_cases "$@"
