#!/bin/sh
# SPDX-License-Identifier: MIT
# What counting each operator costs llama.cpp, on a model whose operators are as small as can be.
# shellcheck source=tools/bench/lib.sh
. "$(dirname "$0")/../lib.sh"

three=cycles,instructions:u,r23
callback=$(dirname "$0")/../peers/llama_callback.so
tokens=128 repeats=5

# timed LABEL PREFIX...: sets longer, in percent. The recorder shares the CPU, and so is included.
timed() {
	label=$1
	shift
	rm -f capture
	"$@" llama-bench -m model.gguf -p 0 -n $tokens -r $repeats -t 1 -o json >figures 2>log ||
		die "$label failed: $(cat log)"
	each=$(jq ".[0].avg_ns / $tokens" figures)
	alone=${alone:-$each}
	longer=$(calculate "100 * ($each / $alone - 1)")
	row "$label" "$(rounded "$each" 0)" "$(rounded "$longer" 1)%"
}

# counted WAY: a node that was dropped, or not counted, would be cheap.
counted() {
	timed "record --operators, $1" pmupipe record --operators -o capture -e $three --span-counters "$1" --
	pmupipe report --json capture | jq -e ".operators[0] | .name == \"MUL_MAT\" and
		.count == 15 * ($tokens * $repeats + 1) and all(.coverage[]; . == 1)" >/dev/null ||
		die "not every node was counted in the $1 way"
}

called_back() {
	timed "evaluation callback, $1" pmupipe record -o capture -e $three --span-counters "$1" -- \
		env LD_PRELOAD="$callback"
}

sysctl -qw kernel.perf_user_access=1
/usr/local/selftests/lib/write_llama >model.gguf

row "llama-bench, in $unit" "a token" longer
timed alone
called_back direct
called_back module
counted direct
direct=$longer
counted module

targets
at_most "direct, percent longer" "$direct" 8
at_most "through the module, percent longer" "$longer" 25
conclude
