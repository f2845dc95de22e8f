// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <errno.h>
#include <pmupipe.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "events.h"

#define PC_WRITE_RETIRED	0x0c
#define CHAIN			0x1e
#define BR_RETIRED		0x21
#define NO_CODE			UINT32_MAX
#define NAME_CHARACTERS		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:#"
/* perf's for precise samples and for the host alone, which change no count. */
#define IDLE_MODIFIERS		"pPH"

/* Levenshtein's, without regard to case. @typed is shorter than an event's name may be. */
static size_t edit_distance(const char *typed, const char *known)
{
	size_t row[PMUPIPE_EVENT_NAME_BYTES], length = strlen(typed), i;

	for (i = 0; i <= length; i++)
		row[i] = i;
	for (; *known; known++) {
		size_t diagonal = row[0]++;

		for (i = 1; i <= length; i++) {
			size_t replace = diagonal + !!strncasecmp(&typed[i - 1], known, 1);

			diagonal = row[i];
			row[i] = MIN(replace, MIN(row[i], row[i - 1]) + 1);
		}
	}
	return row[length];
}

static const char *nearest_name(const char *typed)
{
	const struct pmupipe_event_info *info;
	size_t best = SIZE_MAX;
	const char *name = "";

	for (unsigned int i = 0; (info = pmupipe_event_at(i)); i++) {
		size_t distance = edit_distance(typed, info->name);

		/* What was typed may be the start of a name, such as "instr". */
		if (!strncasecmp(info->name, typed, strlen(typed)))
			distance = 1;
		if (distance < best) {
			best = distance;
			name = info->name;
		}
	}
	return name;
}

static int resolve(struct pmupipe_event *event, const char *name, struct pmupipe_error *error)
{
	const struct pmupipe_event_info *info;
	unsigned long code;
	const char *digits;
	char *end;

	for (unsigned int i = 0; (info = pmupipe_event_at(i)); i++) {
		if (strcasecmp(info->name, name) != 0)
			continue;
		event->code = info->code;
		/* As perf does on the older cores. */
		event->fallback_code = info->is_perf_name && info->code == BR_RETIRED ?
				       PC_WRITE_RETIRED : info->code;
		return 0;
	}

	digits = tolower((unsigned char)*name) == 'r' ? name + 1 :
		 !strncasecmp(name, "0x", 2) ? name + 2 : "";
	code = strtoul(digits, &end, 16);
	if (!isxdigit((unsigned char)*digits) || *end)
		return pmupipe_fail(error, -EINVAL,
				    "unknown event '%s': did you mean '%s'? 'pmupipe list' shows the names",
				    name, nearest_name(name));
	if (code > UINT16_MAX || code == CHAIN)
		return pmupipe_fail(error, -EINVAL,
				    "cannot count '%s': raw codes run from r0 to rffff, without r1e (chain)",
				    name);
	event->code = code;
	event->fallback_code = code;
	event->is_raw = 1;
	return 0;
}

int pmupipe_event_parse_modifiers(struct pmupipe_event *event, const char *modifiers,
				  struct pmupipe_error *error)
{
	if (strchr(modifiers, '_'))
		return pmupipe_fail(error, -EINVAL,
				    "'%s' looks like a tracepoint, which only perf counts: 'pmupipe list' shows the events",
				    event->name);
	if (!*modifiers || modifiers[strspn(modifiers, "uk" IDLE_MODIFIERS)])
		return pmupipe_fail(error, -EINVAL,
				    "bad modifier in '%s': use :u for user space or :k for the kernel",
				    event->name);
	if (strchr(modifiers, 'k') && !strchr(modifiers, 'u'))
		event->flags |= PMUPIPE_EVENT_EXCLUDE_USER;
	if (strchr(modifiers, 'u') && !strchr(modifiers, 'k'))
		event->flags |= PMUPIPE_EVENT_EXCLUDE_KERNEL;
	return 0;
}

