#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Operators and values of a runtime that marks its own nodes, and --operators without a runtime.
# shellcheck source=selftests/lib/clients.sh
# shellcheck disable=SC2016 # for the recorded shell
. "$(dirname "$0")/../lib/clients.sh"

runs='(.operators | map({ (.name): .count }) | add)'

recorded() {
	expect 0 pmupipe record --no-pmu -o a.pmu -- "$helpers/own_runtime" "$@"
}

nodes_add_up_by_type_node_shape_and_name() {
	recorded graph
	reports a.pmu "$runs"' == { MATMUL: 10, NORM: 10 } and
		(.operators | map(.share) | add - 1 | fabs) < 1e-9 and .barriers == null and
		all(.operators[]; .backend == "toy" and .estimated == false and .imbalance == null and
			(.phases | map([.name, .count])) == [["step", 10]])'
	has_span a.pmu attn-1 '.kind == "operator" and .type == "MATMUL" and .shape == "[8,16]"'
	reports a.pmu "$runs"' | length == 4 and .["attn-1"] == 5' --by node
	reports a.pmu "$runs"' == { "MATMUL [8,8]": 5, "MATMUL [8,16]": 5, "NORM [8]": 10 }' --by shape
	reports a.pmu "$runs"' | length == 3 and .["attn-*"] == 10' --by Name
	refused 2 'choose type, node, shape or name' pmupipe report a.pmu --by layer
}

the_text_leads_with_operators_and_keeps_names_as_text() {
	recorded graph
	expect 0 pmupipe report a.pmu
	sed '1,/^$/d' out | head -n 1 >first
	holds first '^Operator +share +time +runs'
	holds out '^  step .* tokens'
	lacks out attn-0
	expect 0 pmupipe report a.pmu --sections values
	holds out '^step +10 +tokens '
	expect 0 pmupipe report a.pmu --by node --all
	holds out '^MATMUL attn-0 '
	holds out '^NORM .x1b\[2J<b>".xff'
	lacks out "$(printf '\033')"
}

one_reading_ends_a_span_and_begins_the_next() {
	recorded graph
	expect 0 pmupipe export a.pmu --format csv --table spans
	awk -F, '$5 == "operator" { print $1, $2 }' out | sort -n |
		awk 'NR > 4 && NR % 4 != 1 && $1 == end { n++ } { end = $1 + $2 } END { print n }' >joined
	# Of twelve. A call that must first make room in the ring reads twice.
	[ "$(cat joined)" -ge 6 ] || fail "$(cat out)"
}

values_become_rates() {
	recorded graph
	has_span a.pmu step '.values.tokens.total == 10 and
		(.values.tokens.per_second * .time_ns / 1e10 - 1 | fabs) < 1e-9'
	reports a.pmu '(.operators | map({ (.name): .values.flops.total }) | add) ==
		{ MATMUL: 720000, NORM: null }'
	expect 0 pmupipe dump a.pmu
	holds out 'value path=[0-9]+ start=[0-9]+ amount=120000 unit=flops'
}

skip_leaves_out_the_first_runs_and_not_what_surrounds_them() {
	recorded graph
	reports a.pmu "$runs"' == { MATMUL: 6, NORM: 6 } and
		(.operators[] | select(.name == "MATMUL") | .values.flops.total) == 360000 and
		(.span_tree[:2] | map([.name, .count])) == [["main", 1], ["step", 3]]' --skip 2
	recorded past
	refused 1 'no span is left after --skip 1' pmupipe report a.pmu --skip 1
}

waiting_is_apart_from_work() {
	recorded team
	reports a.pmu "$runs"' == { MATMUL: 10, NORM: 10 } and .barriers.count == 40 and
		(.operators | map(.wait_ns) | add) == .barriers.wait_ns and
		all(.operators[]; .imbalance == .wait_ns / (.wait_ns + .work_ns) and .imbalance > 0)'
	has_span a.pmu attn-1 '.count == 5 and .adoptions == 5'
}

past_runs_keep_their_times() {
	recorded past
	has_span a.pmu inference '.kind == "inference" and .time_ns == 30000 and .self_ns == 10000'
	reports a.pmu '.operators | length == 1 and (.[0] | .name == "Conv" and .count == 10 and
		.time_ns == 20000 and .values.bytes.per_second == 2e9)'
	recorded flood
	reports a.pmu '.clients[0].drops == 0 and
		(.operators[0] | .count == 100000 and .values.bytes.total == 4e8)'
}

a_suspended_span_holds_no_other() {
	recorded suspend
	reports a.pmu '(.span_tree | map([.name, .depth, .count])) == [["first", 0, 1], ["second", 0, 1]]'
	has_span a.pmu first '.values.rows.total == 3'
}

a_program_without_a_runtime_loads_no_adapter_and_record_says_so() {
	LD_PRELOAD=libm.so.6 PYTHONPATH=/mine expect 0 pmupipe record --no-pmu --operators -o a.pmu -- \
		sh -c 'echo "$LD_PRELOAD $PYTHONPATH"; cat /proc/self/maps'
	holds out '^libm.so.6:/.*/preload.so /.*/site:/mine$'
	lacks out 'libpmupipe|ggml.so|onnxruntime.so|torch.so'
	holds err 'No operators were counted.*A static build'
	reports a.pmu '.operators == [] and .clients == [] and (.operator_problems | length) == 1'
	refused 2 'give the command after --' pmupipe record --no-pmu --operators -p $$
}

run_cases nodes_add_up_by_type_node_shape_and_name \
	the_text_leads_with_operators_and_keeps_names_as_text \
	one_reading_ends_a_span_and_begins_the_next values_become_rates \
	skip_leaves_out_the_first_runs_and_not_what_surrounds_them waiting_is_apart_from_work \
	past_runs_keep_their_times a_suspended_span_holds_no_other \
	a_program_without_a_runtime_loads_no_adapter_and_record_says_so
