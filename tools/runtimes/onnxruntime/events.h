/* SPDX-License-Identifier: MIT */
/* Turns the JSON of ONNX Runtime's profiler into runs of layers. */
#ifndef RUNTIMES_ONNXRUNTIME_EVENTS_H
#define RUNTIMES_ONNXRUNTIME_EVENTS_H

#include <stdint.h>
#include <stdio.h>

/* The profiler's times are microseconds of the real-time clock, since its origin. */
struct ort_clock {
	uint64_t raw_origin_ns;
	double raw_ns_per_us;
};

void ort_events_record(FILE *json, struct ort_clock clock);

#endif
