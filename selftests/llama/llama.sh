#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# record --operators on Debian's llama.cpp, with a model of two layers.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

model=$(mktemp)
"$helpers/write_llama" >"$model"

# benchmarked THREADS OPTION...: a prompt of 8 tokens and one token to warm up, and then 8 and 4.
benchmarked() {
	threads=$1
	shift
	expect 0 pmupipe record --operators -o a.pmu "$@" -- \
		llama-bench -m "$model" -p 8 -n 4 -r 1 -t "$threads"
}

# Seven products in each layer, and the output's.
has_all_products='(.operators[] | select(.name == "MUL_MAT") | .count == 7 * 15 and
	(.phases | map([.name, .count])) == [["prompt", 2 * 15], ["generation", 5 * 15]])'
adds_up='((.operators | map(.totals.instructions) | add) + (.barriers.totals.instructions // 0)) /
	([.spans[] | select(.kind == "span") | .totals.instructions] | add) | . > 0.98 and . <= 1'

operators_are_those_of_the_model() {
	benchmarked 1
	reports a.pmu "$has_all_products and ($adds_up)"' and .operator_problems == [] and
		.barriers == null and all(.operators[]; .estimated == false) and
		(.operators[] | select(.name == "RMS_NORM+MUL") | .count) == 7 * 5'
	# Two for each weight but the embedding's, in each of four tokens.
	reports a.pmu '(.operators[] | select(.name == "MUL_MAT") | .values.flops.total) ==
		4 * 2 * (2 * (4 * 256 * 256 + 3 * 256 * 512) + 256 * 512) and
		(.spans[] | select(.name == "generation") | .values.tokens.total) == 4' \
		--span generation --skip 1
	reports a.pmu '(.operators[] | select(.name == "ffn_up-*") | .count) == 14' --by name
	expect 0 pmupipe report a.pmu
	[ "$(wc -l <out)" -le 60 ] || fail "$(cat out)"
}

four_workers_add_up_in_either_way() {
	for way in direct module; do
		benchmarked 4 -e cycles,instructions --span-counters $way
		reports a.pmu "$has_all_products and ($adds_up)"' and .operator_problems == [] and
			.span_counting[0].threads == 4 and .operators[0].imbalance > 0 and
			all(.spans[] | select(.kind == "operator"); .adoptions == 3 * .count)'
	done
	expect 0 pmupipe report a.pmu
	holds out '^Time +Operators: [0-9]+% in MUL_MAT'
	tr -s ' \n' ' ' <out >line
	holds line ' Bound .* The workers waited'
	[ "$(wc -l <out)" -le 60 ] || fail "$(cat out)"
}

the_same_tokens_are_generated() {
	set -- llama-completion -m "$model" -p hello -n 24 -t 2 -s 1 -c 256 --temp 1 --ignore-eos -no-cnv
	# The end of what it prints is sometimes lost at its exit, so compare the tokens that it saves.
	expect 0 "$@" --prompt-cache-all --prompt-cache alone
	[ "$(od -An -tu4 -j8 -N4 alone)" -gt 24 ] || fail "it saved too few tokens: $(cat err)"
	expect 0 pmupipe record --operators -o a.pmu -- "$@" --prompt-cache-all --prompt-cache recorded
	cmp alone recorded
	reports a.pmu '(.spans[] | select(.name == "generation") | .count) >= 23'
}

it_steps_aside_for_other_tensors() {
	LD_PRELOAD=$helpers/other_ggml.so benchmarked 1
	holds out ' tg4 '
	holds err 'lays out its tensors in a way that pmupipe does not know'
	reports a.pmu '.operators == [] and (.operator_problems | length) == 1'
}

sysctl -qw kernel.perf_user_access=1
run_cases operators_are_those_of_the_model four_workers_add_up_in_either_way \
	the_same_tokens_are_generated it_steps_aside_for_other_tensors
