#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The bridge's command line. pmu_backend.c gives it a server.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

mistakes_are_explained() {
	refused 2 'name events with -e' pmupipe bridge cycles
	refused 2 "there is no user 'no-one'" pmupipe bridge --server-user no-one
	refused 2 'bad socket name' pmupipe bridge --socket ''
	refused 1 "did you mean 'cycles'" pmupipe bridge -e cycels
	refused 1 "no core has the event 'l3d_cache'" pmupipe bridge -e l3d_cache
	refused 1 'permission denied' "$helpers/as_nobody" pmupipe bridge
}

it_waits_for_a_server_until_told_to_end() {
	pmupipe bridge --socket absent --server-user 1000 2>log &
	eventually grep -q 'waiting for a server' log
	kill $!
	wait $!
}

run_cases mistakes_are_explained it_waits_for_a_server_until_told_to_end
