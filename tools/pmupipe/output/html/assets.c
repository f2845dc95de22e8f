// SPDX-License-Identifier: MIT
#include "data.h"

#define ASSET(name)	".incbin \"tools/pmupipe/output/html/assets/" name "\"\n"
#define EMBED(symbol, assets) \
	__asm__(".pushsection .rodata\n.globl " #symbol "\n" #symbol ":\n" \
		assets ".byte 0\n.popsection")

EMBED(page_head, ASSET("head.html"));
EMBED(page_style, ASSET("page.css"));
EMBED(page_body, ASSET("body.html"));
EMBED(page_script, ASSET("text.js") ASSET("decode.js") ASSET("track.js") ASSET("lane.js")
		   ASSET("timeline.js") ASSET("table.js") ASSET("page.js"));
