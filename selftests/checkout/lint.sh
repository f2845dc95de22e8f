#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Each linter finds a planted fault: one that has given up looks like clean code.
# shellcheck source=selftests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

top=$(readlink -f "$helpers/../..")
export KERNELS=6.12

if ! type clang-tidy shellcheck sparse >/dev/null 2>&1; then
	printf 'TAP version 13\n1..1\nok 1 lint # SKIP "make lint" installs the linters\n'
	exit 0
fi

# A module of one file, and of user space only what the lint needs, for speed.
copy_tree() {
	mkdir -p kmod libshim/device selftests tools
	cp -r "$top"/{Makefile,.clang-tidy,dkms.conf,uapi} .
	cp -r "$top"/tools/{lint,check-includes,install-deps,user.mk,dist,vm} tools
	mkdir tools/runtimes && : >tools/runtimes/runtimes.mk
	printf '%s\n' 'obj-m := planted.o' 'planted-y := kmod/main.o' >Kbuild
}

faults_in_the_module_are_found() {
	copy_tree
	cat >kmod/main.c <<-'EOF'
		// SPDX-License-Identifier: GPL-2.0-only
		#include <linux/module.h>
		#include <linux/perf/arm_pmu.h>
		int planted(int __user *from);
		int planted(int __user *from) { int zero = 0; return *from / zero; }
		MODULE_DESCRIPTION("planted");
		MODULE_LICENSE("GPL");
	EOF
	expect 1 tools/lint kmod/main.c
	holds out 'main.c:5.*dereference of noderef'
	holds out 'main.c:5.*clang-analyzer-core.DivideZero'
	holds out 'module failed on 6.12$'

	sed -i '5s/.*/int planted(int __user *from) { int set; set = 1; return 0; }/' kmod/main.c
	expect 1 tools/lint kmod/main.c
	holds out 'main.c:5.*Werror=unused-but-set-variable'
}

faults_in_user_space_are_found() {
	copy_tree
	cat >libshim/device/planted.c <<-'EOF'
		// SPDX-License-Identifier: MIT
		#include <liburing.h>
		#include <stdlib.h>
		char *planted(char *p)
		{
		    free(p);
		    return *p ? p : 0;
		}
	EOF
	# shellcheck disable=SC2016 # the fault
	printf '#!/bin/sh\nrm $1\n' >tools/planted
	expect 1 tools/lint libshim/device/planted.c tools/planted
	holds out 'planted.c:4.*Werror=missing-prototypes'
	holds out 'planted.c:6.*LEADING_SPACE'
	holds out 'planted.c:7.*clang-analyzer-unix.Malloc'
	holds out 'planted.c:7.*plain integer as NULL'
	holds out 'planted:2.*SC2086'
}

includes_against_the_flow_are_found() {
	copy_tree
	mkdir -p tools/pmupipe/{model,read}
	printf '#include "%s"\n' output/output.h read/capture.h codec/packet.h device/device.h \
		../record/source.h read/reader.h >tools/pmupipe/model/planted.h
	echo '#include "model/model.h"' >tools/pmupipe/read/planted.h
	expect 1 tools/lint tools/pmupipe/*/planted.h
	holds out 'model/planted.h:1: .*model/ may not use output/'
	holds out 'model/planted.h:2: .*private to read/'
	holds out 'model/planted.h:3: .*know packets'
	holds out 'model/planted.h:4: .*not the device'
	holds out 'model/planted.h:5: includes'
	lacks out 'model/planted.h:6: includes'
	holds out 'read/planted.h:1: .*read/ may not use model/'
}

faults_in_the_pages_scripts_are_found() {
	assets=tools/pmupipe/output/html/assets
	copy_tree
	mkdir -p $assets
	cp "$top/tools/eslint.config.js" tools
	echo 'function shared() {}' >$assets/one.js
	echo 'shared(missing);' >$assets/planted.js
	expect 1 tools/lint $assets/planted.js
	holds out "'missing' is not defined"
	lacks out "'shared'"
}

run_cases faults_in_the_pages_scripts_are_found \
	faults_in_the_module_are_found faults_in_user_space_are_found \
	includes_against_the_flow_are_found
