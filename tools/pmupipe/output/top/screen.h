/* SPDX-License-Identifier: MIT */
/* The terminal, which is given back however the program ends. */
#ifndef OUTPUT_TOP_SCREEN_H
#define OUTPUT_TOP_SCREEN_H

#include <stdbool.h>

enum look { LOOK_PLAIN, LOOK_HEADING, LOOK_CHOSEN, LOOK_PLOT, LOOK_ALERT };

/* Keys that are no characters. */
enum {
	PRESSED_NOTHING = -1,
	PRESSED_LEFT = 256,
	PRESSED_RIGHT,
	PRESSED_UP,
	PRESSED_DOWN,
	PRESSED_PAGE_UP,
	PRESSED_PAGE_DOWN,
	PRESSED_OTHER,	/* or the size has changed */
};

/* Ends the program unless standard output is a terminal that will do. */
void screen_check(void);
/* Returns the descriptor on which keys arrive, or -1. Messages wait until the screen closes. */
int screen_open(void);
void screen_close(void);
/* Does not wait. */
int screen_next_key(void);

int screen_width(void);
int screen_height(void);
bool screen_has_utf8(void);

void screen_begin(void);
/* Any bytes, as nothing but text, cut to @width and to the screen. */
void screen_put(int y, int x, int width, enum look look, const char *bytes);
/* Ends before @end_x. Unless it all fits there is nothing, for a cut number is a wrong one. */
void screen_put_right(int y, int end_x, enum look look, const char *ascii);
/* The background of a whole line. */
void screen_fill(int y, enum look look);
void screen_show(void);

#endif
