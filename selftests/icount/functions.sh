#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Functions and stacks, against loops of known length.
# shellcheck source=selftests/lib/check.sh
# shellcheck disable=SC2016 # jq's variables
. "$(dirname "$0")/../lib/check.sh"
# shellcheck source=selftests/lib/pace.sh
. "$helpers/pace.sh"

functions=$helpers/functions
period=$((100 * slowness))us

# record ARGUMENT...
record() {
	expect 0 pmupipe record -e cycles,instructions:u --period $period "$@"
}

# counted NAME INSTRUCTIONS PERCENT: a jq filter.
counted() {
	echo "(first(.functions[] | select(.name == \"$1\")).self_totals[\"instructions:u\"] / $2 - 1 |
		fabs) < $3 / 100"
}

# hottest NAME OBJECT: of the last capture. Both are patterns.
hottest() {
	reports pmupipe.pmu ".functions[0] | (.name | test(\"^$1\$\")) and (.object | test(\"$2\$\"))"
}

three_functions_get_their_shares_and_their_callers() {
	[ $slowness = 1 ] || skip "the debug kernel's own work would be a part of these figures"
	record -g -- "$functions" three 100000000
	reports pmupipe.pmu "$(counted heavy 6e8 3) and $(counted medium 3e8 3) and
		$(counted light 1e8 3) and (.functions[:3] | map(.name)) == [\"heavy\", \"medium\", \"light\"]"
	reports pmupipe.pmu 'all(.functions[:3][]; .statistical and .ipc == null and .intervals > 20 and
		.callers[0].name == "calls_" + .name and .callers[0].samples >= 0.97 * .samples) and
		any(.functions[]; .name == "three" and .total_share > 0.98 and .share < 0.001)'
	reports pmupipe.pmu '. as $all | all("cycles", "instructions:u"; . as $event |
		([$all.functions[].self_totals[$event]] | add) == $all.target.totals[$event]) and
		([.functions[].self_ns] | add) == .target.time_ns and
		all(.findings[]; .cause != "frame_pointers")'
	expect 0 pmupipe export -f folded
	holds out ';main;three;calls_medium;medium [0-9]+$'
	reports pmupipe.pmu '[.functions[] | select(.samples > 100) | .name] == ["medium"]' \
		--function 'calls_m*'
	refused 1 "no sample found a function named 'hevy'" pmupipe report --function hevy
	expect 0 pmupipe report --all
	holds out '^heavy +functions +(59|60)\.[0-9]% +(59|60)\.[0-9]%'
	holds out '^  calls_heavy +(59|60)\.[0-9]%'
}

ratios_come_only_from_whole_intervals() {
	expect 0 pmupipe record -e cycles,instructions --period 713us -- "$functions" three 30000000
	reports pmupipe.pmu 'any(.functions[]; .name == "heavy" and .intervals >= 20 and
		(.ipc - 1 | fabs) < 0.001) and
		any(.functions[]; .name == "light" and .samples >= 20 and .intervals < 20 and .ipc == null)'
}

work_in_step_with_the_clock_gets_its_share() {
	[ $slowness = 1 ] || skip "the debug kernel's own work would be a part of these figures"
	expect 0 pmupipe record -e cycles,instructions:u -- "$functions" late_in_step
	reports pmupipe.pmu "$(counted heavy 18e8 3) and $(counted light 6e8 3)"
	# The same work is missed by ticks that keep its step.
	expect 0 pmupipe record -e cycles,instructions:u --period 1ms -- "$functions" in_step
	reports pmupipe.pmu 'all(.functions[]; .name != "light" or .share < 0.1 or .share > 0.5)'
}

functions_are_those_of_a_thread_a_span_or_a_time() {
	record -- sh -c "$functions brief; $functions outliers; true"
	reports pmupipe.pmu "$(counted light 4e7 10) and $(counted heavy 9e6 5) and
		all(.functions[]; .name != \"medium\")" --span works
	reports pmupipe.pmu "$(counted heavy 29e6 5)"
	first=$(jq '[.threads[] | select(.comm == "functions") | .tid] | min' report.json)
	reports pmupipe.pmu "$(counted heavy 2e7 5) and
		([.functions[].self_totals.cycles] | add) == .threads[0].totals.cycles" --thread "$first"
	reports pmupipe.pmu 'all(.functions[]; .name != "medium")' --time ,20ms
}

names_are_demangled() {
	record -- "$functions" mangled
	reports pmupipe.pmu '[.functions[:2][].name] | sort == ["core::fmt::write", "shape::Cube::volume"]'
}

a_library_may_take_the_place_of_another() {
	cp "$helpers/work.so" one.so
	cp "$helpers/work.so" two.so
	record -- "$functions" plugins ./one.so ./two.so ./one.so
	reports pmupipe.pmu '[.functions[:2][] | [.name, .object[-6:],
		(.self_totals["instructions:u"] / 2e7 | round)]] ==
		[["plugin_work", "one.so", 2], ["plugin_work", "two.so", 1]]'
}

