// SPDX-License-Identifier: GPL-2.0-only
#include "known_loop.h"

LEAF(__attribute__((visibility("default"))), plugin_work)
