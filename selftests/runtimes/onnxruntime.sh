#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# record --operators on Debian's ONNX Runtime, from Python and from C++.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

models=$(mktemp -d)
(cd "$models" && python3 "$helpers/onnx_network.py" write) || exit
runs='(.operators | map({ (.name): .count }) | add)'

# recorded CMD...: no file is left but the program's own.
recorded() {
	ln -sf "$models/network.onnx" .
	mkdir -p tmp
	TMPDIR=$PWD/tmp expect 0 pmupipe record --operators --period 50us -o a.pmu -- "$@"
	rmdir tmp
}

# agrees_with_its_profile CMD...: which takes "profile" to ask for one.
agrees_with_its_profile() {
	recorded "$@" profile
	own=$(jq -c '[.[].args.op_name // empty] | group_by(.) | map({ (.[0]): length }) | add' own_*.json)
	reports a.pmu "$runs == $own and $runs.Conv == 10 and .operator_problems == []"
	rm own_*.json
}

# is_left_as_it_was CMD...
is_left_as_it_was() {
	expect 0 "$@"
	mv out alone
	recorded "$@"
	cmp alone out
	[ -z "$(find . -name '*_20*.json')" ] || fail "a stray file: $(ls)"
	# The first convolution gives 16 planes of 62 by 62, each from 27 weights.
	reports a.pmu "$runs == $own"' and .operator_problems == [] and
		all(.operators[]; .estimated and .backend == "CPUExecutionProvider") and
		(.spans[] | select(.name == "inference") | .count) == 5 and
		(.spans[] | select(.name == "conv1") | .values.flops.total == 5 * 2 * 16 * 62 * 62 * 27 and
			(.totals.instructions / .time_ns - 1 | fabs) < 0.1)'
	expect 0 pmupipe report a.pmu
	[ "$(wc -l <out)" -le 60 ] || fail "$(cat out)"
}

from_python() {
	agrees_with_its_profile python3 "$helpers/onnx_network.py"
	holds out ' True own_$'
	is_left_as_it_was python3 "$helpers/onnx_network.py" run
}

from_cplusplus() {
	agrees_with_its_profile in-runtimes /share/onnx_network
	is_left_as_it_was in-runtimes /share/onnx_network
	is_left_as_it_was in-runtimes /share/onnx_network leak
}

a_session_that_never_ends_is_named_and_leaves_no_file() {
	recorded python3 "$helpers/onnx_network.py" crash
	holds err 'only when a session is released or the program exits'
}

run_cases from_python from_cplusplus a_session_that_never_ends_is_named_and_leaves_no_file
