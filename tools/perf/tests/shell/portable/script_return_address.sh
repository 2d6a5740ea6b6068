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

# In the kernel, a function's first byte is where it was interrupted, with or without padding.
cat >kallsyms <<'EOF'
ffffffff81000000 T _text
ffffffff81000100 T entry
ffffffff81000200 T before
ffffffff81000300 T bare
ffffffff81000400 T dies
ffffffff810004f0 T __pfx_padded
ffffffff81000500 T padded
ffffffff81000600 T _etext
EOF
fixture 'rec.file()' <<'EOF'
text = 0xffffffff81000000
rec.event(sample_type=IP | TID | TIME | CALLCHAIN)
rec.mmap(-1, text, 0x1000, "[kernel.kallsyms]_text", pgoff=text, misc=MISC_KERNEL)
stack = [text + offset for offset in (0x110, 0x300, 0x500, 0x4f0)]
for _ in range(3):
    rec.sample(ip=stack[0], misc=MISC_KERNEL, callchain=[2**64 - 128] + stack)
EOF
has '^(\S+ entry \S+ bare \S+ padded \S+ dies ?){3}$' perf script -F ip,sym --kallsyms kallsyms
