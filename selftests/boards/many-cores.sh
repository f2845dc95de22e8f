#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Sixteen CPUs, under --icount.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

every_cpu_is_sampled_and_its_ticks_add_up() {
	expect 0 pmupipe record -e cycles,r11:u --period 10ms --duration 1s
	reports pmupipe.pmu '[.cpus[].cpu] == [range(16)] and all(.cpus[]; .samples > 100 and
		(.samples + .lost + .missed - 1 - .time_ns / 1e7 | fabs) < 1 and
		(.totals.cycles / .time_ns - 1 | fabs) < 0.001)'
	expect 0 pmupipe report --all
	lacks out '.{81}'
}

a_thread_on_the_last_cpu_is_found() {
	expect 0 pmupipe record -e cycles -C 0,8-15 --period 10ms -- \
		taskset 8000 "$helpers/spin" 200000000
	reports pmupipe.pmu '(.cpus | length) == 9 and
		any(.threads[]; .comm == "spin" and .totals.cycles > 2e8)'
}

run_cases every_cpu_is_sampled_and_its_ticks_add_up a_thread_on_the_last_cpu_is_found
