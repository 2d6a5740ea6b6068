#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Source lines need no addr2line process for each binary

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc nm addr2line perf:libelf

program hot -g -fPIE -pie
for i in {1..40}; do
	cp prog "prog$i"
done
HOT=$(nm prog | sed -n 's/ T hot$//p') fixture 'rec.file()' <<'EOF'
rec.event()
for i in range(1, 41):
    rec.mmap2(100, i << 20, 0x10000, os.path.abspath(f"prog{i}"))
    rec.sample(ip=(i << 20) + int(os.environ["HOT"], 16))
EOF
perf config addr2line.style=addr2line

(ulimit -Sn 64 && perf script -F ip,srcline >lines)
shows 40 grep -c prog.c:1 lines
