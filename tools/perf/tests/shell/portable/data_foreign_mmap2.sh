#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A mapping of the other byte order has its protection

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec = Builder(FOREIGN)
rec.event()
rec.mmap2(100, 0x400000, 0x1000, "/absent/prog", prot=5, flags=1)
EOF
has 'r-xs /absent/prog' perf script -F ip --show-mmap-events
