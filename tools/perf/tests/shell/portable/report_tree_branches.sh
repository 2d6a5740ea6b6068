#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf report: one branch of a call graph for each callee

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc nm perf:libelf

# Each process has these at other addresses, beside three places with no name.
for i in $(seq 20); do echo "int f${i}(void) { return ${i}; }"; done >prog.c
cc -shared -fPIC prog.c -o prog
nm prog | awk '/ T f/ { print $1 }' >starts

fixture 'rec.file()' <<'EOF'
import random
random.seed(1)
rec.event(sample_type=IP | TID | TIME | PERIOD | CALLCHAIN)
bases = {100: 0x100000, 200: 0x200000, 300: 0x300000}
for pid, base in bases.items():
    rec.comm(pid, "prog")
    rec.mmap2(pid, base, 0x10000, os.path.abspath("prog"))
places = [int(start, 16) + 1 for start in open("starts")] + [0xf000, 0xf010, 0xf020]
for _ in range(2000):
    pid = random.choice(list(bases))
    rec.sample(pid=pid, ip=1, callchain=[2 ** 64 - 512, bases[pid] + random.choice(places)])
EOF

perf report --stdio --no-children -s comm -g folded,0,count | awk '/^[0-9]+ / { print $2 }' >callees
[ "$(grep -c '^f' callees)" = 20 ]
[ "$(wc -l <callees)" = 29 ]
