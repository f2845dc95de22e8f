/* SPDX-License-Identifier: MIT */
/* The flight recorder: sleeps until a trigger, writes a capture around it, and arms again. */
#ifndef RECORD_FLIGHT_FLIGHT_H
#define RECORD_FLIGHT_FLIGHT_H

#include "record/recording.h"

/* For a recording that is prepared. Returns 0 or an exit status. */
int flight_record(struct recording *recording);

#endif
