# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2034 # for the tests
# The debug kernel takes 20 us over a tick, and its smallest ring is a page of 64K.
# Periods and loads that are near an ordinary kernel's limits grow by this factor, and so
# do bounds that allow for the kernel's own work.
slowness=1
[ ! -e /sys/kernel/debug/kmemleak ] || slowness=4
smallest_ring=$(awk '/^KernelPageSize/ { print 1024 * ($2 > 8 ? $2 : 8); exit }' /proc/self/smaps)
