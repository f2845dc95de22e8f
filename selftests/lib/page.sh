# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For tests that use the page in Chromium, as a person would.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
# shellcheck source=selftests/lib/browser.sh
. "$helpers/browser.sh"
# shellcheck source=selftests/lib/scenes.sh
. "$helpers/scenes.sh"

top=$(readlink -f "$helpers/../..")
probes=$(<"$helpers/page_probes.js")
make -s -C "$top" selftests-host >/dev/null || exit
helpers=$top/build/host/selftests/lib
PATH=$top/build/host/bin:$PATH

# In 100 MB of address space, which is more than the memory that is used.
in_100_mb() {
	(ulimit -v 97000 && "$@")
}

# open_page [OPTION...]: of a.pmu.
open_page() {
	in_100_mb pmupipe report a.pmu --html a.html "$@"
	[ "$(stat -c %s a.html)" -lt 10000000 ] || fail "$(stat -c %s a.html) bytes"
	go_to "file://$PWD/a.html"
}

go_to() {
	visit about:blank
	visit "$1"
	evaluate <<<"$probes" >/dev/null
	sees 0 true
}

# sees EXPRESSION FILTER: the jq filter is true of the JavaScript's value, and the console is empty.
sees() {
	evaluate <<<errors >seen
	is_true seen '. == []'
	evaluate <<<"$1" >seen
	is_true seen "$2" --argjson texts "$awkward_texts" "${@:3}"
}

# point TYPE EXPRESSION [MEMBERS]: a real mouse event at the [x, y] that the JavaScript yields.
point() {
	local x y

	IFS='[,]' read -r _ x y _ < <(evaluate <<<"$2")
	mouse "$1" "$x" "$y" "${3-}"
}

left='"button": "left", "clickCount": 1'

# click SELECTOR TEXT
click() {
	point mousePressed "middleOf('$1', '$2')" "$left"
	point mouseReleased "middleOf('$1', '$2')" "$left"
}

# hovers GROUP TITLE MILLISECONDS PATTERN
hovers() {
	point mouseMoved "spot('$1', '$2', $3)"
	evaluate <<<'byId("tooltip").innerText' >tooltip
	holds tooltip "$4"
}

# drag GROUP TITLE FROM TO: in milliseconds.
drag() {
	point mousePressed "spot('$1', '$2', $3)" "$left"
	point mouseReleased "spot('$1', '$2', $4)" "$left"
}

# press KEY [TEXT]
press() {
	ask Input.dispatchKeyEvent "{\"type\": \"keyDown\", \"key\": \"$1\"${2:+, \"text\": \"$2\"}}" \
		>/dev/null
}

tab() {
	click '#tabs button' "$1"
}
