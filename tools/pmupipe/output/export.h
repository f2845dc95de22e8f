/* SPDX-License-Identifier: MIT */
#ifndef OUTPUT_EXPORT_H
#define OUTPUT_EXPORT_H

#include "read/capture.h"

/* These return whether there was anything to write, beyond a heading. */
bool export_csv_samples(struct capture *capture, FILE *out);
bool export_csv_threads(struct capture *capture, FILE *out);
bool export_csv_counters(struct capture *capture, FILE *out);
bool export_csv_spans(struct capture *capture, FILE *out);
bool export_chrome(struct capture *capture, FILE *out);
bool export_pipe_samples(struct capture *capture, FILE *out);
bool export_pipe_client(struct capture *capture, uint32_t client, FILE *out);

#endif
