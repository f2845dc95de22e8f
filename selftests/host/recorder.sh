#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The recorder as a pipe server, and the files of plain streams, with a mock client.
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"

client=$helpers/mock_client

# is_whole CAPTURE CLIENTS
is_whole() {
	reports "$1" "(.truncated | not) and [.counters[].total] == [range($2) | 42] and
		(.span_tree | map([.kind, .depth, .count, .time_ns, .self_ns])) ==
		[[\"inference\", 0, 2 * $2, 4400 * $2, 400 * $2],
		 [\"layer\", 1, 2 * $2, 4000 * $2, 4000 * $2]]"
}

clients_of_either_byte_order_land_in_one_capture() {
	expect 0 pmupipe record --no-pmu -o a.pmu -- sh -c \
		"for i in \$(seq 10); do $client & $client big & done; wait"
	holds err '^pmupipe: 20 clients'
	is_whole a.pmu 20
	reports a.pmu '.spans[1] | .median_ns <= 1004 and .median_ns >= 1000 and
		.p99_ns == 3000 and .totals == {}'
}

plain_streams_open_in_either_byte_order() {
	for order in little big; do
		"$client" file $order >$order.bin
		is_whole $order.bin 1
		expect 0 pmupipe dump $order.bin
		holds out "stream_metadata .* byte_order=$order"
		holds out 'periodic_capture [0-9]+ 7=22$'
		expect 0 pmupipe export $order.bin --format csv
		holds out '^[0-9]+,[0-9]+,Video,Frames,0,delta,20,$'
		pmupipe export $order.bin --format pipe | cmp - $order.bin
	done
	refused 1 'is a capture, which would be lost' pmupipe export big.bin -f csv -o little.bin
}

a_cut_plain_stream_yields_its_whole_packets() {
	"$client" file half >half.bin
	reports half.bin '.truncated and .counters[0].total == 42'
}

a_servers_file_opens_with_its_idle_seconds() {
	printf '\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\6\0\0\0\0\0' >server.bin
	expect 0 pmupipe dump server.bin
	[ "$(cat out)" = "$(printf 'client 0 connection_ack\nclient 0 activate_timeline')" ]
}

the_2019_layout_is_refused_by_name() {
	"$client" file 2019 >old.bin
	for command in report dump 'export --format csv'; do
		# shellcheck disable=SC2086 # several words
		refused 1 '2019 layout.*20.08' pmupipe $command old.bin
	done
	expect 0 pmupipe record --no-pmu -o a.pmu -- "$client" 2019
	holds err 'dropped the client.*2019 layout'
}

names_stay_text() {
	"$client" file >a.bin
	for command in report dump 'export -f csv --table spans'; do
		# shellcheck disable=SC2086 # several words
		expect 0 pmupipe $command a.bin
		holds out '=conv\\x1b\[2J'
		lacks out "$(printf '\033')"
	done
	holds out ",layer,1,'=conv"
}

a_clients_stream_is_exported_as_it_came() {
	expect 0 pmupipe record --no-pmu -o a.pmu -- sh -c "$client; $client big"
	pmupipe export a.pmu --format pipe --client 1 -o second.bin
	is_whole second.bin 1
	refused 1 'no client 2' pmupipe export a.pmu --format pipe --client 2
	refused 2 'goes with' pmupipe export a.pmu --format csv --client 1
	refused 2 "unknown table 'x'" pmupipe export a.pmu --format csv --table x
}

# In the CSV, the first and last value of all clients are within a minute.
the_clock_of_a_client_is_noticed() {
	expect 0 pmupipe record --no-pmu -o a.pmu -- sh -c \
		"$client; $client realtime; $client boot+1h"
	reports a.pmu '[.clients[].clock][1:] == ["realtime", "other"]'
	pmupipe export a.pmu --format csv | sed '1d; s/,.*//' >stamps
	jq -es 'length == 6 and max - min < 6e10' stamps >/dev/null
}

bad_clients_are_dropped_and_the_rest_go_on() {
	listen a
	export PMUPIPE_SOCKET=a.socket
	for word in silent foreign malformed huge; do
		start $word "$client" $word stay
		says $word sent
	done
	"$client" half
	"$client"
	says a 'was silent for 5 s'
	says silent closed
	says foreign closed
	interrupt a
	for reason in 'does not speak' 'timeline packet is malformed' 'longer than 16 MiB' \
		'in the middle of a packet'; do
		holds a.log "dropped the client with pid [0-9]+: .*$reason"
	done
	reports a.pmu '[.clients[] | select(.malformed)] | length == 3'
	reports a.pmu '[.counters[].total] == [42, 42, 42, 42] and .spans[0].count == 2'
	# These might be Arm NN, which must never see the end of the stream.
	for word in malformed huge; do
		finish $word
		lacks $word.log closed
	done
}

another_users_client_is_dropped() {
	"$helpers/as_nobody" true 2>/dev/null || skip "needs root; it runs in the guest"
	cp "$client" mock
	chmod 755 .
	listen a
	start mock "$helpers/as_nobody" ./mock stay
	says a 'belongs to another user.*-p'
	interrupt a
	finish mock
	reports a.pmu '.clients == []'
	expect 0 pmupipe record --no-pmu -o b.pmu -- "$helpers/as_nobody" ./mock
	is_whole b.pmu 1
}

two_recorders_each_get_their_own() {
	listen a
	expect 0 pmupipe record --no-pmu -o b.pmu -- sh -c "$client; $client"
	holds err 'gatord or another recorder holds its socket'
	PMUPIPE_SOCKET=a.socket "$client"
	interrupt a
	is_whole a.pmu 1
	is_whole b.pmu 2
	[ ! -e a.socket ] || fail "the socket was left behind"
}

a_socket_that_is_taken_is_refused() {
	listen a
	refused 1 'cannot listen on a.socket' pmupipe record --no-pmu --socket a.socket -o b.pmu
	interrupt a
	[ ! -e b.pmu ] || fail "a refused command left a file"
}

a_client_in_another_network_namespace_finds_it() {
	expect 0 pmupipe record --no-pmu -o a.pmu -- unshare -n "$helpers/spans" nested
	has_span a.pmu inner '.count == 30'
}

a_damaged_capture_keeps_its_other_clients() {
	expect 0 pmupipe record --no-pmu -o a.pmu -- sh -c "$client; $client"
	at=$(strings -t d a.pmu | awk '/Frames/ { print $1; exit }')
	printf X | dd of=a.pmu bs=1 seek="$at" conv=notrunc 2>/dev/null
	reports a.pmu '.truncated and [.counters[].total] == [42]'
}

the_example_runtime_is_recorded() {
	(umask 022 && touch a.pmu)
	expect 0 pmupipe record --no-pmu -o a.pmu -- example-runtime 25
	[ "$(stat -c %a a.pmu)" = 600 ] || fail "others can read a capture that was an empty file"
	reports a.pmu '.duration_ns > ([.spans[].time_ns] | max)'
	reports a.pmu '(.counters[] | select(.name == "Inferences run") | .total) == 25 and
		(.spans | length > 2 and all(.count == 25))'
}

a_plain_stream_begins_with_its_first_record() {
	expect 0 example-runtime 25 run.bin
	reports run.bin '.spans[0].count == 25' --time 0,3600s
	reports run.bin '.spans[0].count == 1' --time 0,1us
}

run_cases a_plain_stream_begins_with_its_first_record clients_of_either_byte_order_land_in_one_capture \
	plain_streams_open_in_either_byte_order a_cut_plain_stream_yields_its_whole_packets \
	a_servers_file_opens_with_its_idle_seconds the_2019_layout_is_refused_by_name \
	names_stay_text a_clients_stream_is_exported_as_it_came the_clock_of_a_client_is_noticed \
	bad_clients_are_dropped_and_the_rest_go_on another_users_client_is_dropped \
	two_recorders_each_get_their_own a_socket_that_is_taken_is_refused \
	a_client_in_another_network_namespace_finds_it a_damaged_capture_keeps_its_other_clients \
	the_example_runtime_is_recorded