programs_may_be_brief_and_exec() {
	record -- sh -c "for i in 1 2 3; do $functions brief; done; exec $functions brief"
	reports pmupipe.pmu "$(counted heavy 8e7 5)"
}

the_loader_and_the_stubs_of_libraries_have_names() {
	record -- sh -c 'for i in $(seq 20); do sqlite3 :memory: "select 1"; done
		sqlite3 :memory: "with recursive n(i) as (select 1 union all
			select i + 1 from n where i < 50000) select sum(i) from n"'
	reports pmupipe.pmu 'any(.functions[]; .object | test("ld-linux")) and
		any(.functions[]; .name == "[plt]" and .samples > 10) and
		all(.functions[]; .name != "[unknown]")'
}

a_binary_may_be_deleted() {
	cp "$functions" gone
	record -- ./gone deleted gone
	hottest heavy /gone
}

a_running_program_may_have_been_deleted_long_ago() {
	cp "$(command -v busybox)" yes
	./yes >/dev/null &
	# shellcheck disable=SC3013 # BusyBox has it
	eventually [ /proc/$!/exe -ef yes ]
	rm yes
	record -p $! --duration 100ms
	kill $!
	reports pmupipe.pmu 'all(.functions[]; .name != "[unknown]") and
		any(.functions[]; .object | endswith("/yes"))'
}

a_container_has_files_of_its_own() {
	mkdir root
	record -- unshare -m sh -c "mount -t tmpfs none root && cp $functions root/inside &&
		root/inside three 20000000"
	hottest heavy /root/inside
}

a_stripped_program_is_named_by_offsets_or_by_its_debug_file() {
	cp "$helpers/functions_stripped" .
	record -- ./functions_stripped brief
	hottest 'functions_stripped[+]0x[0-9a-f]+' /functions_stripped
	reports pmupipe.pmu '.functions[0].self_totals["instructions:u"] > 19e6'
	mkfifo functions.debug
	mkdir .debug
	cp "$helpers/spin" .debug/functions.debug
	record -- ./functions_stripped brief
	hottest 'functions_stripped[+]0x[0-9a-f]+' /functions_stripped
	cp "$helpers/functions.debug" .debug
	record -- ./functions_stripped brief
	hottest heavy /functions_stripped
}

a_jit_may_name_its_code() {
	record -- "$functions" jit 'LazyCompile:*f a.js:1;2'
	hottest 'LazyCompile:[*]f a.js:1;2' '/tmp/perf-[0-9]+.map'
	expect 0 pmupipe export -f folded
	holds out '^LazyCompile:\*f a.js:1:2 [0-9]+$'
	rm /tmp/perf-*.map
	# shellcheck disable=SC2016 # The inner shell expands these.
	record -- sh -c ': >/tmp/perf-$$.map; chown 65534 /tmp/perf-$$.map; exec "$0" jit name 2' \
		"$functions"
	hottest '.unknown.' '.unknown.'
	rm /tmp/perf-*.map
	record -- "$functions" jit
	hottest '.unknown.' '.unknown.'
	reports pmupipe.pmu 'any(.findings[]; .cause == "unknown_functions")'
}

a_jit_may_put_other_code_at_an_address() {
	for mode in a w; do
		record -- "$functions" jit_again $mode
		reports pmupipe.pmu "$(counted first 5e7 3) and $(counted second 1e8 3)"
	done
	rm /tmp/perf-*.map
}

a_jit_may_write_its_map_as_it_exits() {
	expect 0 pmupipe record -e instructions:u -- "$functions" jit_late
	reports pmupipe.pmu "$(counted late 5e7 10)"
	rm /tmp/perf-*.map
}

the_vdso_and_the_kernel_have_names() {
	record -- "$functions" clock
	hottest '.*' '.vdso.'
	record -- dd if=/dev/urandom of=/dev/null bs=64k count=30
	hottest '.*chacha.*' '.kernel.'
	reports pmupipe.pmu '.threads[0] | .kernel_ns > 0.9 * .time_ns and
		.kernel_ns + .user_ns == .time_ns'
}

