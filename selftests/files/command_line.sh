#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Mistakes on the command line, which need no device to be refused.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

every_command_has_help() {
	expect 0 pmupipe --help
	commands=$(sed -n 's/^  \([a-z]*\) .*/\1/p' out)
	holds out '^  record '
	for command in $commands; do
		expect 0 pmupipe "$command" --help
		holds out "^Usage: pmupipe $command"
		lacks out '.{81}'
	done
	expect 0 pmupipe --version
	holds out '^pmupipe [0-9]+\.[0-9]+\.[0-9]+$'
}

unknown_words_are_refused() {
	expect 2 pmupipe
	refused 2 "unknown command 'recrod'" pmupipe recrod
	refused 2 'unknown option --jsno' pmupipe report --jsno
	refused 2 'unknown option -Z' pmupipe record -Z
	refused 2 '--period needs a value' pmupipe record --period
	refused 2 'one argument too many' pmupipe report a b
	refused 2 'no format' pmupipe export a
	refused 2 "unknown format 'xml'" pmupipe export a --format xml
}

an_unknown_event_gets_the_nearest_name() {
	refused 2 "did you mean 'cycles'" pmupipe record -e cylces
	refused 2 "did you mean 'instructions'" pmupipe record -e cycles,instr:u
	refused 2 "did you mean 'l1d_cache_refill'" pmupipe record -e L1D-CACHE-REFILL
	refused 2 'bad modifier.*:u' pmupipe record -e cycles:x
	refused 2 'raw codes run from' pmupipe record -e r10000
	refused 2 'selected twice' pmupipe record -e cycles -e cycles
	refused 2 'has no name' pmupipe record -e cycles,,instructions
	refused 2 'looks like a tracepoint' pmupipe record -e sched:sched_switch
	refused 2 'use perf for SPE' pmupipe record -e arm_spe_0/ts_enable=1/
	refused 2 "bad term 'umask'" pmupipe record -e armv8_pmuv3/event=0x11,umask=1/
	refused 2 'is incomplete' pmupipe record -e armv8_pmuv3/event=0x11
	refused 2 'selected twice' pmupipe record -e cs,cs
	refused 2 'leave out :k' pmupipe record -e page-faults:k
	refused 2 'leave out --no-threads' pmupipe record -e cs --no-threads
}

bad_numbers_are_refused() {
	for period in 100 0ms -1ms fast 1e3us nans ''; do
		refused 2 'bad --period.*like 100us' pmupipe record --period "$period"
	done
	refused 2 '9 us is out of range.*10us to 10s' pmupipe record --period 9us
	refused 2 'out of range' pmupipe record --period 10.1s
	refused 2 'out of range' pmupipe record -F 200000
	refused 2 'bad -F' pmupipe record -F 0
	refused 2 'bad --duration' pmupipe record --duration 5
	refused 2 'bad --buffer-size' pmupipe record --buffer-size 1X
	refused 2 'at most 256M' pmupipe record --buffer-size 1G
	for cpus in 3-1 '0,,1' a -1 ''; do
		refused 2 'bad CPU list.*like 0,2-3' pmupipe record -C "$cpus"
	done
	[ ! -e pmupipe.pmu ] || fail "a refused command left a file"
}

what_is_perfs_alone_names_our_way() {
	refused 2 "-c is an option of perf's: .* -F or --period" pmupipe record -c 1000 -- true
	refused 2 '--count=9 is an option of perf.*-F' pmupipe record --count=9 -- true
	refused 2 '--overwrite .* use --flight' pmupipe record --overwrite
	refused 2 'frame pointers alone: use -g' pmupipe record --call-graph dwarf
	refused 2 '-d is .* use -M' pmupipe stat -d true
	refused 2 '--tui .* --html' pmupipe report --tui
	refused 2 "script is a command of perf's: use 'pmupipe export'" pmupipe script
	refused 2 'unknown option --tui' pmupipe record --tui
}

options_that_contradict_are_refused() {
	refused 2 'choose auto, module or perf' pmupipe record --source kernel
	refused 2 '--flight needs the module' pmupipe record --source perf --flight 1s
	refused 2 '-p and -t exclude' pmupipe record -p 1 -t 1
	refused 2 "bad -p 'x'" pmupipe record -p 1,x
	refused 1 'there is no thread' pmupipe record -t 2000000000
	refused 2 'no command' pmupipe stat
	refused 2 '-A is for whole CPUs' pmupipe stat -A -- true
	refused 2 'two formats' pmupipe stat -x, --json -- true
	refused 2 'too short' pmupipe stat -I 1 -- true
	refused 2 'one argument too many' pmupipe report -i a b
}

run_cases what_is_perfs_alone_names_our_way options_that_contradict_are_refused \
	every_command_has_help unknown_words_are_refused \
	an_unknown_event_gets_the_nearest_name bad_numbers_are_refused
