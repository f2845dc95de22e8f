/* SPDX-License-Identifier: MIT */
/* Prometheus' text format. */
#ifndef OUTPUT_PROMETHEUS_PROMETHEUS_H
#define OUTPUT_PROMETHEUS_PROMETHEUS_H

#include "model/model.h"

/* A name that ends in "_total" is a counter's, and any other a gauge's. */
void expose_family(FILE *out, const char *name, const char *help);
/* @labels is NULL, or from add_label(). */
void expose_value(FILE *out, const char *name, const char *labels, double value);
/* A family of one. */
void expose_single(FILE *out, const char *name, const char *help, double value);
/* To an allocated list, which starts as NULL. */
void add_label(char **labels, const char *key, const char *utf8);

/* The PMU's counts since the monitor began, by core type or by CPU. */
struct cores {
	const struct description *description;
	char **names;			/* of the events' metrics */
	struct core_series *series;	/* by core type, or by CPU */
	size_t nr_series;
	bool per_cpu;
};

/* The counters that programs publish. Starts as all zero. */
struct runtimes {
	struct map series[2];	/* by whether they are absolute */
	uint64_t earlier_drops;	/* of the programs that have left */
	uint64_t refused_values;
};

void cores_init(struct cores *cores, const struct description *description, bool per_cpu);
/* These two first add the interval that @model has, which is then to be restarted. */
void cores_expose(struct cores *cores, const struct model *model, FILE *out);
void runtimes_expose(struct runtimes *runtimes, const struct model *model, FILE *out);
void cores_free(struct cores *cores);
void runtimes_free(struct runtimes *runtimes);

#endif
