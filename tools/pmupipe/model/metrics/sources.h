/* SPDX-License-Identifier: MIT */
/* Where the catalogs come from: the data directory, then the capture's notes, then --spec. */
#ifndef MODEL_METRICS_SOURCES_H
#define MODEL_METRICS_SOURCES_H

#include "codec/events.h"
#include "formula.h"
#include "read/description.h"

#define SPEC_DIRECTORY		"/usr/share/pmupipe/specs"
#define SPEC_DIRECTORY_VARIABLE	"PMUPIPE_SPECS"
#define MAX_METRICS		256

/* -M and --spec. Starts as all zero. */
struct metric_options {
	char *names;		/* like "ipc,cache:u", or NULL */
	const char **specs;
	size_t nr_specs;
};

/* A metric by its name in the catalogs, and the privilege levels of its events. */
struct metric_choice {
	const char *name;
	uint32_t flags;
};

struct metric_choices {
	struct metric_choice *all;
	size_t nr;
};

/* One for each core type of the description, or just one if it has none. */
struct catalogs {
	struct catalog *by_type;
	size_t nr_types;
	struct metric_choices recorded;
};

/* Whether there may be names that the library does not know. */
bool metric_options_have_specs(const struct metric_options *options);
void metric_options_free(struct metric_options *options);

/* A spec or a name that is wrong ends the program. */
void catalogs_load(struct catalogs *catalogs, const struct description *description,
		   const struct metric_options *options);
void catalogs_free(struct catalogs *catalogs);
void catalogs_choose(const struct catalogs *catalogs, const char *names,
		     struct metric_choices *choices);
void metric_choices_add(struct metric_choices *choices, struct metric_choice choice);
/* The first core type's that has one. */
const struct term *catalogs_find(const struct catalogs *catalogs, enum term_kind kind,
				 const char *name);

/* The value of a METRIC_NOTE, so that a reader needs no spec. NULL if the type lacks it. */
char *metric_note(const struct catalogs *catalogs, size_t type, struct metric_choice choice);

#endif
