#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# vm_faults.sh [debug]: a sick guest fails the run, even if its job would have succeeded.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

vm=$(readlink -f "$helpers/../../tools/vm")

# load_module_that STATEMENT [KERNEL]: and expects the run to fail.
load_module_that() {
	local kernel=${2:-6.12}

	echo 'obj-m := faulty.o' >Kbuild
	cat >faulty.c <<-EOF
		#include <linux/module.h>
		#include <linux/slab.h>
		static int __init faulty_init(void) { $1; return 0; }
		module_init(faulty_init);
		MODULE_DESCRIPTION("faulty");
		MODULE_LICENSE("GPL");
	EOF
	expect 0 make -C "$("$vm/fetch" "kernel-$kernel")/build" M="$PWD" ARCH=arm64 \
		CROSS_COMPILE=aarch64-linux-gnu- CC=aarch64-linux-gnu-gcc
	expect 125 "$vm/run" --kernel "$kernel" --cpus 1 --share . -- sh -c 'insmod faulty.ko; true'
}

logged_warning_fails() {
	expect 125 "$vm/run" --cpus 1 -- sh -c 'echo "<4>something is amiss" >/dev/kmsg'
	holds err 'something is amiss'
	holds err 'logged a warning'
}

warn_on_fails() {
	load_module_that 'WARN_ON(1)'
	holds err 'WARNING: .*faulty_init'
}

oops_fails() {
	load_module_that 'WRITE_ONCE(*(int *)NULL, 1)'
	holds err 'NULL pointer dereference'
}

hang_fails() {
	expect 124 "$vm/run" --cpus 1 --timeout 12 -- sleep 1000
	holds err 'still running after 12 s'
}

missing_exit_status_fails() {
	expect 125 "$vm/run" --cpus 1 -- poweroff -f
	holds err 'without an exit status'
}

leak_fails() {
	load_module_that 'for (int i = 0; i < 9; i++) kstrdup("leaked", GFP_KERNEL)' debug
	holds err 'unreferenced object'
}

if [ "${1-}" = debug ]; then
	run_cases leak_fails
else
	run_cases logged_warning_fails warn_on_fails oops_fails hang_fails missing_exit_status_fails
fi
