// SPDX-License-Identifier: MIT
#include "data.h"

#ifndef DYGRAPHS
#define DYGRAPHS	"/usr/share/javascript/dygraphs/dygraph.min.js"
#endif

#define ASSET(name)	".incbin \"tools/pmupipe/output/html/assets/" name "\"\n"
#define EMBED(symbol, assets) \
	__asm__(".pushsection .rodata\n.globl " #symbol "\n" #symbol ":\n" \
		assets ".byte 0\n.popsection")

EMBED(page_head, ASSET("head.html"));
EMBED(page_style, ASSET("page.css"));
EMBED(page_body, ASSET("body.html"));
EMBED(page_script, ASSET("text.js") ASSET("decode.js") ASSET("bins.js") ASSET("address.js")
		   ASSET("track.js") ASSET("lane.js") ASSET("timeline.js") ASSET("rows.js")
		   ASSET("table.js") ASSET("ranges.js") ASSET("flame.js") ASSET("comparison.js")
		   ASSET("runs.js") ASSET("panel.js") ASSET("findings.js") ASSET("page.js"));
EMBED(page_charts, ".incbin \"" DYGRAPHS "\"\n");
