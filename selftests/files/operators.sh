#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# What bounds an operator, from counts that no emulator has.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

# with EVENT HIGH LOW: two operators of a million cycles, which count that much of EVENT.
with() {
	"$helpers/write_capture" >a.pmu <<-END
		header 1
		note 0 span_event cycles
		note 1 span_event $1
		peer 0 7 2
		thread 8 cycles $1
		node 1 0 copy-0 1 COPY
		node 2 0 gemm-0 1 GEMM
		run 1 0 1000 2000 3 1000000 $2
		run 2 0 2000 2900 3 1000000 $3
		spans 0 0
		end
	END
}

bounds='(.operators | map([.name, .bound]))'

misses_or_stalls_show_what_memory_bounds() {
	for evidence in 'l2d_cache_refill 10000 9999' 'll_cache_miss_rd 10000 9999' \
		'stall_backend_mem 300000 299999'; do
		# shellcheck disable=SC2086 # a list
		with $evidence
		reports a.pmu "$bounds"' == [["COPY", "memory"], ["GEMM", "core"]]'
	done
	expect 0 pmupipe report --all a.pmu
	holds out '^Bound +Bound by memory: COPY\.$'
}

without_evidence_nothing_is_claimed() {
	with instructions 1000 4000000
	reports a.pmu "$bounds"' == [["COPY", null], ["GEMM", null]]'
	expect 0 pmupipe report --all a.pmu
	holds out '^Bound +To see what is bound by memory, record -M'
}

run_cases misses_or_stalls_show_what_memory_bounds without_evidence_nothing_is_claimed
