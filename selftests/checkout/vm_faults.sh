#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A sick guest fails the run, even if its job would have succeeded.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

vm=$(readlink -f "$helpers/../../tools/vm")

# load_module_that STATEMENT: and expects the run to fail.
load_module_that() {
	echo 'obj-m := faulty.o' >Kbuild
	cat >faulty.c <<-EOF
		#include <linux/module.h>
		static int __init faulty_init(void) { $1; return 0; }
		module_init(faulty_init);
		MODULE_LICENSE("GPL");
	EOF
	expect 0 make -C "$("$vm/fetch" kernel-6.12)/build" M="$PWD" ARCH=arm64 \
		CROSS_COMPILE=aarch64-linux-gnu- CC=aarch64-linux-gnu-gcc
	expect 125 "$vm/run" --kernel 6.12 --cpus 1 --share . -- sh -c 'insmod faulty.ko; true'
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

run_cases logged_warning_fails warn_on_fails oops_fails hang_fails missing_exit_status_fails
