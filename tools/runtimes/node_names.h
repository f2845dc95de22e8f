/* SPDX-License-Identifier: MIT */
/* Names for the nodes of a graph whose shapes may never repeat. */
#ifndef RUNTIMES_NODE_NAMES_H
#define RUNTIMES_NODE_NAMES_H

#include <pmupipe.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Past this many names, new ones lose their shape, so that no run is dropped for want of one. */
#define MAX_SHAPED_NODES	50000

const struct pmupipe_name *node_name(unsigned int kind, const char *name, const char *type,
				     const char *shape, const char *backend);

#ifdef __cplusplus
}
#endif

#endif
