// SPDX-License-Identifier: MIT
#include <math.h>
#include <pwd.h>
#include <string.h>

#include "base/clock.h"
#include "memory.h"
#include "parse.h"
#include "pmupipe_ioctl.h"
#include "text.h"

unsigned int parse_whole(const char *option, const char *text, int least)
{
	char *end;
	long number = strtol(text, &end, 10);

	if (*end || !*text || number < least || number > INT32_MAX)
		errx(EXIT_USAGE, "bad %s '%s': give one whole number, from %d up", option, text,
		     least);
	return number;
}

struct unit {
	const char *suffix;
	double factor;
};

/* A positive decimal number and one of @units. Returns 0 for anything else. */
static double parse_quantity(const char *text, const struct unit *units)
{
	size_t digits = strspn(text, "0123456789.");
	char *end;
	double number = strtod(text, &end);

	if (end != text + digits)
		return 0;
	for (end += *end == ' '; units->suffix; units++)
		if (!strcasecmp(end, units->suffix))
			return number * units->factor;
	return 0;
}

/* What is too large stays so, without overflowing when a timestamp is added. */
static uint64_t to_integer(double value)
{
	return (uint64_t)round(fmin(value, 0x1p62));
}

uint64_t parse_duration_ns(const char *option, const char *text)
{
	static const struct unit units[] = {
		{ "ns", 1 },
		{ "nsec", 1 },
		{ "nsecs", 1 },
		/* The micro sign, and the Greek letter that looks the same. */
		{ "us", 1e3 },
		{ "usec", 1e3 },
		{ "usecs", 1e3 },
		{ "µs", 1e3 },
		{ "μs", 1e3 },
		{ "µsec", 1e3 },
		{ "μsec", 1e3 },
		{ "ms", 1e6 },
		{ "msec", 1e6 },
		{ "msecs", 1e6 },
		{ "s", 1e9 },
		{ "sec", 1e9 },
		{ "secs", 1e9 },
		{ "second", 1e9 },
		{ "seconds", 1e9 },
		{ "m", 60e9 },
		{ "min", 60e9 },
		{ "mins", 60e9 },
		{ "minute", 60e9 },
		{ "minutes", 60e9 },
		{ "h", 3600e9 },
		{ "hour", 3600e9 },
		{ "hours", 3600e9 },
		{},
	};
	uint64_t ns = to_integer(parse_quantity(text, units));

	if (!ns)
		errx(EXIT_USAGE,
		     "bad %s '%s': give a time above zero with its unit, like 100us, 1ms or 5s",
		     option, text);
	return ns;
}

uint64_t parse_time_or_zero_ns(const char *option, const char *text)
{
	return !strcmp(text, "0") || !strcmp(text, "0s") ? 0 : parse_duration_ns(option, text);
}

static uint64_t parse_in_unit_ns(const char *option, const char *text, const char *unit)
{
	bool is_bare = strtod(text, NULL) > 0 && !text[strspn(text, "0123456789.")];
	char *with_unit = format("%s%s", text, is_bare ? unit : "");
	uint64_t ns = parse_duration_ns(option, with_unit);

	free(with_unit);
	return ns;
}

uint64_t parse_milliseconds_ns(const char *option, const char *text)
{
	return strcmp(text, "0") != 0 ? parse_in_unit_ns(option, text, "ms") : 0;
}

uint64_t parse_interval_ns(const char *option, const char *text)
{
	uint64_t interval_ns = parse_in_unit_ns(option, text, "s");

	if (interval_ns < 100 * NS_PER_MS || interval_ns > 3600 * NS_PER_S)
		errx(EXIT_USAGE, "an interval of %s is out of range: choose from 100ms to 1h",
		     as_duration(interval_ns).text);
	return interval_ns;
}

uint64_t parse_bytes(const char *option, const char *text)
{
	static const struct unit units[] = {
		{ "", 1 }, { "B", 1 },
		{ "K", 1 << 10 }, { "KB", 1 << 10 }, { "KiB", 1 << 10 },
		{ "M", 1 << 20 }, { "MB", 1 << 20 }, { "MiB", 1 << 20 },
		{ "G", 1 << 30 }, { "GB", 1 << 30 }, { "GiB", 1 << 30 }, {},
	};
	uint64_t bytes = to_integer(parse_quantity(text, units));

	if (!bytes)
		errx(EXIT_USAGE, "bad %s '%s': give a size like 64K or 4M", option, text);
	return bytes;
}

uint64_t parse_frequency_as_period_ns(const char *option, const char *text)
{
	static const struct unit units[] = {
		{ "", 1 }, { "Hz", 1 }, { "k", 1e3 }, { "kHz", 1e3 }, {},
	};
	double hertz = parse_quantity(text, units);

	if (!strcmp(text, "max"))
		return PMUPIPE_PERIOD_MIN_NS;
	if (hertz <= 0)
		errx(EXIT_USAGE, "bad %s '%s': give samples per second, from 0.1 to 100000", option,
		     text);
	return to_integer(1e9 / hertz);
}

uid_t parse_user(const char *option, const char *text)
{
	const struct passwd *user = getpwnam(text);

	if (!user && (!*text || text[strspn(text, "0123456789")]))
		errx(EXIT_USAGE, "there is no user '%s': give %s a name or a uid", text, option);
	return user ? user->pw_uid : parse_whole(option, text, 0);
}
