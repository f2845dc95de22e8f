#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The Python module, as pip installs it from the checkout.
# shellcheck source=selftests/lib/clients.sh
. "$(dirname "$0")/../lib/clients.sh"
top=$(readlink -f "$helpers/../..")

make -s -C "$top" >/dev/null || exit
PATH=$top/build/host/bin:$PATH

it_brings_its_library_and_its_types() {
	expect 0 /usr/bin/python3 -m venv --system-site-packages venv
	expect 0 venv/bin/pip install --no-index --no-build-isolation "$top/tools/runtimes/python"
	expect 0 pmupipe record --no-pmu -o a.pmu -- venv/bin/python "$helpers/python_spans.py" nesting
	has_span a.pmu outer '.count == 1'
	cd venv/lib/python3*/site-packages
	holds pmupipe-*.dist-info/WHEEL '^Tag: cp310-abi3-'
	ls pmupipe/{py.typed,_native.pyi,libpmupipe.so.0}
}

run_cases it_brings_its_library_and_its_types
