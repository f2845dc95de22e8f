/* SPDX-License-Identifier: MIT */
/* Lists of events as users write them, before their names can be resolved. */
#ifndef UTIL_EVENT_LIST_H
#define UTIL_EVENT_LIST_H

#include <stdbool.h>
#include <string.h>

/* @list may be NULL. */
static inline bool event_list_has(const char *list, const char *name)
{
	while (list && *(list += strspn(list, ",{} \t"))) {
		size_t length = strcspn(list, ",{}= \t"), end = strcspn(list, "{}");
		const char *modifiers = strncmp(list + end, "}:", 2) ? "" : list + end + 1;
		size_t more = strcspn(modifiers, ",{} \t");

		if (strlen(name) == length + more && !strncmp(name, list, length) &&
		    !strncmp(name + length, modifiers, more))
			return true;
		list += strcspn(list, ",{}");
	}
	return false;
}

#endif
