/* SPDX-License-Identifier: MIT */
/* What "record -z" does to the chunks of rings and clients. */
#ifndef RECORD_COMPRESSOR_H
#define RECORD_COMPRESSOR_H

#include "stream/stream.h"

struct pmupipe_compressor *compressor_new(void);
/* Takes NULL too. */
void compressor_free(struct pmupipe_compressor *compressor);

#endif
