#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# perf events, for an ordinary user without the module, against loops of known length.
# shellcheck source=selftests/lib/clients.sh
# shellcheck disable=SC2016 # jq's variables, and those of inner shells
. "$(dirname "$0")/../lib/clients.sh"
# shellcheck source=selftests/lib/without_module.sh
. "$helpers/without_module.sh"

user='"instructions:u"'

an_ordinary_user_gets_totals_and_functions() {
	paranoid 2
	expect 0 nobody record -- sh -c "$helpers/spin 500000000; $helpers/spin 500000000"
	holds err 'using perf events, for user space only: the module .* would add'
	[ "$(wc -l <err)" -eq 2 ] || fail "more than that line and the summary: $(cat err)"
	reports pmupipe.pmu "$(within ".target.totals[$user]" 1e9 0.2) and .source == \"perf\" and
		.user_space_only and (.target.estimated | not) and .idle == null and
		.other_namespaces == null and all(.threads[]; .target and .states_ns == null) and
		([.processes[] | select(.comm == \"spin\")] | length == 2 and
			all(.estimated and $(within ".totals[$user]" 5e8 1)))"
	expect 0 nobody record -g -- "$helpers/functions" three 100000000
	reports pmupipe.pmu ".functions[0] | .name == \"heavy\" and
		$(within ".self_totals[$user]" 6e8 8) and .callers[0].name == \"calls_heavy\""
	reports pmupipe.pmu '.threads[0] | (.estimated | not) and .minor_faults > 10'
}

spans_are_exact_beside_a_rival() {
	paranoid 2
	"$helpers/spin" 1000000000000 &
	for access in 0 1; do
		way=perf
		! sysctl -qw kernel.perf_user_access=$access 2>/dev/null || [ $access = 0 ] || way=direct
		expect 0 nobody record -o a.pmu -- "$helpers/spans" known
		has_span a.pmu known ".count == 100 and $(within ".totals[$user]" 1e8 0.1) and
			(.estimated | not)"
		reports a.pmu "[.span_counting[].way] == [\"$way\"]"
	done
	sysctl -qw kernel.perf_user_access=0 2>/dev/null || :
}

time_in_the_kernel_is_not_given_to_user_space() {
	paranoid 2
	expect 0 nobody record -- dd if=/dev/zero of=/dev/null bs=1M count=3000
	reports pmupipe.pmu ".threads[0].kernel_ns > 0.9 * .threads[0].time_ns and
		(.functions[0] | .object == \"[kernel]\" and .self_totals[$user] == 0)"
}

what_is_forbidden_names_the_setting() {
	paranoid 2
	refused 1 "'cycles:k' cannot be counted.*perf_event_paranoid=1" \
		nobody record -e cycles:k -- true
	refused 1 'whole CPUs cannot be counted.*perf_event_paranoid=0' nobody stat -a -- true
	refused 1 'these cores lack it' nobody record -e l3d_cache_refill -- true
	refused 1 "not this user's to count" nobody record -p 1
	expect 0 nobody doctor
	holds out '^note +perf events .*user space'
	sysctl -qw kernel.perf_event_paranoid=3
	refused 1 'forbidden.*sysctl kernel.perf_event_paranoid=2' nobody record -- true
	expect 1 nobody doctor
	[ ! -e pmupipe.pmu ] || fail 'a refusal left a file'
}

events_that_take_turns_are_marked_and_scaled() {
	paranoid 2
	events=instructions
	for copy in a b c d e f g h i; do events=$events,$copy=r8; done
	expect 0 nobody record -e $events -- "$helpers/spin" 1000000000
	reports pmupipe.pmu "(.target | .estimated and all(.coverage[]; . < 0.9) and
			all(.totals[]; $(within . 1e9 2))) and
		all(.cpus[0].totals[]; $(within . 1e9 2)) and any(.findings[]; .cause == \"estimated\")"
}

lost_records_are_counted_and_cost_no_counts() {
	paranoid 2
	expect 0 nobody record --buffer-size 8K --period 100us -- \
		"$helpers/spin" 500000000 --stop-parent
	reports pmupipe.pmu ".cpus[0].lost > 1000 and $(within ".cpus[0].totals[$user]" 5e8 0.2) and
		any(.findings[]; .cause == \"lost\")"
}

throttled_ticks_are_counted() {
	paranoid 2
	rate=$(sysctl -n kernel.perf_event_max_sample_rate)
	sysctl -qw kernel.perf_event_max_sample_rate=1000
	nobody record --period 100us -- "$helpers/spin" 500000000 || :
	sysctl -qw kernel.perf_event_max_sample_rate="$rate"
	reports pmupipe.pmu "(.cpus[0] | .throttled > 3000 and $(within '.samples + .missed' 5000 15)) and
		any(.findings[]; .cause == \"throttled\") and
		$(within ".target.totals[$user]" 5e8 0.2)"
}

the_gate_works_within_a_source_and_not_across() {
	expect 0 pmupipe record -e instructions:u -o module.pmu -- "$helpers/spin" 100000000
	paranoid 2
	for size in 100 101 110; do
		expect 0 nobody record -e instructions:u -o $size.pmu -- "$helpers/spin" ${size}000000
	done
	expect 0 pmupipe diff 100.pmu 101.pmu --fail-above instructions:u=2%
	expect 3 pmupipe diff 100.pmu 110.pmu --fail-above instructions:u=2%
	expect 4 pmupipe diff module.pmu 100.pmu --fail-above instructions:u=2% --json
	holds out 'is from the module, but 100.pmu from perf events in user space only'
}

metrics_are_of_user_space() {
	paranoid 2
	expect 0 nobody stat --json -M ipc -- "$helpers/spin" 100000000
	printed "$(within '.metrics | to_entries[0].value' 1 1)"
	expect 0 nobody record -M ipc -- "$helpers/spin" 100000000
	reports pmupipe.pmu "$(within '.target.metrics["ipc:u"]' 1 1)"
}

run_cases an_ordinary_user_gets_totals_and_functions spans_are_exact_beside_a_rival \
	time_in_the_kernel_is_not_given_to_user_space what_is_forbidden_names_the_setting \
	events_that_take_turns_are_marked_and_scaled lost_records_are_counted_and_cost_no_counts \
	throttled_ticks_are_counted the_gate_works_within_a_source_and_not_across \
	metrics_are_of_user_space
