/* SPDX-License-Identifier: MIT */
/* Prometheus' text format. */
#ifndef OUTPUT_PROMETHEUS_EXPOSITION_H
#define OUTPUT_PROMETHEUS_EXPOSITION_H

#include <stdio.h>

/* A name that ends in "_total" is a counter's, and any other a gauge's. */
void expose_family(FILE *out, const char *name, const char *help);
/* @labels is NULL, or from add_label(). */
void expose_value(FILE *out, const char *name, const char *labels, double value);
/* A family of one. */
void expose_single(FILE *out, const char *name, const char *help, double value);
/* To an allocated list, which starts as NULL. */
void add_label(char **labels, const char *key, const char *utf8);

#endif
