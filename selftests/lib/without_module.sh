# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2154 # the helpers are check.sh's
# For tests of perf events in the guest.

# paranoid LEVEL: for the rest of the case, without the module.
paranoid() {
	eventually rmmod pmupipe
	trap 'sysctl -qw kernel.perf_event_paranoid=3; modprobe pmupipe' EXIT
	sysctl -qw kernel.perf_event_paranoid="$1"
	chmod 777 .
}

# nobody ARGUMENT...: pmupipe, as an ordinary user.
nobody() {
	"$helpers/as_nobody" pmupipe "$@"
}

# within FILTER TRUTH PERCENT: a jq filter.
within() {
	echo "(($1) / $2 - 1 | fabs) < $3 / 100"
}

# printed FILTER: is true of the JSON in out.
printed() {
	jq -e "$1" out >/dev/null || fail "not true: $1 of $(cat out)"
}
