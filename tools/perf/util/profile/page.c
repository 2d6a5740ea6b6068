// SPDX-License-Identifier: GPL-2.0
#include "page.h"

#define INCLUDE(file) ".incbin \"util/profile/page/" file "\"\n"
#define TEXT(name, files)							\
	asm(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n"	\
	    ".balign 8\n" #name ":\n" files ".byte 0\n.popsection")

TEXT(profile_page_markup, INCLUDE("page.html"));
TEXT(profile_page_style, INCLUDE("page.css"));
TEXT(profile_page_script,
	INCLUDE("text.js") INCLUDE("model.js") INCLUDE("tree.js") INCLUDE("colors.js")
	INCLUDE("graph.js") INCLUDE("table.js") INCLUDE("filters.js") INCLUDE("main.js"));
