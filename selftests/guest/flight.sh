#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The flight recorder, while several CPUs really run at once.
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"
# shellcheck source=selftests/lib/flight.sh
. "$helpers/flight.sh"

have_wrapped() {
	[ -e wrapped.0 ] && [ -e wrapped.1 ] && [ -e wrapped.2 ] && [ -e wrapped.3 ]
}

# time_without_ids CAPTURE: of threads that ran again after they were reaped, in ns. A turn
# that the start or the end of the capture cuts has no known length, and gives "infinite".
time_without_ids() {
	pmupipe export "$1" -f csv --table switches | awk -F, '
		$2 in since { total += $1 - since[$2]; delete since[$2] }
		!seen[$2]++ && $5 == "(unattributed)" && $6 != "" { is_cut = 1 }
		$9 == "(unattributed)" { since[$2] = $1 }
		END { for (cpu in since) is_cut = 1; printf is_cut ? "infinite" : "%.0f", total }'
}

captures_are_whole_while_all_cpus_write() {
	start recorder pmupipe record --flight 300ms --after 50ms --min-interval 0 --period 2ms \
		--buffer-size 64K -- sh -c 'echo armed; cat'
	says recorder armed
	# A nap takes over 64 bytes.
	for cpu in 0 1 2 3; do
		taskset -c $cpu sh -c "while $helpers/crew nap=1000; do : >wrapped.$cpu; done" >/dev/null &
		writers="${writers-} $!"
	done
	eventually have_wrapped
	for number in 1 2 3 4; do
		kill -USR1 "$started"
		eventually has_captures $number
	done
	finish recorder
	# shellcheck disable=SC2086 # a list
	kill $writers
	for capture in ./*Z.pmu; do
		reports "$capture" '.truncated == false and (.cpus | length) == 4 and
			all(.cpus[]; .samples > 0) and all(.threads[]; .comm != null and .comm != "")'
		reports "$capture" ".lost_switches > 0 or
			.unattributed.time_ns <= $(time_without_ids "$capture")"
	done
}

run_cases captures_are_whole_while_all_cpus_write
