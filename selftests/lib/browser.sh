# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Drives a headless Chromium through its debugging pipe: JSON messages that end in a zero byte.

# One browser serves all cases of a test, and ends with it.
start_browser() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
		--disable-background-networking --disable-component-update --disable-extensions
		'--host-resolver-rules=MAP * ~NOTFOUND' --remote-debugging-pipe)

	command -v chromium >/dev/null || fail "chromium is missing: run tools/install-deps test"
	[ "$(id -u)" -ne 0 ] || flags+=(--no-sandbox)
	browser_dir=$(mktemp -d)
	mkfifo "$browser_dir"/{requests,replies}
	chromium "${flags[@]}" --user-data-dir="$browser_dir/profile" about:blank \
		3<"$browser_dir/requests" 4>"$browser_dir/replies" >"$browser_dir/log" 2>&1 &
	browser=$!
	exec {requests}>"$browser_dir/requests" {replies}<"$browser_dir/replies"
	trap stop_browser EXIT
	tab=$(ask Target.createTarget '{"url": "about:blank"}' | jq -c '{targetId, flatten: true}')
	tab=$(ask Target.attachToTarget "$tab" | jq .sessionId)
	ask Emulation.setDeviceMetricsOverride \
		'{"width": 1280, "height": 900, "deviceScaleFactor": 1, "mobile": false}' >/dev/null
	ask Page.enable '{}' >/dev/null
	ask Page.addScriptToEvaluateOnNewDocument '{"source": "window.errors = [];'\
' addEventListener(\"error\", event => errors.push(event.message), true);'\
' for (const type of [\"unhandledrejection\", \"securitypolicyviolation\"])'\
' addEventListener(type, () => errors.push(type));'\
' console.error = console.warn = text => errors.push(text)"}' >/dev/null
}

stop_browser() {
	printf '{"id": 1, "method": "Browser.close"}\0' >&"$requests"
	wait "$browser"
	rm -rf "$browser_dir"
}

# await PREFIX: prints the next message that starts so.
await() {
	local message

	while IFS= read -r -d '' -t 120 -u "$replies" message; do
		[[ $message != "$1"* ]] || { printf '%s\n' "$message" && return; }
	done
	fail "the browser did not answer: $(tail "$browser_dir/log")" >&2
}

# tell METHOD PARAMETERS [ID]
tell() {
	printf '{"id": %d, "method": "%s", "params": %s%s}\0' "${3-1}" "$1" "$2" \
		"${tab:+$([[ $1 == Target.* ]] || echo ", \"sessionId\": $tab")}" >&"$requests"
}

# ask METHOD PARAMETERS: prints the result.
ask() {
	tell "$1" "$2" 2
	await '{"id":2,' | jq -c '.result // error'
}

# visit URL
visit() {
	tell Page.navigate "$(jq -cn --arg url "$1" '{$url}')"
	await '{"method":"Page.loadEventFired"' >/dev/null
}

# evaluate: runs the JavaScript on standard input in the page, and prints its value as JSON.
evaluate() {
	ask Runtime.evaluate "$(jq -Rsc '{expression: ., returnByValue: true, awaitPromise: true}')" |
		jq -c 'if .exceptionDetails then .exceptionDetails | error else .result.value end'
}

# mouse TYPE X Y [MEMBERS]: like mouse mousePressed 10 20 '"button": "left"'.
mouse() {
	ask Input.dispatchMouseEvent "{\"type\": \"$1\", \"x\": $2, \"y\": $3${4:+, $4}}" >/dev/null
}
