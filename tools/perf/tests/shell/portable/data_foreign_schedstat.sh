#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A schedstat record of the other byte order has its counters

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec = Builder(FOREIGN)
rec.event()
# PERF_RECORD_SCHEDSTAT_CPU, version 17
rec.record(85, rec.pack("QIH2x6I3Q", 1, 3, 17, 11, 12, 13, 14, 15, 16, 17, 18, 19))
EOF
has 'cpu3 11 12 13 14 15 16 17 18 19' perf report -D
