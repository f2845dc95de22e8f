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
	refused 2 'bad modifier.*:u' pmupipe record -e cycles:p
	refused 2 'raw codes run from' pmupipe record -e r10000
	refused 2 'selected twice' pmupipe record -e cycles -e cycles
	refused 2 'has no name' pmupipe record -e cycles,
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
	for cpus in 3-1 '0,' a -1 ''; do
		refused 2 'bad CPU list.*like 0,2-3' pmupipe record -C "$cpus"
	done
	[ ! -e pmupipe.pmu ] || fail "a refused command left a file"
}

run_cases every_command_has_help unknown_words_are_refused \
	an_unknown_event_gets_the_nearest_name bad_numbers_are_refused
