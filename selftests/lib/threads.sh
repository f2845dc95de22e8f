# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# shellcheck disable=SC2016,SC2034 # jq's variables; the filters are for the tests

# A jq filter: threads, idle and the rest come to exactly the CPUs' counts and time.
adds_up='[.threads[], .idle, .other_namespaces, .unattributed] as $parts | .cpus as $cpus |
	([$parts[].time_ns] | add) == ([$cpus[].time_ns] | add) and
	all($cpus[0].totals | keys[]; . as $event |
		([$parts[].totals[$event]] | add) == ([$cpus[].totals[$event]] | add))'

# thread NAME: a jq filter for the one thread of that name.
thread() {
	echo "([.threads[] | select(.comm == \"$1\")] | if length == 1 then .[0] else error end)"
}
