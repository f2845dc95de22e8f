#!/bin/sh
# SPDX-License-Identifier: MIT
# Records stock SQLite, then ordinary programs going through three phases, then the network
# that "make demo" has built beside this script, and prints the reports.
set -eu

seconds=0.4

# Phases are bounded by time, so that they look alike on any machine.
for_a_while() {
	"$@" &
	sleep $seconds
	kill $!
	wait
}

if [ "${1-}" = workload ]; then
	for_a_while sha256sum /dev/zero
	sleep $seconds
	for_a_while dd if=/dev/urandom of=/dev/null bs=64k
	exit
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

printf 'Recording an unmodified SQLite, which counts 200,000 rows:\n\n'
pmupipe record -e cycles,instructions -o "$scratch/sqlite.pmu" -- sqlite3 :memory: \
	'with recursive n(i) as (select 1 union all select i + 1 from n limit 200000)
	select count(distinct i * 7 % 1000) from n' 2>&1
echo
pmupipe report "$scratch/sqlite.pmu"

cat <<EOF


Recording three phases of $seconds s each:
  1. sha256sum hashes zeros    user space, in instructions:u
  2. sleep                     next to no instructions
  3. dd reads /dev/urandom     the kernel, in instructions:k

EOF
# In the guest this script's directory is the host's, and waiting for that would be a fourth phase.
cp "$0" "$scratch/demo.sh"
(cd "$scratch" &&
	pmupipe record -e cycles,instructions:u,instructions:k -o demo.pmu -- sh demo.sh workload 2>&1)
echo
pmupipe report "$scratch/demo.pmu" --sections plot,threads

printf '\n\nRecording an image classifier on stock Arm NN, layer by layer:\n\n'
pmupipe record -e cycles,instructions --period 20us -o "$scratch/armnn.pmu" -- \
	"$(dirname "$0")/armnn_network" 10 2>&1
echo
pmupipe report "$scratch/armnn.pmu"
