/* SPDX-License-Identifier: MIT */
/* The values of options. A bad one ends the program, with a message that names its @option. */
#ifndef UTIL_PARSE_H
#define UTIL_PARSE_H

#include <err.h>
#include <stdint.h>
#include <stdlib.h>

#define EXIT_USAGE	2

unsigned int parse_whole(const char *option, const char *text, int least);
uint64_t parse_duration_ns(const char *option, const char *text);
uint64_t parse_time_or_zero_ns(const char *option, const char *text);
/* Or zero. A bare number is milliseconds, as for perf's -D and -I. */
uint64_t parse_milliseconds_ns(const char *option, const char *text);
/* From 100ms to 1h. A bare number is seconds, as for top and perf top. */
uint64_t parse_interval_ns(const char *option, const char *text);
uint64_t parse_bytes(const char *option, const char *text);
uint64_t parse_frequency_as_period_ns(const char *option, const char *text);
uid_t parse_user(const char *option, const char *text);

#endif