a_flight_capture_has_its_names() {
	record -g --flight 1s --after 0 --min-interval 0 -- \
		sh -c "for i in 1 2; do $functions brief; kill -USR1 \$PPID; sleep 1; done"
	set -- ./*Z.pmu
	[ $# -eq 2 ] || fail "$# captures"
	for capture; do
		reports "$capture" 'any(.functions[]; .name == "heavy" and .self_ns > 19e6 and .callers != [])'
	done
}

missing_frame_pointers_are_named() {
	record -g -- "$functions" frames
	reports pmupipe.pmu 'any(.findings[]; .cause == "frame_pointers" and
		(.text | test("functions keeps .* keeps_no_frame.*-fno-omit-frame-pointer")))'
}

a_stack_has_a_limit() {
	record -g -- "$functions" deep
	expect 0 pmupipe export -f folded
	holds out '^(descend;){127}heavy [0-9]+$'
	reports pmupipe.pmu 'all(.functions[]; .total_share <= 1)'
}

without_program_counters_there_are_no_functions() {
	expect 0 pmupipe record --no-pc -e cycles -- "$functions" brief
	reports pmupipe.pmu '.functions == [] and .period_ns == 1e6 and
		(.threads[0] | .user_ns == null and .states_ns.running == .time_ns)'
	refused 2 '-g needs program counters: leave out --no-pc' pmupipe record -g --no-pc
}

diff_names_the_function_behind_a_change() {
	[ $slowness = 1 ] || skip "the debug kernel's own work would be a part of these figures"
	record -o a -- sh -c "$functions mangled; $functions brief"
	record -o b -- sh -c "$functions mangled; $functions frames"
	expect 0 pmupipe diff a b --json
	jq -e '.functions_by == "instructions:u" and
		[.functions[] | select(.within_noise | not) | [.name, ((.b - .a) / 1e6 | round)]] ==
		[["heavy", 10]]' out
	expect 0 pmupipe diff a b
	holds out '^heavy +~[0-9.]+M +~[0-9.]+M +\+[0-9.]+M$'
}

# The shares of two samplings differ by chance: that of 25% in 3,500 samples by a point or so.
perf_agrees_on_a_stock_program() {
	set -- sqlite3 :memory: 'with recursive n(i) as (select 1 union all select i + 1 from n
		limit 100000) select count(distinct i * 7 % 1000) from n'
	[ $slowness = 1 ] || skip 'this kernel is too slow for enough samples'
	# With 30,000 samples each, the bound is over four standard errors of the largest share.
	expect 0 pmupipe record -e cycles --period 13us -- "$@"
	perf record -q -e cpu-clock -c 13000 -o perf.data -- "$@"
	# perf sometimes gives one function two rows.
	perf report -q -i perf.data --stdio --sort sym | grep -v ' 0x0' |
		awk 'NF { share[$3] += $1 / 100 } END { for (f in share) print "[\"" f "\"," share[f] "]" }' |
		jq -sc 'sort_by(-.[1])[:5]' >perf.json
	reports pmupipe.pmu "$(cat perf.json)"' as $perf | ($perf | length) == 5 and
		([.functions[] | select(.name | test("[+]0x") | not)][:8] as $ours |
		$ours[0].name == $perf[0][0] and
		all($perf[]; . as [$name, $share] |
			any($ours[]; .name == $name and (.share - $share | fabs) < 0.015)))'
}

run_cases three_functions_get_their_shares_and_their_callers ratios_come_only_from_whole_intervals \
	work_in_step_with_the_clock_gets_its_share functions_are_those_of_a_thread_a_span_or_a_time \
	names_are_demangled a_library_may_take_the_place_of_another programs_may_be_brief_and_exec \
	the_loader_and_the_stubs_of_libraries_have_names \
	a_binary_may_be_deleted a_running_program_may_have_been_deleted_long_ago \
	a_container_has_files_of_its_own a_stripped_program_is_named_by_offsets_or_by_its_debug_file \
	a_jit_may_name_its_code the_vdso_and_the_kernel_have_names a_flight_capture_has_its_names \
	a_jit_may_put_other_code_at_an_address a_jit_may_write_its_map_as_it_exits \
	missing_frame_pointers_are_named a_stack_has_a_limit \
	without_program_counters_there_are_no_functions diff_names_the_function_behind_a_change \
	perf_agrees_on_a_stock_program
