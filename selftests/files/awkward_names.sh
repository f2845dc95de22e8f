#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Whatever a thread or a span is called, the name stays text in every output.
# shellcheck disable=SC2016 # jq's variables
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
# shellcheck source=selftests/lib/scenes.sh
. "$helpers/scenes.sh"

# JSON can carry a control character as it is.
exact_texts=$(printf %s "$awkward_texts" | sed 's/\\\\x0a/\\n/; s/\\\\x1b/\\u001b/')

# is_text FILE: valid UTF-8, with no control character but the ends of lines.
is_text() {
	jq -Rsj . "$1" | cmp - "$1" || fail "$1 is not UTF-8"
	is_true "$1" 'explode | all(. == 10 or . >= 32)' -Rs
}

# has_each FILE TIMES: each name is on at least so many lines.
has_each() {
	is_true "$1" "split(\"\n\") as \$lines | all(\$texts[]; . as \$text |
		[\$lines[] | select(contains(\$text))] | length >= $2)" -Rs --argjson texts "$awkward_texts"
}

# column_holds CSV TITLE: all rows are equally long, and the column has just the names.
column_holds() {
	is_text "$1"
	is_true "$1" '[split("\n")[:-1][] | [. + "," | scan("(\"(?:[^\"]|\"\")*\"|[^,\"]*),")[0] |
			if startswith("\"") then .[1:-1] | split("\"\"") | join("\"") else . end]] |
		(.[0] | index($title)) as $column | (map(length) | unique | length == 1) and
		([.[1:][][$column] | select(. != "")] | unique) ==
		($texts | map(if startswith("=") then "\u0027" + . else . end) | sort)' \
		-Rs --arg title "$2" --argjson texts "$awkward_texts"
}

terminal_report() {
	awkward_scene
	expect 0 pmupipe report a.pmu --all
	is_text out
	has_each out 2
	holds out '^Stall +say "a"'
}

json_report() {
	awkward_scene
	expect 0 pmupipe report a.pmu --json
	is_text out
	is_true out '($texts | sort) as $all | ([.threads[].comm] | sort) == $all and
		([.spans[].name] | sort) == $all and .findings[0].thread.comm == $texts[0]' \
		--argjson texts "$exact_texts"
}

csv_tables() {
	awkward_scene
	pmupipe export a.pmu --format csv --table threads >threads.csv
	column_holds threads.csv thread
	pmupipe export a.pmu --format csv --table spans >spans.csv
	column_holds spans.csv name
}

# It has no thread or span in it, but is headed by the names of events.
csv_of_samples() {
	awkward_names | {
		echo 'header 1'
		echo 'chunk 3 0 1 8 0' "$(words 128 "=$(tr -d '\n')")"
		printf '%s\n' 'state 1000 100 0 0' 'sample 1100 0 5' 'ring 0' end
	} | "$helpers/write_capture" >a.pmu
	expect 0 pmupipe export a.pmu --format csv --table samples
	is_text out
	[ "$(wc -l <out)" -eq 2 ] || fail "not two rows: $(cat out)"
	holds out '^timestamp_ns,.*,missed,"'\''=say ""a"", .*two\\x0alines</script>.*\\x1b\[31m.*bad\\xff[^"]*",pid,tid$'
}

dump() {
	awkward_scene
	expect 0 pmupipe dump a.pmu
	is_text out
	has_each out 2
}

page() {
	awkward_scene
	expect 0 pmupipe report a.pmu --html a.html
	page_data a.html >data
	is_text data
	lacks data '<'
	is_true data '($texts | sort) as $all | all(.tables[1, 3]; [.rows[][0]] | unique == $all) and
		$all - .labels == [] and $all - [.lanes[].title] == [] and
		(.findings[0].text | contains($texts[0]))' --argjson texts "$awkward_texts"
}

chrome_trace() {
	awkward_scene
	expect 0 pmupipe export a.pmu --format chrome
	is_text out
	is_true out '($texts | sort) as $all | .traceEvents |
		([.[] | select(.cat == "span").name] | unique) == $all and
		([.[] | select(.cat == "thread").name] | unique) == $all and
		$all - [.[] | select(.name == "thread_name").args.name] == []' \
		--argjson texts "$exact_texts"
}

run_cases terminal_report json_report csv_tables csv_of_samples dump page chrome_trace