/* One of those between the slashes. Sets @new_name if it gives one. */
static int parse_term(struct pmupipe_event *event, char *term, const char **new_name,
		      struct pmupipe_error *error)
{
	const char *key = strsep(&term, "=");
	char raw[24], *end = NULL;

	/* Counts always have 64 bits. */
	if (!strcmp(key, "long"))
		return 0;
	if (!term)
		return resolve(event, key, error);
	if (!strcmp(key, "name") && *term && !term[strspn(term, NAME_CHARACTERS)]) {
		*new_name = term;
		return 0;
	}
	if ((!strcmp(key, "event") || !strcmp(key, "config")) && isdigit((unsigned char)*term))
		snprintf(raw, sizeof(raw), "r%lx", strtoul(term, &end, 0));
	if (end && !*end)
		return resolve(event, raw, error);
	return pmupipe_fail(error, -EINVAL,
			    "bad term '%s' in '%s': write it like armv8_pmuv3/event=0x11,name=mine/",
			    key, event->name);
}

/* perf's "PMU/TERM,.../MODIFIERS". */
static int parse_terms(struct pmupipe_event *event, char *text, struct pmupipe_error *error)
{
	const char *pmu = strsep(&text, "/"), *new_name = NULL;
	char *terms = strsep(&text, "/");
	int err = 0;

	if (strncmp(pmu, "armv", strlen("armv")) != 0)
		return pmupipe_fail(error, -EINVAL,
				    "'%s' is not the PMU of an Arm core: use perf for SPE, the interconnect and other PMUs",
				    pmu);
	event->code = NO_CODE;
	while (!err && terms)
		err = parse_term(event, strsep(&terms, ","), &new_name, error);
	if (!err && (!text || event->code == NO_CODE))
		return pmupipe_fail(error, -EINVAL,
				    "'%s' is incomplete: write it like armv8_pmuv3/event=0x11/",
				    event->name);
	if (!err && *text)
		err = pmupipe_event_parse_modifiers(event, text + (*text == ':'), error);
	if (!err && new_name) {
		snprintf(event->name, sizeof(event->name), "%s", new_name);
		event->is_renamed = 1;
	}
	return err;
}

/* Of NAME=EVENT, or NULL. */
static char *equals_sign(struct pmupipe_event *event)
{
	char *at = event->name + strcspn(event->name, "=/");

	return *at == '=' ? at : NULL;
}

static int parse_event(struct pmupipe_event *event, struct pmupipe_error *error)
{
	const char *equals = equals_sign(event);
	char name[PMUPIPE_EVENT_NAME_BYTES], *modifiers;

	snprintf(name, sizeof(name), "%s", equals ? equals + 1 : event->name);
	if (strchr(name, '/'))
		return parse_terms(event, name, error);
	modifiers = strchr(name, ':');
	if (modifiers)
		*modifiers++ = '\0';
	if (!*name)
		return pmupipe_fail(error, -EINVAL,
				    "an event has no name: write a list like cycles,instructions:u");
	return (modifiers ? pmupipe_event_parse_modifiers(event, modifiers, error) : 0) ?:
	       resolve(event, name, error);
}

size_t pmupipe_event_length(const char *text)
{
	size_t length = strcspn(text, ",{}/");

	if (text[length] == '/')
		length += 1 + strcspn(text + length + 1, "{}/");
	return length + strcspn(text + length, ",{}");
}

/* What follows the closing brace of a group applies to each event in it. */
struct group {
	uint32_t number;
	const char *modifiers;
	size_t modifiers_length;
};

static int take_new_name(struct pmupipe_event *event, const struct group *group,
			 struct pmupipe_error *error)
{
	char *equals = equals_sign(event), *at = event->name + strspn(event->name, NAME_CHARACTERS);

