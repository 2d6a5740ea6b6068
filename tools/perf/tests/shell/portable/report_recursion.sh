#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf report: a function counts once in a sample, whatever the sort keys

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc nm perf:libelf
program square -shared -fPIC
nm prog >symbols

fixture 'rec.file()' <<'EOF'
square = next(0x100001 + int(line.split()[0], 16) for line in open("symbols") if "square" in line)
rec.event(sample_type=IP | TID | TIME | PERIOD | CALLCHAIN | WEIGHT)
rec.mmap2(100, 0x100000, 0x10000, os.path.abspath("prog"))
rec.sample(ip=square, callchain=[2 ** 64 - 512, square, square], weight=7)
EOF

for key in comm time weight socket; do
	has '^100.00% 100.00% [^%]* square[^%]*$' perf report --stdio -q -g none --sort "${key},sym"
done
