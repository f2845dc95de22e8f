#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Debian's own Arm NN against the recorder.
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"
# shellcheck source=selftests/lib/drainer.sh
. "$helpers/drainer.sh"

network=${ARMNN_NETWORK:-$helpers/armnn_network}
is_20_08='.clients[0].software == "Armnn 22.0"'

# has_every_layer CAPTURE INFERENCES: in later releases than 20.08, weights are layers too.
has_every_layer() {
	reports "$1" "(.truncated | not) and (.span_tree | map(.name)) ==
		[\"inference\", \"input\"] + (if $is_20_08 then [] else [\"weights\", \"weights #2\"] end) +
		[\"conv\", \"relu\", \"pool\", \"dense\", \"softmax\", \"output\"]
		and all(.spans[]; .count == $2 and .time_ns > 0) and .span_tree[2].backend == \"CpuRef\""
}

every_inference_and_layer_is_in_the_report() {
	expect 0 pmupipe record --no-pmu -o a.pmu -- "$network" 12
	holds out '^12 inferences'
	has_every_layer a.pmu 12
	reports a.pmu 'all(.findings[]; .cause != "no_timeline")'
	reports a.pmu '(.counters[] | select(.name == "Inferences run") | .total) == 12'
	reports a.pmu ".clients[0].clock == if $is_20_08 then \"monotonic_raw\" else \"monotonic\" end"
	expect 0 pmupipe report --all a.pmu
	holds out '^  conv +12 '
	holds out '^Inferences run +ArmNN_Runtime +12 '
}

its_own_file_opens_and_our_encoder_gives_the_same_bytes() {
	expect 0 "$network" 3 own.bin
	has_every_layer own.bin 3
	expect 0 "$helpers/reencode" own.bin
	for packet in metadata 'counter directory' 'timeline directory' 'well-known labels' messages; do
		holds out "^$packet$"
	done
}

a_timeline_is_not_turned_on_unasked() {
	expect 0 env NO_TIMELINE=1 pmupipe record --no-pmu -o a.pmu -- "$network" 3
	reports a.pmu '.spans == [] and (.counters[] | select(.name == "Inferences run") | .total) == 3'
	reports a.pmu '[.findings[].cause] == ["no_timeline"]'
	expect 0 pmupipe report --all a.pmu
	holds out m_TimelineEnabled
	refused 2 'name a command' pmupipe record --no-pmu --timeline
}

# The shell waits for the recorder, and then becomes Arm NN. Whether its network
# loads before the timeline is on, and so has unattributed layers, is a race.
a_named_process_gets_it_on_request() {
	start app env NO_TIMELINE=1 sh -c \
		"until [ -S a.socket ]; do sleep 0.1; done; exec $network 4"
	listen a --timeline -p "$started"
	finish app
	finish a
	has_span a.pmu inference '.count > 0'
}

ctrl_c_does_not_harm_it() {
	listen a
	start app "$network" 0
	says app running
	interrupt a
	outlives_the_capture app
}

run_cases every_inference_and_layer_is_in_the_report \
	its_own_file_opens_and_our_encoder_gives_the_same_bytes \
	a_timeline_is_not_turned_on_unasked \
	a_named_process_gets_it_on_request ctrl_c_does_not_harm_it
