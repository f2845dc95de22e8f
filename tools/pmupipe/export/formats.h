/* SPDX-License-Identifier: MIT */
#ifndef EXPORT_FORMATS_H
#define EXPORT_FORMATS_H

#include "capture/capture.h"

void export_csv(struct capture *capture, FILE *out);
void export_pipe(struct capture *capture, FILE *out);

#endif
