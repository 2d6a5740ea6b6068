#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf inject --convert-callchain keeps each frame once, wherever the kernel lies

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs perf:dwarf

# As on s390, the kernel's addresses are below the program's.
fixture 'rec.file()' <<'EOF'
rec.string_feature(FEAT_ARCH, "s390x")
rec.event(sample_type=IP | TID | TIME | PERIOD | CALLCHAIN | REGS_USER | STACK_USER,
          sample_regs_user=1, sample_stack_user=8, exclude_callchain_user=1)
rec.mmap2(100, 0x400000, 0x1000, "/gone/prog")
rec.sample(ip=0x1010, misc=MISC_KERNEL, callchain=[2 ** 64 - 128, 0x1010, 2 ** 64 - 512, 0x400020])
EOF

perf inject --convert-callchain -i perf.data -o converted.data
[ "$(perf script -i perf.data -F ip | wc -w)" = 2 ]
diff <(perf script -i perf.data -F ip) <(perf script -i converted.data -F ip)
