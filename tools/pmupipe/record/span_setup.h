/* SPDX-License-Identifier: MIT */
/* What the recorder tells libpmupipe's clients to count in their spans, and how. */
#ifndef RECORD_SPAN_SETUP_H
#define RECORD_SPAN_SETUP_H

#include "source.h"

struct machine;
struct pmupipe_core_pmu;

/* @source may be NULL. Ends the program if the way that the user chose cannot work. */
void span_setup_prepare(struct pmupipe_span_setup *setup, const struct record_settings *settings,
			struct source *source);
/* Lets a command that is started from now on inherit it. */
void span_setup_export(const struct pmupipe_span_setup *setup);
/* For a source. The first is for what a client cannot find out by itself. */
void span_setup_rule_out_direct(struct pmupipe_span_setup *setup, enum pmupipe_span_obstacle why);
void span_setup_choose_countable(struct pmupipe_span_setup *setup,
				 const struct pmupipe_core_pmu *pmu);
/* Both of those, without the module. */
void span_setup_for_machine(struct pmupipe_span_setup *setup, const struct machine *machine);
/* Where both are allowed. The source must be sampling. */
void span_setup_take_cheaper_way(struct pmupipe_span_setup *setup);

#endif
