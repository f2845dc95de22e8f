/* SPDX-License-Identifier: MIT */
/* How a page's bytes are shared out, so that none reaches 10 MB. Base64 adds a third. */
#ifndef OUTPUT_HTML_BUDGET_H
#define OUTPUT_HTML_BUDGET_H

#define MAX_POINT_BYTES		3000000		/* 4.0 MB */
#define MAX_BOXES		60000		/* 2.6 MB */
#define MAX_LABEL_BYTES		500000
#define MAX_LANE_TITLE_BYTES	400000
#define MAX_TABLE_BYTES		500000		/* for each of three */
#define MAX_FUNCTION_BYTES	100000
#define MAX_UNFINISHED_BYTES	50000		/* for the fourth */
#define MAX_FINDING_BYTES	150000
/* The rest is for the code, the names of tracks, and a few words for each CPU. */

/* Beside those of the CPUs. */
#define MAX_THREAD_LANES	256
#define MAX_SPAN_LANES		768
#define MAX_TRACKS		128

#define MAX_NAME_WIDTH		120
#define MAX_SENTENCE_WIDTH	600

#endif
