/* SPDX-License-Identifier: MIT */
/* Command lines. Whatever is wrong with one ends the program, with one message. */
#ifndef UTIL_OPTIONS_H
#define UTIL_OPTIONS_H

#include <err.h>
#include <getopt.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define EXIT_USAGE	2
#define DEFAULT_CAPTURE	"pmupipe.pmu"

struct syntax {
	const char *usage;
	const char *letters;		/* for getopt: ":h" first, after any '+' */
	const struct option *words;	/* with { "help", no_argument, NULL, 'h' } */
};

/* getopt_long(), with --help and mistakes dealt with. */
int next_option(int argc, char **argv, const struct syntax *syntax);
/* The one operand of a command that reads a capture. */
const char *capture_operand(int argc, char **argv);

unsigned int parse_whole(const char *option, const char *text, int least);
uint64_t parse_duration_ns(const char *option, const char *text);
/* Of --interval: from 100ms to 1h. A bare number is seconds, as for top and perf top. */
uint64_t parse_interval_ns(const char *text);
uint64_t parse_bytes(const char *option, const char *text);
uint64_t parse_frequency_as_period_ns(const char *option, const char *text);

#endif
