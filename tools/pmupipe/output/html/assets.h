/* SPDX-License-Identifier: MIT */
/* The files of assets/, as text. */
#ifndef OUTPUT_HTML_ASSETS_H
#define OUTPUT_HTML_ASSETS_H

extern const char page_head[], page_style[], page_body[], page_script[];

#endif
