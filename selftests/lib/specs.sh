# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Specs of invented cores, in Arm's two formats.

# telemetry PART MAJOR MINOR FORMULA: of the metric "bound".
telemetry() {
	cat <<-EOF
		{"product_configuration": {"product_name": "Invented", "implementer": "0x41",
		  "part_num": "$1", "major_revision": "$2", "minor_revision": $3},
		 "events": {"CPU_CYCLES": {"code": "0x0011"}, "INST_RETIRED": {"code": "0x0008"},
		  "OWN_STALL": {"code": "0x0024", "description": "Waits for a \u001b[2J teapot."}},
		 "metrics": {
		  "bound": {"formula": "$4", "units": "percent of slots", "description": "Stuck."},
		  "free": {"formula": "INST_RETIRED / CPU_CYCLES", "units": "per cycle"}},
		 "groups": {"metrics": {"Level_1": {"metrics": ["bound", "free"]},
		  "Deeper": {"metrics": ["free"]}}},
		 "methodologies": {"topdown_methodology": {"decision_tree": {"root_nodes": ["bound"],
		  "metrics": [{"name": "bound", "next_items": ["Deeper", "free"]}]}}}}
	EOF
}

# event_list CPUID CODE: of the event "own_tick".
event_list() {
	echo "{\"cpuid\": \"$1\", \"cpu\": \"Invented\", \"events\": [{\"code\": 1},
		{\"code\": $2, \"name\": \"OWN_TICK\", \"description\": \"Ticks of its own.\"}]}"
}
