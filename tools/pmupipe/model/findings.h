/* SPDX-License-Identifier: MIT */
/* What is worth a user's notice in a capture: the same for text, JSON and the page. */
#ifndef MODEL_FINDINGS_H
#define MODEL_FINDINGS_H

#include "model/stalls/stalls.h"

struct model;

enum finding_kind { FINDING_STALL, FINDING_OUTLIER, FINDING_QUALITY, FINDING_TRIGGER };

/* One about the data's quality has only the first three. */
struct finding {
	enum finding_kind kind;
	const char *cause;
	char *text;		/* valid UTF-8 */
	uint64_t count;
	uint64_t total_ns;	/* the time that was lost in all of them */
	uint64_t start_ns;	/* raw: of the first that recurs, or else of the longest */
	uint64_t length_ns;	/* of one like that */
	uint64_t period_ns;	/* 0 unless it recurs */
	const struct stall *stall;	/* of a stall: the one at @start_ns */
	const char *span;		/* of an outlier */
	uint64_t tid;			/* of that, or of a trigger */
	uint64_t own_ns;		/* of a stall: the part of @total_ns that is its thread's */
	uint64_t nr_like;		/* and how many others of its cause were merged with it */
	const char *why;		/* of an outlier, or NULL */
	const struct function *function;	/* that made the difference, or NULL */
};

/* A trigger comes first, and then stalls and outliers, the costliest first. */
struct findings {
	struct finding *all;
	size_t nr;
};

/* From a model that is loaded but for its findings. */
void findings_make(struct findings *findings, const struct model *model);
void findings_free(struct findings *findings);
const char *finding_kind_name(enum finding_kind kind);

/* Its parts, and what they share. */
void findings_add_stalls(struct findings *findings, const struct model *model);
void findings_add_outliers(struct findings *findings, const struct model *model);
void findings_add_quality(struct findings *findings, const struct model *model);
/* These two allocate. @thread may be NULL. */
char *thread_label(const struct thread *thread);
char *explain_stall(const struct stall *stall);
bool is_by_recorder(const struct model *model, const struct stall_group *group);

#endif
