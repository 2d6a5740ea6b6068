#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf inject -B keeps the inode of a mapping that gets no build ID

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec.event()
rec.mmap2(100, 0x400000, 0x1000, "/none/prog", device=(8, 1), inode=7, generation=9)
rec.sample(ip=0x400010)
EOF
perf inject -B -i perf.data -o out.data
has ' 08:01 7 9\]: r-xp /none/prog' perf script -i out.data --show-mmap-events
