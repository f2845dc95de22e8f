#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Which recorder gets the spans of a program that it did not start.
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"
# shellcheck source=selftests/lib/flight.sh
. "$helpers/flight.sh"

habitats=$helpers/habitats

# run NAME CMD...: starts one that has ten spans for each line of its input.
run() {
	start "$@"
	says "$1" running
	app=$started
}

has_lines() {
	[ "$(wc -l <"$1")" -ge "$2" ]
}

# answers NAME WORD: to one more line.
answers() {
	lines=$(($(wc -l <"$1.log") + 1))
	echo >"$1.in"
	eventually has_lines "$1.log" $lines
	[ "$(tail -n 1 "$1.log")" = "$2" ]
}

is_in_a_page() {
	for directory in /dev/shm/pmupipe-recorder.*; do
		cat ./pmupipe-wait.* /dev/shm/pmupipe-wait.* 2>/dev/null | od -An -v -tx8 |
			grep -q "${directory##*.}" || return
	done
}

# attach NAME CMD...: starts a recorder, and waits until it has told the running programs.
attach() {
	recorders=$(find /dev/shm -path '*-recorder.*/socket' | wc -l)
	start "$@"
	eventually has_recorders $((recorders + 1))
	eventually is_in_a_page
}

lend_to_nobody() {
	needs_nobody
	cp "$habitats" "$(command -v pmupipe)" .
	chmod 777 .
}

the_first_span_after_a_recorder_came_is_recorded() {
	run app "$habitats" on_demand
	answers app idle
	attach a pmupipe record --no-pmu -p "$app" -o a.pmu
	answers app wanted
	interrupt a
	answers app idle
	finish app
	has_span a.pmu step '.count == 10'
}

