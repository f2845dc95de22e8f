#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The manual's commands run, and its links lead somewhere.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
top=$(readlink -f "$helpers/../..")
pages=("$top"/README.md "$top"/Documentation/*.md)

# The lines of a page's shell blocks that run what it builds. Other tests run make and the guest,
# and the heavy runtimes, for which llama.cpp stands here.
commands_of() {
	# shellcheck disable=SC2016 # Markdown's
	sed -n '/^```sh$/,/^```$/p' "$1" | sed 's,^sudo ,,; s,^build/host/bin/,,; s,.* -- \(example-\),\1,' |
		grep -E '^(pmupipe|example-)' | sed 's/python3 infer.py/llama-bench -m model.gguf -p 0 -n 2/'
}

every_command_runs() {
	# The page on spans begins with a program, which becomes every page's "./app".
	# shellcheck disable=SC2016 # Markdown's
	sed -n '/^```c$/,/^```$/{//!p;/^```$/q}' "$top/Documentation/spans.md" >app.c
	expect 0 "$top/tools/vm/cc" -Wall -Werror app.c -o app
	cp app app-before
	cat >job <<-'EOF'
		set -ex
		cp app app-before /tmp
		cd /tmp
		/usr/local/selftests/lib/write_llama >model.gguf
		mkdir -p /var/lib/prometheus/node-exporter
		pmupipe record -o app.pmu -- ./app
		# For commands that run until they are stopped.
		for_a_while() { "$@" & sleep 2; kill $!; wait $!; }
	EOF
	for page in "${pages[@]}"; do
		commands_of "$page"
	done | sed -E '/ -- /!s/^pmupipe (bridge|monitor|record)/for_a_while &/' >>job
	[ "$(grep -c pmupipe job)" -gt 20 ] || fail "too few commands: $(cat job)"
	expect 0 "$top/tools/vm/run" --icount --with llama --timeout 600 --share . -- sh job
}

# anchors_of PAGE: as GitHub makes them.
anchors_of() {
	sed -n 's/^#\+ //p' "$1" | tr '[:upper:] ' '[:lower:]-' | tr -cd '[:alnum:]_\n-'
}

every_link_leads_somewhere() {
	for page in "${pages[@]}"; do
		grep -oP '\]\(\K(?!https?:)[^)]+' "$page" | while IFS='#' read -r file anchor; do
			target=$(dirname "$page")/${file:-$(basename "$page")}
			[ -e "$target" ] || echo "$page: no $file"
			[ -z "$anchor" ] || anchors_of "$target" | grep -qx -- "$anchor" ||
				echo "$page: no $file#$anchor"
		done
	done >broken
	lacks broken .
}

run_cases every_command_runs every_link_leads_somewhere
