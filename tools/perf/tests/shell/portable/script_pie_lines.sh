#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A small PIE has source lines

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc perf:dwarf

program hot -g -fPIE -pie
fixture 'rec.file()' <<'EOF'
rec.event()
cover("prog")
EOF
perf config addr2line.style=libdw
has 'hot prog.c:1( |$)' perf script -F ip,sym,srcline --symbols hot
