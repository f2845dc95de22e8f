#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The manual's commands run, and its links lead somewhere.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
top=$(readlink -f "$helpers/../..")
pages=("$top"/README.md "$top"/Documentation/*.md)
tutorial=$top/Documentation/tutorial.md

# The lines of the shell blocks on standard input, for the guest's root.
shell_blocks() {
	# shellcheck disable=SC2016 # Markdown's
	sed -n '/^```sh$/,/^```$/{/^```/!p}' | sed 's,^sudo ,,; s,^build/host/bin/,,'
}

# The lines of a page's shell blocks that run what it builds. Other tests run make and the guest,
# and the heavy runtimes, for which llama.cpp stands here.
commands_of() {
	shell_blocks <"$1" | sed '/^pmupipe/!s,.* -- \(example-\),\1,' |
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
		# The README compresses it.
		ln -s sh /bin/bash
		mkdir -p /var/lib/prometheus/node-exporter
		pmupipe record -o app.pmu -- ./app
		# For commands that run until they are stopped.
		for_a_while() { "$@" & sleep 2; kill $!; wait $!; }
	EOF
	for page in "${pages[@]}"; do
		[ "$page" = "$tutorial" ] || commands_of "$page"
	done | sed -E '/ -- /!s/^pmupipe (bridge|monitor|record)/for_a_while &/' >>job
	[ "$(grep -c pmupipe job)" -gt 20 ] || fail "too few commands: $(cat job)"
	expect 0 "$top/tools/vm/run" --icount --with llama --timeout 600 --share . -- sh job
}

# Every line of its numbered steps runs, and shows what the text says that it does.
the_tutorial_finds_and_fixes_its_slowdown() {
	{
		printf '%s\n' 'set -ex' 'cd /tmp'
		sed -n '/^## 1\. /,$p' "$tutorial" | shell_blocks
	} >job
	expect 0 "$top/tools/vm/run" --icount --share . -- sh job
	holds out '^Time +Functions: [0-9]+% in sqlite3VdbeExec'
	holds out '^  sqlite3_step +9[0-9]\.[0-9]% '
	lacks out '\[plt\], so stacks lack callers'
	holds out 'SCAN orders'
	holds out '^  instructions .* -9[89][.0-9]*%$'
	# The first row, since chance decides which of the small ones are among the five shown.
	holds out '^sqlite3VdbeExec +~[0-9.]+[MG] +~[0-9.kM]+ +-[0-9.]+[MG]$'
	holds out '^exit status 3$'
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

run_cases every_command_runs the_tutorial_finds_and_fixes_its_slowdown every_link_leads_somewhere
