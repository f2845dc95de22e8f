#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# From the guest's counters to a PromQL query, through Debian's exporter and server.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
top=$(readlink -f "$helpers/../..")
programs=$("$top/tools/vm/fetch" prometheus)/usr/bin || exit

# serve NAME OPTION...: on a port of the kernel's choice, which it leaves in $address.
serve() {
	"$programs/$1" --web.listen-address=127.0.0.1:0 "${@:2}" 2>"$1.log" &
	servers+=($!)
	eventually grep -q 'address=127.0.0.1:[1-9]' "$1.log"
	address=$(grep -om 1 '127.0.0.1:[1-9][0-9]*' <(grep address= "$1.log") | head -n 1)
}

# yields QUERY FILTER: of its one value.
yields() {
	curl -s --noproxy '*' "http://$address/api/v1/query" --data-urlencode "query=$1" >answer
	jq -e ".data.result | length == 1 and (.[0].value[1] | tonumber | $2)" answer >/dev/null
}

prometheus_gives_the_ipc() {
	servers=()
	trap 'touch files/enough; kill "${servers[@]}"; wait' EXIT
	mkdir files
	# The guest's clock follows its instructions, so a loop gives an IPC of 1.
	"$top/tools/vm/run" --icount --timeout 600 --share files -- sh -c '
		pmupipe monitor -o pmupipe.prom -d 100ms &
		until [ -e enough ]; do
			example-runtime 50 >/dev/null
			/usr/local/selftests/lib/spin 500000000
		done' >guest.log 2>&1 &
	guest=$!

	serve prometheus-node-exporter --collector.disable-defaults --collector.textfile \
		--collector.textfile.directory=files
	cat >prometheus.yml <<-EOF
		global: { scrape_interval: 1s }
		scrape_configs: [ { job_name: node, static_configs: [ { targets: [ "$address" ] } ] } ]
	EOF
	serve prometheus --config.file=prometheus.yml --storage.tsdb.path=data
	until grep -qs '^pmupipe_runtime_events_total' files/pmupipe.prom; do
		kill -0 "$guest" || fail "$(cat guest.log)"
		sleep 0.5
	done

	expect 0 "$programs/promtool" check metrics <files/pmupipe.prom
	eventually yields 'rate(pmupipe_pmu_instructions_total[5s]) /
		rate(pmupipe_pmu_cycles_total[5s])' '. > 0.9 and . < 1.01'
	eventually yields 'sum(pmupipe_runtime_events_total)' '. > 0'
	# The exporter never met half a file, and no counter fell.
	yields 'max_over_time(node_textfile_scrape_error[1h])' '. == 0'
	yields 'resets(pmupipe_pmu_cycles_total[1h])' '. == 0'
	touch files/enough
	wait "$guest" || fail "$(cat guest.log)"
}

the_units_are_sound_and_hardened() {
	for unit in "$top"/tools/dist/*.service; do
		sed "s,@BINDIR@,$top/build/host/bin," "$unit" >"${unit##*/}"
		expect 0 systemd-analyze verify --man=no "./${unit##*/}"
		lacks err pmupipe
		expect 0 systemd-analyze security --offline=yes --threshold=25 "./${unit##*/}"
	done
}

run_cases prometheus_gives_the_ipc the_units_are_sound_and_hardened