root_reaches_a_program_whose_page_was_removed() {
	lend_to_nobody
	for mapping in "/proc/$$/map_files"/*; do
		[ -r "$mapping" ] || skip 'this root may not open the files that others have mapped'
	done
	run app "$helpers/as_nobody" ./habitats on_demand
	rm /dev/shm/pmupipe-wait.*
	for whom in "-p $app" '--allow-user nobody'; do
		# shellcheck disable=SC2086 # an option and its value
		start a pmupipe record --no-pmu $whom -o a.pmu
		eventually answers app wanted
		interrupt a
		answers app idle
		has_span a.pmu step '.count >= 10'
	done
	finish app
}

a_killed_recorder_leaves_it_idle() {
	run app "$habitats" on_demand
	attach a pmupipe record --no-pmu -p "$app" -o a.pmu
	answers app wanted
	kill -KILL "$started"
	wait "$started" || true
	answers app idle
	finish app
	rm -r /dev/shm/pmupipe-recorder.*
}

one_that_died_before_it_answered_does_not_keep_it() {
	start a pmupipe record --no-pmu -o a.pmu
	eventually has_recorders 1
	recorder=$started
	kill -STOP "$recorder"
	run app "$habitats" on_demand
	kill -KILL "$recorder"
	wait "$(cat a.pid)" || true
	rm -r /dev/shm/pmupipe-recorder.*
	attach b pmupipe record --no-pmu -o b.pmu
	eventually is_recorded_by b
	interrupt b
	finish app
}

others_stay_idle() {
	run other "$habitats" on_demand
	run app "$habitats" on_demand
	attach a pmupipe record --no-pmu -p "$app" -o a.pmu
	eventually answers other idle
	answers app wanted
	expect 0 "$habitats" steps
	finish app
	finish other
	finish a
	reports a.pmu "[.clients[] | .pid, .recorded] == [$app, 10]"
}

a_recorder_with_a_target_borrows_it_from_the_flight_recorder() {
	run app "$habitats" on_demand
	attach flight pmupipe record --no-pmu --flight 60s --after 0 -o flight.pmu
	answers app wanted
	attach a pmupipe record --no-pmu -p "$app" -o a.pmu
	eventually is_recorded_by a
	interrupt a
	answers app wanted
	kill -USR1 "$(cat flight.pid)"
	eventually has_captures 1
	interrupt flight
	finish app
	take_only_capture
	steps=$(pmupipe report --json a.pmu | jq .spans[0].count)
	has_span only step ".count >= 20 and .count + $steps == 10 * $(grep -c wanted app.log)"
}

is_recorded_by() {
	answers app wanted
	[ "$(pmupipe report --json "$1.pmu" 2>/dev/null | jq '.spans != []')" = true ]
}

root_needs_no_capability_for_an_allowed_user() {
	lend_to_nobody
	setpriv --bounding-set -all true 2>/dev/null || skip 'there is no such setpriv'
	run app "$helpers/as_nobody" ./habitats on_demand
	attach a setpriv --bounding-set -all pmupipe record --no-pmu --allow-user nobody -o a.pmu
	answers app wanted
	interrupt a
	finish app
	has_span a.pmu step '.count == 10'
}

root_can_borrow_it_from_a_users_recorder() {
	lend_to_nobody
	run app "$helpers/as_nobody" ./habitats on_demand
	attach own "$helpers/as_nobody" ./pmupipe record --no-pmu -o own.pmu
	answers app wanted
	attach a pmupipe record --no-pmu -p "$app" -o a.pmu
	eventually is_recorded_by a
	interrupt a
	interrupt own
	finish app
}

a_user_who_is_not_allowed_is_left_out() {
	lend_to_nobody
	run app "$helpers/as_nobody" ./habitats on_demand
	listen a
	eventually has_recorders 1
	answers app idle
	expect 0 "$helpers/as_nobody" ./habitats steps
	says a 'belongs to another user'
	interrupt a
	finish app
	reports a.pmu '.clients == []'
}

another_user_cannot_record_it_or_touch_its_page() {
	lend_to_nobody
	rm -f /dev/shm/pmupipe-wait.*
	# A page that anybody could shrink lies in wait.
	"$helpers/as_nobody" sh -c 'umask 0; head -c 32768 /dev/zero >/dev/shm/pmupipe-wait.0'
	run app "$habitats" on_demand
	start a "$helpers/as_nobody" ./pmupipe record --no-pmu -o a.pmu
	eventually has_recorders 1
	for page in /dev/shm/pmupipe-wait.*; do
		"$helpers/as_nobody" sh -c ": >$page" 2>/dev/null || true
	done
	answers app idle
	expect 0 "$habitats" exec_without_sockets "$habitats" steps
	interrupt a
	finish app
	reports a.pmu '.clients == []'
}

a_program_in_its_own_sandbox_is_not_killed() {
	run strict "$habitats" on_demand strict
	run filtered "$habitats" on_demand filtered
	attach a pmupipe record --no-pmu -o a.pmu
	answers strict idle
	answers filtered idle
	interrupt a
	finish strict
	finish filtered
}

nor_is_one_whose_recorder_leaves() {
	listen a
	eventually has_recorders 1
	run app "$habitats" on_demand filtered
	answers app wanted
	interrupt a
	answers app idle
	finish app
	has_span a.pmu step '.count == 10'
}

a_chroot_or_a_network_namespace_is_no_obstacle() {
	run jailed "$habitats" on_demand .
	run offline unshare -n "$habitats" on_demand
	attach a pmupipe record --no-pmu -o a.pmu
	answers jailed wanted
	answers offline wanted
	interrupt a
	finish jailed
	finish offline
	has_span a.pmu step '.count == 20'
}

a_container_needs_only_the_sockets_directory() {
	run app env PMUPIPE_SOCKET="$PWD/a.socket" unshare -nm sh -c \
		"mount -t tmpfs none /dev/shm; exec $habitats on_demand"
	answers app idle
	attach a pmupipe record --no-pmu --socket a.socket -o a.pmu
	eventually answers app wanted
	interrupt a
	finish app
	has_span a.pmu step '.count == 10'
}

# The recorder finds the signal and the program's offer waiting, and may see either first.
a_trigger_does_not_overtake_a_program_that_came_before_it() {
	start flight taskset 1 pmupipe record --no-pmu --flight 60s --after 0 -o flight.pmu
	eventually has_recorders 1
	kill -STOP "$started"
	expect 0 "$habitats" steps
	kill -USR1 "$started"
	kill -CONT "$started"
	eventually has_captures 1
	interrupt flight
	take_only_capture
	has_span only step '.count == 10'
}

has_requests() {
	grep -q '^pmupipe_runtime.*[1-9]' m.prom 2>/dev/null
}

# side_by_side FIRST SECOND
side_by_side() {
	for server; do
		if [ "$server" = monitor ]; then
			start monitor pmupipe monitor --no-pmu -d 100ms -o m.prom
			eventually test -e m.prom
		else
			start flight pmupipe record --no-pmu --flight 60s --after 0 -o flight.pmu
			eventually has_recorders 1
		fi
		[ -e app.pid ] || start app example-runtime 1000000
	done
	eventually has_requests
	expect 0 "$habitats" steps
	kill -USR1 "$(cat flight.pid)"
	eventually has_captures 1
	interrupt flight
	interrupt monitor
	kill "$(cat app.pid)"
	lacks flight.log 'socket'
	lacks monitor.log 'socket'
	take_only_capture
	has_span only step '.count == 10'
}

the_monitor_may_start_before_the_flight_recorder() {
	side_by_side monitor flight
}

or_after_it() {
	side_by_side flight monitor
}

run_cases the_first_span_after_a_recorder_came_is_recorded a_killed_recorder_leaves_it_idle \
	one_that_died_before_it_answered_does_not_keep_it root_can_borrow_it_from_a_users_recorder \
	root_reaches_a_program_whose_page_was_removed \
	others_stay_idle a_recorder_with_a_target_borrows_it_from_the_flight_recorder \
	root_needs_no_capability_for_an_allowed_user a_user_who_is_not_allowed_is_left_out \
	another_user_cannot_record_it_or_touch_its_page a_program_in_its_own_sandbox_is_not_killed \
	nor_is_one_whose_recorder_leaves a_chroot_or_a_network_namespace_is_no_obstacle \
	a_container_needs_only_the_sockets_directory the_monitor_may_start_before_the_flight_recorder \
	or_after_it a_trigger_does_not_overtake_a_program_that_came_before_it
