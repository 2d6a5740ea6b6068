#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In a stripped file, a function with no size lends its name to no other code

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc nm strip perf:libelf

cat >prog.c <<'EOF'
asm(".text; .globl tiny; .type tiny, %function; tiny: .cfi_startproc; .zero 16; .cfi_endproc");
asm(".globl bare; .type bare, %function; bare: .zero 16");
static int hidden(int n) { return n * n; }
int main(int argc, char **argv) { return hidden(argc); }
EOF
cc -fPIE -pie -rdynamic prog.c -o prog
nm --defined-only prog >symbols
strip prog
fixture 'rec.file()' <<'EOF'
at = {line.split()[2]: 0x100000 + int(line.split()[0], 16) for line in open("symbols")}
rec.event()
rec.mmap2(100, 0x100000, 0x10000, os.path.abspath("prog"))
for name in "tiny", "bare", "hidden", "main":
    rec.sample(ip=at[name] + 8)
EOF
has '^\S+ tiny \S+ bare \S+ \[unknown\] \S+ main$' perf script -F ip,sym
