// SPDX-License-Identifier: MIT
/* Names that say what kind of node a span is. */
#include "base/sized.h"
#include "codec/span_limits.h"
#include "paths.h"

static char *put_text(char *to, const char *text)
{
	to = text ? mempcpy(to, text, pmupipe_name_bytes(text)) : to;
	*to = '\0';
	return to + 1;
}

const struct pmupipe_name *pmupipe_intern_node(const struct pmupipe_node *given)
{
	char bytes[4 * (PMUPIPE_MAX_SPAN_NAME_BYTES + 1) + 1], *end;
	struct pmupipe_node node;

	if (pmupipe_sized_in(&node, given, backend) || node.kind < PMUPIPE_NODE_OPERATOR ||
	    node.kind > PMUPIPE_NODE_INFERENCE)
		return NULL;
	end = put_text(bytes, node.name && *node.name ? node.name : "(unnamed)");
	*end++ = (char)node.kind;
	end = put_text(put_text(put_text(end, node.type), node.shape), node.backend);
	return pmupipe_intern_bytes(bytes, end - bytes);
}
