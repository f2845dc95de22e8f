/* SPDX-License-Identifier: MIT */
/* Arm's two published descriptions of a PMU: lists of events, and telemetry files. */
#ifndef MODEL_METRICS_SPEC_H
#define MODEL_METRICS_SPEC_H

#include <jansson.h>

#include "catalog.h"

struct spec {
	json_t *root;
	char *path;
	const char *product;
	uint32_t midr;		/* 0 for all cores. Only a telemetry file has a revision */
	bool is_telemetry;
};

/* Takes over @root. False if it is of neither format. */
bool spec_open(struct spec *spec, json_t *root, const char *path);
void spec_close(struct spec *spec);
/* Whether it suits that core better than @other, which may be NULL. */
bool spec_beats(const struct spec *spec, const struct spec *other, uint32_t midr);
void spec_apply(const struct spec *spec, struct catalog *catalog);

#endif
