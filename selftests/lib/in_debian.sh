#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The life of the packages, as root of the system that packages/debian.sh boots.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/check.sh"

units=(pmupipe-flight pmupipe-monitor)

# as USER CMD...
as() {
	setpriv --reuid "$1" --regid "$1" --init-groups "${@:2}"
}

dkms_builds_and_loads_the_module() {
	[ ! -e /dev/pmupipe ]
	expect 0 dpkg -i /share/*.deb
	expect 0 dkms status
	holds out "^pmupipe/.*, $(uname -r), aarch64: installed"
	udevadm settle
	[ "$(stat -c '%G %a' /dev/pmupipe)" = 'pmupipe 660' ] || fail "$(ls -l /dev/pmupipe)"
}

a_member_records_a_program_of_their_own() {
	useradd --groups pmupipe member
	chown member .
	printf '%s\n' '#include <pmupipe.h>' 'int main(void) { PMUPIPE_SPAN("conv1"); return 0; }' >app.c
	read -ra flags < <(pkg-config --cflags --libs pmupipe)
	expect 0 /usr/bin/gcc-[0-9]* app.c "${flags[@]}" -o app
	expect 0 as member pmupipe record -e cycles -- ./app
	reports pmupipe.pmu '.cpus[0].totals.cycles > 0 and .spans[0].name == "conv1"'
}

python_has_spans() {
	expect 0 pmupipe record -e cycles -- python3 -c 'import pmupipe; pmupipe.span("work")(int)()'
	reports pmupipe.pmu '.spans[0] | .name == "work" and .count == 1'
}

anyone_else_is_refused() {
	useradd stranger
	chown stranger .
	refused 1 'group' as stranger pmupipe record -- true
}

bash_completes_this_machines_events() {
	# shellcheck source=tools/dist/completion.bash
	. /usr/share/bash-completion/completions/pmupipe
	COMP_WORDS=(pmupipe record -e 'r11,cpu_c') COMP_CWORD=3
	_pmupipe pmupipe r11,cpu_c -e
	[ "${COMPREPLY[*]}" = r11,cpu_cycles ] || fail "${COMPREPLY[*]}"
}

has_capture() {
	compgen -G '/var/lib/pmupipe/*Z.pmu'
}

the_units_are_disabled_and_work_when_started() {
	for unit in "${units[@]}"; do
		expect 1 systemctl is-enabled "$unit"
		expect 3 systemctl is-active "$unit"
	done
	trap 'journalctl -u "pmupipe*" -n 20' EXIT
	mkdir -p /var/lib/prometheus/node-exporter
	echo 'MONITOR_OPTIONS="-e cycles -d 1s"' >/etc/default/pmupipe
	echo 'FLIGHT_OPTIONS="-e cycles --socket @flight"' >>/etc/default/pmupipe
	expect 0 systemctl start "${units[@]}"
	eventually grep -qs '^pmupipe_pmu_cycles_total.* [1-9]' /var/lib/prometheus/node-exporter/pmupipe.prom
	eventually grep -q @flight /proc/net/unix
	sleep 2
	systemctl kill -s USR1 --kill-whom=main pmupipe-flight
	eventually has_capture
	reports /var/lib/pmupipe/*Z.pmu '.trigger.cause == "signal" and .cpus[0].totals.cycles > 0'
	rm -r /var/lib/pmupipe/* /var/lib/prometheus /etc/default/pmupipe
}

the_selftests_run_under_the_kernels_runner() {
	expect 0 /share/kselftest/run_kselftest.sh -t pmupipe/guest:device_arguments
	holds out '^ok 1 selftests: pmupipe/guest: device_arguments$'
}

purging_leaves_nothing() {
	expect 0 dpkg --purge pmupipe pmupipe-dkms libpmupipe0 libpmupipe-dev python3-pmupipe
	{
		find / -xdev -name '*pmupipe*' -not -path '/tmp/*'
		grep -s pmupipe /proc/modules /proc/[0-9]*/comm /etc/group /etc/ld.so.cache \
			/lib/modules/*/modules.dep || :
		find /dev -name pmupipe
	} >left
	lacks left .
}

dkms_also_installs_from_a_checkout() {
	tar -xf /share/checkout.tar
	expect 0 dkms install .
	expect 0 modprobe pmupipe
	[ -c /dev/pmupipe ]
	rmmod pmupipe
}

run_cases dkms_builds_and_loads_the_module a_member_records_a_program_of_their_own \
	python_has_spans anyone_else_is_refused bash_completes_this_machines_events \
	the_units_are_disabled_and_work_when_started the_selftests_run_under_the_kernels_runner \
	purging_leaves_nothing dkms_also_installs_from_a_checkout
