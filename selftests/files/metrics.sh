#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Formulas and specs, on written captures with known answers.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
# shellcheck source=selftests/lib/written.sh
. "$helpers/written.sh"
# shellcheck source=selftests/lib/specs.sh
. "$helpers/specs.sh"

export PMUPIPE_SPECS=

# Thread 7 runs on a little core r1p2, which lacks refills, and then on a big one.
# Uids: cycles 0 and 1, instructions 2 and 3, backend stalls 4 and 5, refills 7.
capture() {
	{
		cat <<-EOF
			header 1
			note 0 target 7
			midr 0x411fd052
			cores 0 little 0
			midr 0x410fd0b0
			cores 1 big 1
			event 0 2 0x11 cyc
			event 1 2 0x08 instructions
			event 2 2 0x24 stl
			event 3 2 0x03 cache-misses
			state 1000 1000 0 0 2 4
			task 1000 7 7 1 1 1 0 app
			switch 1000 7 7 0
			sample 2000 0 1000 2 500 4 100
			ring 0
			state 2000 1000 0 1 3 5 7
			task 2000 7 7 1 1 1 0 app
			switch 2000 7 7 1
			sample 3000 1 3000 3 6000 5 1500 7 30
			ring 1
		EOF
		span_client 7 cyc stl mul add nop
		span_run 1 1000 2000 1000 100
		span_run 2 2000 2900 2000 1500
		span_run 3 2900 3000 0 0
		span_end
		echo end
	} | "$helpers/write_capture" >a.pmu
}

each_cpu_core_type_thread_and_span_has_metrics() {
	capture
	reports a.pmu '[.metrics[].name] == ["ipc", "backend_stalled_cycles", "l1d_cache_mpki"] and
		[.cpus[].metrics[]] == [0.5, 10, null, 2, 50, 5] and
		[.core_types[].metrics] == [.cpus[].metrics] and
		[.threads[0].core_types[].metrics] == [.cpus[].metrics] and
		[.threads[0].metrics[]] == [1.625, 40, null] and .target.metrics == .threads[0].metrics and
		[.spans[].metrics.backend_stalled_cycles] == [10, 75, null]'
}

the_memory_bound_span_is_named() {
	capture
	expect 0 pmupipe report --all a.pmu -M topdown,cache
	holds out '^span add +n/a +75.0'
	holds out '^Most backend_stalled_cycles: span add, at 75.0 percent of cycles'
	tr '\n' ' ' <out >line
	holds line 'largest part for the program is backend_stalled_cycles, at 40.0 .*-M cache -M tlb'
	lacks out 'nan|inf|.{81}'
}

what_was_not_counted_is_not_available() {
	capture
	reports a.pmu 'all(.cpus[], .threads[], .spans[]; .metrics | length == 3 and all(.[]; . == null))' \
		-M branch -M ipc:u
	refused 2 "unknown metric 'cahce'" pmupipe report a.pmu -M cahce
	refused 2 'bad modifier' pmupipe report a.pmu -M ipc:x
}

only_events_of_the_same_turns_make_a_metric() {
	"$helpers/write_capture" >a.pmu <<-EOF
		header 1
		event 0 1 0x08 instructions
		event 1 1 0x03 refills
		event 2 1 0x08 instructions#2
		event 3 1 0x22 mispredictions
		event 4 1 0x21 branches
		state 1000 1000 0 0 4
		waiting 1000 1 2 3
		state 1400 1000 6 1 2 3
		waiting 1400 0 4
		sample 2000 0 40000 1 6 2 600 3 12 4 100
		ring 0
		end
	EOF
	reports a.pmu '.cpus[0] | .estimated and .metrics ==
		{l1d_cache_mpki: 10, branch_mpki: 20, branch_misprediction_ratio: null}'
	expect 0 pmupipe report --all a.pmu
	holds out '^CPU 0 +~10.0 +~20.0 +n/a$'
}

a_spec_gives_its_own_cores_their_formulas() {
	capture
	telemetry 0xd05 1 2 '100 * (OWN_STALL / (CPU_CYCLES * 4) - -1 / 8) - 2 - 3' >little.json
	telemetry 0xd0b 0 0 'OWN_STALL / CPU_CYCLES * 120' >big.json
	reports a.pmu '[.cpus[].metrics.bound] == [10, null]' --spec little.json
	# One figure for a thread would mix two formulas.
	reports a.pmu '[.cpus[].metrics.bound] == [10, 60] and .threads[0].metrics == {bound: null, free: 1.625}' \
		--spec little.json --spec big.json -M LEVEL_1
	expect 0 pmupipe report --all a.pmu --spec big.json -C 1 -M topdown
	tr '\n' ' ' <out >line
	holds line 'is bound, at 60.0 percent of slots.*-M Deeper -M free'
}

