/* SPDX-License-Identifier: MIT */
#ifndef EXPORT_FORMATS_H
#define EXPORT_FORMATS_H

#include "capture/capture.h"

void export_csv_samples(struct capture *capture, FILE *out);
void export_csv_threads(struct capture *capture, FILE *out);
void export_csv_counters(struct capture *capture, FILE *out);
void export_csv_spans(struct capture *capture, FILE *out);
void export_chrome(struct capture *capture, FILE *out);
void export_pipe_samples(struct capture *capture, FILE *out);
void export_pipe_client(struct capture *capture, uint32_t client, FILE *out);

#endif
