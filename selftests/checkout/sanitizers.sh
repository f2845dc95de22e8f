#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The library, and every C test of the host suite, under the sanitizers.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
top=$(readlink -f "$helpers/../..")

# Instrumented code draws false warnings from GCC.
unset WERROR
# A finding must end the process: the harness leaves by _exit(), with a status of its own.
export UBSAN_OPTIONS=print_stacktrace=1
export TSAN_OPTIONS=halt_on_error=1:die_after_fork=0:atexit_sleep_ms=0

# under NAME SANITIZERS
under() {
	local build=$top/build/$1 flags="-fsanitize=$2 -fno-sanitize-recover=all" source

	make -s -C "$top" -j"$(nproc)" -f tools/user.mk O="$build" CFLAGS="-O0 -g1 $flags" >/dev/null
	# No test here runs the Arm NN network, which is slow to compile.
	make -s -C "$top/selftests" -j"$(nproc)" FOR=host BUILD="$build" USERCFLAGS="-O0 -g1 $flags" \
		--old-file="$build/selftests/lib/armnn_network" \
		KSELFTEST="$("$top/tools/vm/fetch" kernel-tools)/tools/testing/selftests" >/dev/null
	PATH=$build/bin:$PATH
	for source in "$top"/selftests/host/*.c; do
		# Older sanitizers cannot cope with all the layouts that newer kernels choose.
		expect 0 setarch -R "$build/selftests/host/$(basename "$source" .c)"
		lacks err 'Sanitizer|runtime error'
	done
}

address_and_undefined_behaviour() {
	under asan address,undefined
	expect 0 setarch -R "$top/build/asan/selftests/run-suite" files/metrics files/findings \
		files/read_ahead
}

threads() {
	under tsan thread
	expect 0 setarch -R "$top/build/tsan/selftests/run-suite" files/read_ahead
}

run_cases address_and_undefined_behaviour threads
