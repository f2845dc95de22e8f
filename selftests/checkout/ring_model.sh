#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# An x86-64 host hides a missing barrier, so the rings are model-checked, with
# the barriers that their source has.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
top=$(readlink -f "$helpers/../..")

# check MODEL OPTION...
check() {
	spin "${@:2}" -a "$helpers/$1"
	gcc -w -DSAFETY -DNOREDUCE pan.c -o pan
	./pan >verdict
}

# verify WRITER_ACQUIRES WRITER_RELEASES READER_ACQUIRES READER_RELEASES
verify() {
	check ring.pml -DWRITER_ACQUIRES="$1" -DWRITER_RELEASES="$2" -DREADER_ACQUIRES="$3" \
		-DREADER_RELEASES="$4"
}

# verify_overwriting WRITER_FENCES READER_FENCES
verify_overwriting() {
	check overwriting_ring.pml -DWRITER_FENCES="$1" -DREADER_FENCES="$2"
}

# has FILE TEXT: prints 1 or 0.
has() {
	grep -qF -- "$2" "$top/$1" && echo 1 || echo 0
}

the_modules_ring_is_sound() {
	verify "$(has kmod/ring.c 'smp_load_acquire(&ring->consumer->tail)')" \
		"$(has kmod/ring.h 'smp_store_release(&ring->producer->head')" \
		"$(has libshim/device/device.h 'producer->head, __ATOMIC_ACQUIRE')" \
		"$(has libshim/device/device.h 'consumer->tail, ring->tail, __ATOMIC_RELEASE')"
	holds verdict 'errors: 0$'
}

the_rings_of_spans_are_sound() {
	verify "$(has libshim/profiler/ring.c '(&shared->tail, __ATOMIC_ACQUIRE')" \
		"$(has libshim/profiler/ring.h 'cursor_to_head, __ATOMIC_RELEASE')" \
		"$(has tools/pmupipe/record/server/span_reader.c 'shared->head, __ATOMIC_ACQUIRE')" \
		"$(has tools/pmupipe/record/server/span_reader.c 'ring->tail, __ATOMIC_RELEASE')"
	holds verdict 'errors: 0$'
}

each_barrier_is_needed() {
	for barriers in '0 1 1 1' '1 0 1 1' '1 1 0 1' '1 1 1 0'; do
		# shellcheck disable=SC2086 # four words
		verify $barriers
		holds verdict 'assertion violated'
	done
}

a_copy_of_an_overwriting_ring_is_whole_only_with_both_barriers() {
	verify_overwriting "$(has kmod/ring.c 'smp_wmb();')" \
		"$(has libshim/device/flight.c 'thread_fence(__ATOMIC_ACQUIRE)')"
	holds verdict 'errors: 0$'
	verify_overwriting 0 1
	holds verdict 'assertion violated'
	verify_overwriting 1 0
	holds verdict 'assertion violated'
}

run_cases the_modules_ring_is_sound the_rings_of_spans_are_sound each_barrier_is_needed \
	a_copy_of_an_overwriting_ring_is_whole_only_with_both_barriers
