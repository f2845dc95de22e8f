# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh

# same_on_one_cpu CAPTURE OPTION...: with one CPU, a report has no second thread.
same_on_one_cpu() {
	[ "$(nproc)" -gt 1 ] || skip 'needs two CPUs'
	taskset -c "$(taskset -cp $$ | sed 's/.*[ ,-]//')" pmupipe report "$@" >one 2>&1 || echo $? >>one
	pmupipe report "$@" >all 2>&1 || echo $? >>all
	cmp one all || fail "report $* depends on the number of CPUs"
}
