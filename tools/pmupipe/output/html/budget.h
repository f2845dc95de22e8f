/* SPDX-License-Identifier: MIT */
/* How a page's bytes are shared out, so that none reaches 10 MB. Base64 adds a third. */
#ifndef OUTPUT_HTML_BUDGET_H
#define OUTPUT_HTML_BUDGET_H

#define MAX_POINT_BYTES		1650000		/* 2.2 MB */
#define MAX_BOXES		36000		/* 1.6 MB */
#define MAX_LABEL_BYTES		300000
#define MAX_LANE_TITLE_BYTES	200000
#define MAX_FINDING_BYTES	150000
#define MAX_TABLE_BYTES		250000		/* for each of spans, threads and CPUs */
#define MAX_SMALL_TABLE_BYTES	80000		/* for each of the other four */
/* What the tables of a selection are made from: 3 MB, and names of 0.9 MB. */
#define MAX_RUN_BYTES		1100000
#define MAX_SLICE_BYTES		600000
#define MAX_SAMPLE_BYTES	550000
#define MAX_SPAN_NAME_BYTES	400000
#define MAX_THREAD_NAME_BYTES	100000
#define MAX_FRAME_BYTES		400000
/* The rest is for the code, the names of tracks, and a few words for each CPU. */

/* Beside those of the CPUs. */
#define MAX_THREAD_LANES	256
#define MAX_SPAN_LANES		768
#define MAX_TRACKS		128
#define MAX_RANGE_EVENTS	16

#define MAX_NAME_WIDTH		120
#define MAX_SENTENCE_WIDTH	600

#endif