the_revision_is_matched_before_the_part() {
	capture
	mkdir -p specs/deep
	echo '{"title": "a schema"}' >specs/other.json
	telemetry 0xd05 2 0 'CPU_CYCLES * 4' >specs/a.json
	export PMUPIPE_SPECS=specs
	reports a.pmu '.cpus[0].metrics.bound == 4000'
	telemetry 0xd05 0 1 'CPU_CYCLES * 3' >specs/b.json
	reports a.pmu '.cpus[0].metrics.bound == 3000'
	telemetry 0xd05 1 2 'CPU_CYCLES * 2' >specs/deep/c.json
	reports a.pmu '.cpus[0].metrics.bound == 2000'
	reports a.pmu '.cpus[0].metrics.bound == 3000' --spec specs/b.json
}

a_wrong_spec_is_refused() {
	capture
	telemetry 0xd4f 0 0 CPU_CYCLES >other.json
	refused 1 'describes Invented .part 0xd4f., but' pmupipe report a.pmu --spec other.json
	refused 1 'cannot read absent.json' pmupipe report a.pmu --spec absent.json
	refused 1 'a.pmu is not JSON' pmupipe report a.pmu --spec a.pmu
	echo '[]' >list.json
	refused 1 'neither a list of events nor' pmupipe report a.pmu --spec list.json
	for formula in 'CPU_CYCLES +' '(CPU_CYCLES' 'NO_SUCH' 'max(CPU_CYCLES, 1)' '. + CPU_CYCLES' \
		"$(printf '%0500d' 0 | tr 0 '(')"; do
		telemetry 0xd05 1 2 "$formula" >bad.json
		refused 1 'formula of bound' pmupipe report a.pmu --spec bad.json -M bound
	done
}

an_entry_of_a_spec_is_taken_or_named() {
	cat >events.json <<-'END'
		{"cpuid": 269580.0, "events": [{"name": "REAL", "code": 1.0}, {"name": "TEXT", "code": " 017 "},
			{"code": 192, "description": "Nameless."}, {"name": "HALF", "code": 1.5},
			{"name": "NONE"}, {"name": "WIDE", "code": 65536}, {"name": "A B", "code": 2}]}
	END
	expect 0 pmupipe list --spec events.json
	for line in 'real +r01' 'text +r11' 'rc0 +rc0 +Nameless'; do
		holds out "^$line"
	done
	[ "$(cut -d\' -f2 err | xargs)" = 'half none wide a b' ] || fail "$(cat err)"
	telemetry 0xd0c 4 1 x | sed 's/"formula": "x", //' >spec.json
	expect 0 pmupipe list --spec spec.json
	holds err "'bound' is left out, because it has no formula"
	telemetry n1 4 1 x >spec.json
	refused 1 'no number for "part_num"' pmupipe list --spec spec.json
}

list_searches_names_and_descriptions() {
	telemetry 0xd0c 4 1 'OWN_STALL / CPU_CYCLES' >spec.json
	event_list 0x41d0c 225 >events.json
	expect 0 pmupipe list --spec spec.json TEAPOT
	holds out '^own_stall \(event r24\)'
	holds out 'Waits for a \\x1b\[2J teapot'
	expect 0 pmupipe list --spec spec.json metric stuck
	holds out '= OWN_STALL / CPU_CYCLES in percent of slots'
	holds out 'leads to Deeper free'
	expect 0 pmupipe list --spec events.json
	holds out '^own_tick +re1 +Ticks of its own'
	expect 0 pmupipe list mispred
	holds out '^br_mis_pred( -)? \(event r10\)'
	holds out '^branch_mpki( -)? \(metric\)'
	holds out '= br_mis_pred_retired / instructions'
	expect 1 pmupipe list teapot
	holds err 'no event or metric'
}

run_cases each_cpu_core_type_thread_and_span_has_metrics the_memory_bound_span_is_named \
	what_was_not_counted_is_not_available only_events_of_the_same_turns_make_a_metric \
	a_spec_gives_its_own_cores_their_formulas the_revision_is_matched_before_the_part \
	a_wrong_spec_is_refused an_entry_of_a_spec_is_taken_or_named list_searches_names_and_descriptions
