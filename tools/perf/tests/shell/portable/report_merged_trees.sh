#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf report: call graphs keep their names and counts in a hierarchy

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc nm perf:libelf
program square -shared -fPIC
nm prog >symbols

fixture 'rec.file()' <<'EOF'
symbols = [line.split() for line in open("symbols") if " T " in line]
at = {name: 0x100001 + int(start, 16) for start, _, name in symbols}
rec.event(sample_type=IP | TID | TIME | PERIOD | CALLCHAIN)
rec.mmap2(100, 0x100000, 0x10000, os.path.abspath("prog"))
for _ in range(3):
    rec.sample(ip=at["square"], callchain=[2 ** 64 - 512, at["square"], at["main"]])
EOF

has ' 3 main;square ' perf report --stdio --no-children --hierarchy -g folded,caller,count
