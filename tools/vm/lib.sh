# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034 # the variables are for the callers
# Shared by the guest tools: where things are, and how a cache entry is made.

vm_dir=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
top=$(readlink -f "$vm_dir/../..")
cache=${PMUPIPE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pmupipe}
cross=aarch64-linux-gnu-
kernel_names=(5.10 6.1 6.12 6.12-16k 6.12-rt debug)

# Exit status of the tools' own failures, as with env(1) and timeout(1).
tool_failure=125

say() {
	echo "${0##*/}: $*" >&2
}

die() {
	say "$@"
	exit "$tool_failure"
}

# quietly CMD...: shows the output of CMD only if it fails.
quietly() {
	local output

	output=$("$@" 2>&1) && return
	echo "$output" >&2
	die "failed: $*"
}

check_kernel_name() {
	[[ " ${kernel_names[*]} " == *" $1 "* && $1 != *' '* ]] ||
		die "unknown kernel '$1': choose one of ${kernel_names[*]}"
}

# fetched ENTRY: prints the cache directory of ENTRY, filling it if need be.
fetched() {
	"$vm_dir/fetch" "$1"
}

# build TARGET...: the project's make, free of the flags of a calling one.
build() {
	mkdir -p "$top/build"
	quietly env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL \
		flock "$top/build/.lock" make -C "$top" -j"$(nproc)" "$@"
}
