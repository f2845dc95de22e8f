#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# A Cortex-A53, or a core that no table knows. One CPU, under --icount.
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"

common_and_raw_events_count() {
	expect 0 pmupipe record -e cycles,INST_RETIRED:u,r08:u -- "$helpers/spin" 500000000
	reports pmupipe.pmu '.suspect_events == [] and (.cpus[0] |
		(.totals.cycles / .time_ns - 1 | fabs) < 0.001 and
		all(.totals["INST_RETIRED:u", "r08:u"]; (. / 5e8 - 1 | fabs) < 0.001))'
}

a_common_event_that_the_core_lacks_is_not_counted() {
	expect 0 pmupipe record -e cycles,l1d_cache -- true
	holds err "'l1d_cache' is not counted"
	reports pmupipe.pmu '.cpus[0].totals.l1d_cache == null and .suspect_events == []'
}

a_raw_code_that_stays_at_zero_is_pointed_out() {
	expect 0 pmupipe record -e cycles,rc0 -- true
	reports pmupipe.pmu '[.suspect_events[].event] == ["rc0"] and .cpus[0].totals.rc0 == null'
	expect 0 pmupipe report --all
	holds out '^Warning +rc0 stayed at 0: armv8_.* may lack it'
	expect 0 pmupipe stat -e cycles,rc0 -- true
	holds out '^rc0 stayed at 0'
	holds out '^rc0 +not counted'
	lacks out '^cycles stayed'
}

# The A53 is known to lack both, and the second would count another event there.
no_output_has_a_number_for_an_event_that_the_core_lacks() {
	events=cycles,ld_spec,sve_inst_spec
	sysctl -qw kernel.perf_user_access=1
	for option in --span-counters=direct --span-counters=module --no-pmu; do
		expect 0 pmupipe record $option -e $events -o a.pmu -- "$helpers/spans" known
		reports a.pmu '[.cpus[], .threads[], .spans[] | .totals] | length > 1 and
			all(.cycles > 0 and .ld_spec == null and .sve_inst_spec == null)'
	done
	expect 0 pmupipe stat -e $events -- true
	holds out '^ld_spec +not counted'
	expect 0 pmupipe monitor -e $events -o a.prom -d 100ms --duration 150ms
	holds a.prom '^pmupipe_pmu_cycles'
	lacks a.prom '^pmupipe_pmu_.*spec'
}

# Newer cores have counters of 64 bits.
spans_are_exact_both_ways() {
	sysctl -qw kernel.perf_user_access=1
	for way in direct module; do
		expect 0 pmupipe record -e cycles,instructions:u --span-counters $way -o a.pmu -- \
			"$helpers/spans" known_naps
		has_span a.pmu known '(.totals["instructions:u"] / 1e8 - 1 | fabs) < 0.001'
	done
}

counts_pass_32_bits() {
	expect 0 pmupipe record -e cycles,r11 --period 10s -- sleep 25
	reports pmupipe.pmu '.cpus[0] | .time_ns > 25e9 and
		all(.totals[] / .time_ns; (. - 1 | fabs) < 0.001)'
}

the_doctor_finds_nothing_wrong() {
	expect 0 pmupipe doctor
}

# On a core that has it, pointer authentication signs the return addresses.
signed_return_addresses_are_named() {
	expect 0 pmupipe record -g -e cycles --period 100us -- "$helpers/functions" signed
	expect 0 pmupipe export -f folded
	holds out ';signed_frames;signs_too;signs;calls_heavy;heavy [0-9]{3}$'
}

run_cases signed_return_addresses_are_named \
	common_and_raw_events_count a_common_event_that_the_core_lacks_is_not_counted \
	a_raw_code_that_stays_at_zero_is_pointed_out spans_are_exact_both_ways \
	no_output_has_a_number_for_an_event_that_the_core_lacks counts_pass_32_bits \
	the_doctor_finds_nothing_wrong