	if (!equals)
		return 0;
	if (at != equals || at == event->name)
		return pmupipe_fail(error, -EINVAL,
				    "bad name in '%s': use letters, digits and _-.:#, as in mine=r1b",
				    event->name);
	memcpy(equals, group->modifiers, group->modifiers_length);
	equals[group->modifiers_length] = '\0';
	event->is_renamed = 1;
	return 0;
}

static int add_event(struct pmupipe_event_list *list, const char *text, size_t length,
		     const struct group *group, struct pmupipe_error *error)
{
	struct pmupipe_event *event = &list->events[list->nr];
	int err;

	for (; length && isspace((unsigned char)*text); length--)
		text++;
	while (length && isspace((unsigned char)text[length - 1]))
		length--;

	if (list->nr == PMUPIPE_MAX_EVENTS)
		return pmupipe_fail(error, -ERANGE, "too many events: select at most %d",
				    PMUPIPE_MAX_EVENTS);
	if (length + group->modifiers_length >= sizeof(event->name))
		return pmupipe_fail(error, -EINVAL,
				    "unknown event '%.40s...': separate events with commas", text);
	memset(event, 0, sizeof(*event));
	memcpy(event->name, text, length);
	memcpy(event->name + length, group->modifiers, group->modifiers_length);
	event->group = group->number;
	err = parse_event(event, error) ?: take_new_name(event, group, error);
	if (err)
		return err;

	for (unsigned int i = 0; i < list->nr; i++)
		if (!strcmp(list->events[i].name, event->name))
			return pmupipe_fail(error, -EEXIST, "'%s' is selected twice: name it once",
					    event->name);
	list->nr++;
	return 0;
}

static int bad_braces(struct pmupipe_error *error)
{
	return pmupipe_fail(error, -EINVAL,
			    "misplaced or unmatched brace: write groups like {cycles,instructions},{r11,r8}:u");
}

/* Takes the group that opens at *@text, and moves that to the comma or the end after it. */
static int add_group(struct pmupipe_event_list *list, const char **text, uint32_t number,
		     struct pmupipe_error *error)
{
	const char *at = *text + 1, *close = at + strcspn(at, "{}");
	struct group group = { number, close + 1 };
	int err = 0;

	if (*close != '}')
		return bad_braces(error);
	if (close[1] == ':')
		group.modifiers_length = strcspn(group.modifiers, ",{} \t");
	*text = group.modifiers + group.modifiers_length;
	*text += strspn(*text, " \t");
	if (**text && **text != ',')
		return bad_braces(error);

	for (size_t length; !err && at <= close; at += length + 1) {
		length = pmupipe_event_length(at);
		err = add_event(list, at, length, &group, error);
	}
	return err;
}

int pmupipe_event_list_parse(struct pmupipe_event_list *list, const char *text,
			     struct pmupipe_error *error)
{
	const struct group none = { .modifiers = "" };
	uint32_t nr_groups = 0;
	int err;

	list->nr = 0;
	if (!text || !*text)
		return 0;

	do {
		size_t length;

		text += strspn(text, " \t");
		if (!*text && list->nr)
			break;
		length = pmupipe_event_length(text);
		if (*text == '{') {
			err = add_group(list, &text, ++nr_groups, error);
		} else if (text[length] && text[length] != ',') {
			err = bad_braces(error);
		} else {
			err = add_event(list, text, length, &none, error);
			text += length;
		}
	} while (!err && *text++);
	return err;
}

const char *pmupipe_event_modifier(uint32_t flags)
{
	if (!flags)
		return "";
	return flags == PMUPIPE_EVENT_EXCLUDE_KERNEL ? ":u" : ":k";
}

int pmupipe_event_spell(char *text, const struct pmupipe_event *event)
{
	if (!event->is_renamed)
		return sprintf(text, "%s", event->name);
	return sprintf(text, "%s=r%x%s", event->name, event->code,
		       pmupipe_event_modifier(event->flags));
}
