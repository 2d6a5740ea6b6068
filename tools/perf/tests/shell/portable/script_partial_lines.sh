#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Code with no lines does not cost a binary its other lines

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc perf:dwarf

printf '.text\n.type plain, %%function\nplain: .fill 2000\n.size plain, 2000\n' >plain.s
echo '.section .note.GNU-stack, ""' >>plain.s
cc -c plain.s
echo 'int hot(int n) { return n * n + 1; } int main(int n, char **v) { return hot(n); }' >prog.c
cc -g -fPIE -pie plain.o prog.c -o prog
fixture 'rec.file()' <<'EOF'
rec.event()
cover("prog")
EOF
perf config addr2line.style=libdw
has 'hot prog.c:1( |$)' perf script -F ip,sym,srcline
