// SPDX-License-Identifier: MIT
#include <fnmatch.h>
#include <inttypes.h>
#include <jansson.h>
#include <limits.h>
#include <string.h>
#include <wchar.h>

#include "memory.h"
#include "text.h"

struct short_text as_count(uint64_t count)
{
	struct short_text result = {};
	char digits[24], *next = result.text;
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*next++ = ',';
		*next++ = digits[i];
	}
	return result;
}

static struct short_text scaled(double value, double step, int digits, const char *const *units)
{
	struct short_text result;

	for (; value >= 999.5 && units[1]; units++)
		value /= step;
	snprintf(result.text, sizeof(result.text), "%.*g%s", value < 999.5 ? digits : 8, value,
		 *units);
	return result;
}

struct short_text as_rounded(double value)
{
	return scaled(value, 1000, 3, (const char *[]) { "", "k", "M", "G", "T", "P", NULL });
}

struct short_text as_duration(uint64_t ns)
{
	return scaled((double)ns, 1000, 4, (const char *[]) { " ns", " us", " ms", " s", NULL });
}

struct short_text as_moment(uint64_t ns)
{
	struct short_text result;

	snprintf(result.text, sizeof(result.text), "%.*fs", ns ? 6 : 0, (double)ns / 1e9);
	return result;
}

struct short_text as_size(uint64_t bytes)
{
	return scaled((double)bytes, 1024, 3,
		      (const char *[]) { " B", " KiB", " MiB", " GiB", " TiB", NULL });
}

/* @unfit says how many bytes at a place are to be escaped. */
static char *escaped(const char *text, size_t (*unfit)(const uint8_t *at))
{
	char *copy = zeroed(4 * strlen(text) + 1, 1), *next = copy;
	size_t to_escape = 0;

	for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
		to_escape = to_escape ?: unfit(at);
		if (to_escape) {
			next += sprintf(next, "\\x%02x", *at);
			to_escape--;
		} else {
			*next++ = (char)*at;
		}
	}
	return copy;
}

static size_t beyond_ascii(const uint8_t *at)
{
	return *at >= 0x80;
}

char *as_ascii(const char *bytes)
{
	return escaped(bytes, beyond_ascii);
}

char *valid_utf8(const char *bytes)
{
	json_t *valid = json_string(bytes);
	char *copy = valid ? checked(strdup(bytes)) : as_ascii(bytes);

	json_decref(valid);
	return copy;
}

static size_t control_character(const uint8_t *at)
{
	if (at[0] < ' ' || at[0] == 0x7f)
		return 1;
	/* U+0080 to U+009F. */
	if (at[0] == 0xc2 && at[1] <= 0x9f)
		return 2;
	/* Line separators and changes of direction: U+2028 to U+202E, U+2066 to U+2069. */
	if (at[0] == 0xe2 && ((at[1] == 0x80 && at[2] >= 0xa8 && at[2] <= 0xae) ||
			      (at[1] == 0x81 && at[2] >= 0xa6 && at[2] <= 0xa9)))
		return 3;
	return 0;
}

char *for_terminal(const char *bytes)
{
	char *valid = valid_utf8(bytes), *copy = escaped(valid, control_character);

	free(valid);
	return copy;
}

/* Steps over one character. One that the locale does not know may be wide. */
static size_t take_width(const char **utf8)
{
	mbstate_t state = {};
	wchar_t letter;
	size_t length = mbrtowc(&letter, *utf8, MB_LEN_MAX, &state);
	int width = length <= MB_LEN_MAX ? wcwidth(letter) : -1;

	for (++*utf8; (**utf8 & 0xc0) == 0x80; ++*utf8)
		;
	return width < 0 ? 2 : width;
}

size_t text_width(const char *utf8)
{
	size_t width = 0;

	while (*utf8)
		width += take_width(&utf8);
	return width;
}

char *cut_to_width(char *utf8, size_t width)
{
	const char *at = utf8, *end = utf8;

	if (text_width(utf8) <= width)
		return utf8;
	for (size_t used = strlen("..."); used <= width; used += take_width(&at))
		end = at;
	memcpy(utf8 + (end - utf8), "...", sizeof("..."));
	return utf8;
}

void extend_list(char **list, const char *more)
{
	extend_text(list, "%s%s", *list ? "," : "", more);
}

bool name_matches(const char *pattern, const char *name)
{
	return !strcmp(pattern, name) || !fnmatch(pattern, name, 0);
}
