#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Programs and captures from earlier releases keep working.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
top=$(readlink -f "$helpers/../..")
released=$top/selftests/released
PATH=$top/build/host/bin:$PATH

make -s -C "$top" >/dev/null || exit

the_library_keeps_its_abi() {
	expect 0 "$released/library-abi" check
	lacks "$released/libpmupipe.abi" "class-decl name='pmupipe_service' size"
	sed "/name='pmupipe_stats'/,/class-decl>/s/offset-in-bits='128'/offset-in-bits='136'/" \
		"$released/libpmupipe.abi" >planted.abi
	RECORDED_ABI=$PWD/planted.abi expect 4 "$released/library-abi" check
	holds out 'pmupipe_stats'
}

the_device_keeps_its_layout() {
	for cc in gcc aarch64-linux-gnu-gcc; do
		expect 0 $cc -fsyntax-only -I"$top/uapi" "$released/uapi_layout.c"
	done
	cp "$top"/uapi/*.h .
	sed -i 's/__u16 departure/__u32 departure/' pmupipe_packet.h
	expect 1 gcc -fsyntax-only -I. "$released/uapi_layout.c"
	holds err 'pkt_switch.departure'
}

# Prints the keys of kept JSON that the new one lacks or has changed. New keys are no break,
# and sentences may improve. Adding 0 makes jq 1.7 compare doubles, and not their digits.
changed_keys() {
	jq -rn --slurpfile kept "$1" --slurpfile now "$2" '[$kept[0], $now[0]] | (.. | numbers) += 0 |
		(.. | objects | (.text, .why_not_direct) | strings) |= "a sentence" | . as [$old, $new] |
		$old | paths(scalars | true) | . as $path |
		select(($old | getpath($path)) != ($new | getpath($path))) | join(".")'
}

a_capture_of_each_format_opens_whole() {
	versions=$(sed -n 's/^#define PMUPIPE_FILE_VERSION\w*\s*//p' "$top/libshim/codec/chunk.h" | tail -n 1)
	for version in $(seq "$versions"); do
		capture=$released/format-$version.pmu
		reports "$capture" '.truncated == false and .cpus[0].samples > 0 and
			all(.threads, .spans, .counters, .metrics; length > 0)'
		changed_keys "${capture%.pmu}.json" report.json >changed
		lacks changed .
		for format in csv chrome pipe; do
			expect 0 pmupipe export "$capture" --format $format -o "exported.$format"
			lacks err .
		done
	done
	jq '.cpus[0].totals.cycles += 1' report.json >planted.json
	changed_keys "${capture%.pmu}.json" planted.json >changed
	holds changed '^cpus.0.totals.cycles$'
}

a_capture_from_perf_events_opens_whole() {
	reports "$released/perf-source.pmu" '.truncated == false and .source == "perf" and
		all(.threads, .spans, .functions, .operators; length > 0)'
	changed_keys "$released/perf-source.json" report.json >changed
	lacks changed .
}

# Every command and option that a release has shown in its help.
the_command_keeps_its_options() {
	while read -r command options; do
		expect 0 pmupipe "$command" --help
		for option in $options; do
			holds out "(^|[ ,])$option([ ,=[]|\$)"
		done
	done <"$released/options"
}

diff_keeps_its_keys() {
	cp "$released/format-1.pmu" .
	expect 0 pmupipe diff format-1.pmu format-1.pmu --fail-above time=1% --json
	changed_keys "$released/diff.json" out >changed
	lacks changed .
}

# It is built from history, with the release's own header and library.
a_program_of_the_last_release_is_still_recorded() {
	git -C "$top" archive "$(cat "$released/commit")" libshim uapi 2>/dev/null | tar x 2>/dev/null ||
		skip 'this checkout lacks the history'
	flags=(-O1 -D_GNU_SOURCE -DPMUPIPE_VERSION='"0"' -Iuapi -Ilibshim -Ilibshim/include -pthread)
	cat >app.c <<-EOF
		#include <pmupipe.h>
		int main(void)
		{
			PMUPIPE_SPAN("outer");
			for (int i = 0; i < 5; i++) {
				PMUPIPE_SPAN("inner");
			}
		}
	EOF
	gcc "${flags[@]}" app.c libshim/*/*.c -luring -o static
	gcc "${flags[@]}" app.c -L"$top/build/host/lib" -lpmupipe -o shared
	for program in static shared; do
		LD_LIBRARY_PATH=$top/build/host/lib expect 0 pmupipe record --no-pmu -o a.pmu -- ./$program
		reports a.pmu '[.span_tree[] | .name, .count] == ["outer", 1, "inner", 5]'
	done
}

# It would take compressed chunks for damage, and report what is left.
the_release_of_format_1_refuses_a_compressed_capture_by_name() {
	git -C "$top" archive 8986d29 2>/dev/null | tar x 2>/dev/null ||
		skip 'this checkout lacks the history'
	expect 0 make -j2 -f tools/user.mk O=old CFLAGS=-O0 old/bin/pmupipe
	refused 1 'format is version 2.*upgrade' old/bin/pmupipe report "$released/format-2.pmu"
}

run_cases the_release_of_format_1_refuses_a_compressed_capture_by_name \
	the_library_keeps_its_abi the_device_keeps_its_layout \
	a_capture_of_each_format_opens_whole a_capture_from_perf_events_opens_whole \
	the_command_keeps_its_options diff_keeps_its_keys \
	a_program_of_the_last_release_is_still_recorded
