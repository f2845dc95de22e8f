/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_PLAN_H
#define PMUPIPE_PLAN_H

#include "counters.h"

int pmupipe_plan_enable(struct pmupipe_counters *counters);

#endif
