#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What a program gets by linking the library.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
top=$(readlink -f "$helpers/../..")
built=$top/build/host

make -s -C "$top" >/dev/null || exit

# producer_symbols_in PROGRAM
producer_symbols_in() {
	nm -g --defined-only -j "$built"/obj/libshim/producer/*.o | sort -u >producer
	nm -j "$1" | sort -u | comm -12 - producer
}

using_only_the_device_links_none_of_the_producer() {
	producer_symbols_in "$built/bin/example-runtime" >linked
	holds linked '^pmupipe_service_start$'
	producer_symbols_in "$built/bin/example-ipc" >linked
	lacks linked .
	nm "$built/bin/example-ipc" >symbols
	holds symbols ' T pmupipe_device_start$'
	lacks symbols ' (pthread_create|socket|connect)(@|$)'
}

using_only_spans_links_little() {
	printf '#include <pmupipe.h>\nint main(void) { PMUPIPE_SPAN("all"); }\n' >app.c
	expect 0 gcc -O2 -I"$top/libshim/include" app.c "$built/lib/libpmupipe.a" -pthread -o app
	nm app >symbols
	lacks symbols ' (pmupipe_service_start|pthread_create|[mc]alloc)(@|$)'
	[ "$(uname -m)" = x86_64 ] || skip 'the limit is for a program without the code for counters'
	read -r text _ < <(size app | tail -n 1)
	[ "$text" -le 24000 ] || fail "$text bytes of text"
}

the_shared_library_exports_what_the_headers_declare() {
	gcc -fsyntax-only -aux-info prototypes -x c "$top/libshim/include/pmupipe.h"
	sed -n 's/.*\bextern [^(]*\b\(pmupipe_\w*\) (.*/\1/p' prototypes | sort -u >declared
	holds declared '^pmupipe_counter_add$'
	nm -D --defined-only -j "$built/lib/libpmupipe.so" | sed 's/@.*//' | sort -u >exported
	comm -23 declared exported >missing
	lacks missing .
}

# QEMU retires each instruction at once, and has no fixed instruction counter.
what_the_emulator_cannot_show_is_in_the_code() {
	expect 0 flock "$top/build/.lock" make -s -C "$top" guest guest-module
	aarch64-linux-gnu-objdump --disassemble=end_counted "$top/build/guest/lib/libpmupipe.so" >code
	grep -Ewo 'isb|cntvct_el0|pmevcntr0_el0' code | xargs | sed 's/ *isb cntvct_el0 *//' >order
	holds order '^isb pmevcntr0_el0$'
	aarch64-linux-gnu-objdump --disassemble=pmupipe_tick "$top/build/kmod-6.12/pmupipe.ko" >code
	holds code 'mrs.*(s3_3_c9_c4_0|pmicntr_el0)'
}

each_header_serves_cplusplus_on_its_own() {
	for header in "$top"/libshim/include/pmupipe/*.h; do
		expect 0 aarch64-linux-gnu-g++ -fsyntax-only -Wall -Wextra -Werror -x c++ "$header"
	done
	cat >app.cpp <<-EOF
		#include <pmupipe.h>
		int main()
		{
			pmupipe_service *service = pmupipe_service_default();
			// No function may hide a type.
			pmupipe_service_stats stats = { sizeof(stats) };
			pmupipe_service_state state = pmupipe_service_get_state(service);
			const pmupipe_span_handle *span = pmupipe_span_current();

			return state + !span + pmupipe_service_get_stats(service, &stats) +
			       pmupipe_counter_register_standard(service) +
			       pmupipe_backend_register_pmu(service, nullptr) +
			       pmupipe_timeline_is_active(service);
		}
	EOF
	expect 0 "$top/tools/vm/cc" -Wall -Werror app.cpp -o app
}

run_cases using_only_the_device_links_none_of_the_producer using_only_spans_links_little \
	the_shared_library_exports_what_the_headers_declare what_the_emulator_cannot_show_is_in_the_code \
	each_header_serves_cplusplus_on_its_own
