#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A caller's function, line and inlined frames are those of the call

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc nm perf:dwarf
[ "$(uname -m)" = x86_64 ] || exit 2

cat >prog.c <<'EOF'
volatile int n;
__attribute__((noinline)) void hot(void) { n++; }
static inline __attribute__((always_inline)) void calls(void) { asm volatile("call hot; back:"); }
static inline __attribute__((always_inline)) void never_calls(void) { n++; }
int main(void) { calls(); never_calls(); }
asm(".type dies,@function; dies: call hot; .size dies, 5");
asm(".type next,@function; next: ret; .size next, 1");
EOF
cc -g -O1 -fPIE -pie prog.c -o prog
nm --defined-only prog >symbols
# A label would be taken for a function.
objcopy -N back prog
fixture 'rec.file()' <<'EOF'
at = {line.split()[2]: 0x100000 + int(line.split()[0], 16) for line in open("symbols")}
rec.event(sample_type=IP | TID | TIME | CALLCHAIN)
rec.mmap2(100, 0x100000, 0x10000, os.path.abspath("prog"))
for _ in range(3):
    rec.sample(ip=at["next"], callchain=[2**64 - 512, at["next"], at["back"], at["next"]])
EOF
stack='[0-9a-f]+ next\+0x0 [0-9a-f]+ calls\S* \(inlined\) [0-9a-f]+ main\S* [0-9a-f]+ dies\+0x5'
has "^(${stack} ?){3}\$" perf script -F ip,sym,symoff --inline
has 'main prog.c:3 ' perf script -F ip,sym,srcline --no-inline
has dies perf report --stdio --no-children -g caller
lacks never_calls
