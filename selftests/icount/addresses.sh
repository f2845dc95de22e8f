#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Who sees which addresses.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
# shellcheck source=selftests/lib/pace.sh
. "$helpers/pace.sh"

functions=$helpers/functions

# record_as_nobody ARGUMENT...: leaves in "ticks" the thread and the addresses of each sample.
record_as_nobody() {
	chmod 777 . && chmod 666 /dev/pmupipe
	rm -f pmupipe.pmu
	${is_contained:+unshare --pid --fork --mount-proc} "$helpers/as_nobody" \
		pmupipe record -g -e cycles --period $((400 * slowness))us "$@" || status=$?
	chmod 600 /dev/pmupipe
	[ -z "${status-}" ] || fail "status $status"
	pmupipe dump | awk '$4 == "switch" { on[$2] = $6 } $5 ~ /^ip=/ { print on[$2], $5, $6 }' >ticks
}

a_user_sees_own_programs_and_no_more() {
	"$helpers/spin" 100000000000 &
	record_as_nobody -- sh -c "$functions three 5000000; head -c 1000000 /dev/urandom >/dev/null"
	kill $!
	holds ticks "^tid=$! ip=0 "
	grep "^tid=$! " ticks >roots
	lacks roots 'stack=|ip=0x[0-9a-f]{1,15} '
	holds ticks 'ip=0xffffffffffffffff stack='
	sed 's/ip=0xffffffffffffffff//' ticks >others
	lacks others 'ip=0xff[0-9a-f]{14}'
	reports pmupipe.pmu 'any(.functions[]; .name == "heavy" and .callers[0].name == "calls_heavy") and
		[.functions[] | select(.object | test("kernel|pmupipe")) | .name] == ["[kernel]"]'
}

a_program_that_may_not_be_traced_stays_hidden() {
	record_as_nobody -- "$functions" undumpable
	reports pmupipe.pmu '.functions[0].name == "[hidden]" and all(.functions[]; .name != "heavy") and
		any(.findings[]; .cause == "hidden_functions")'
	cp "$functions" setuid
	chmod 4755 setuid
	record_as_nobody -- ./setuid brief
	reports pmupipe.pmu '.functions[0].name == "[hidden]" and all(.functions[]; .name != "heavy")'
}

the_same_user_outside_a_container_stays_hidden() {
	"$helpers/as_nobody" "$helpers/spin" 100000000000 &
	is_contained=1
	record_as_nobody -- "$functions" three 5000000
	kill $!
	grep -E '^tid=foreign ' ticks >foreign
	holds foreign ' ip=0 '
	lacks foreign 'stack=|ip=0x[0-9a-f]{1,15} '
	holds ticks '^tid=[0-9] ip=0x[0-9a-f]{1,15} stack='
}

run_cases a_user_sees_own_programs_and_no_more a_program_that_may_not_be_traced_stays_hidden \
	the_same_user_outside_a_container_stays_hidden
