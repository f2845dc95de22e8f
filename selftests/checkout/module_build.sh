#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The ways to build the module that need no guest, each on a copy of the tree.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

top=$(readlink -f "$helpers/../..")
for_arm64=(-j"$(nproc)" ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- CC=aarch64-linux-gnu-gcc)

copy_tree() {
	cp -r "$top"/{Makefile,Kbuild,kmod,uapi} .
	kdir=$("$top/tools/vm/fetch" kernel-6.12)/build
}

is_the_module() {
	expect 0 /sbin/modinfo "$1"
	holds out '^name: +pmupipe$'
	holds out '^vermagic: +6\.12\..*aarch64'
}

kbuild_builds_and_cleans() {
	copy_tree
	expect 0 make -C "$kdir" M="$PWD" "${for_arm64[@]}"
	is_the_module pmupipe.ko
	expect 0 make -C "$kdir" M="$PWD" "${for_arm64[@]}" clean
	expect 0 find . -name '*.o' -o -name '*.ko' -o -name probed.h
	lacks out .
}

make_module_builds_against_kdir() {
	copy_tree
	expect 0 make module KDIR="$kdir" "${for_arm64[@]}"
	is_the_module build/kmod/pmupipe.ko
}

make_module_names_the_missing_package() {
	copy_tree
	expect 2 make module KDIR="$PWD/nowhere"
	holds err "No kernel headers in $PWD/nowhere"
	grep -F "linux-headers-$(uname -r)" err
}

run_cases kbuild_builds_and_cleans make_module_builds_against_kdir \
	make_module_names_the_missing_package
