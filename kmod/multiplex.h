/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMUPIPE_MULTIPLEX_H
#define PMUPIPE_MULTIPLEX_H

#include "sampler.h"

/* These need the CPU hotplug lock, and do nothing for a CPU whose events all fit. */
int pmupipe_mux_create(struct pmupipe_sampler *sampler, struct pmupipe_counters *counters);
void pmupipe_mux_run(struct pmupipe_sampler *sampler);
void pmupipe_mux_destroy(struct pmupipe_sampler *sampler);

#endif
