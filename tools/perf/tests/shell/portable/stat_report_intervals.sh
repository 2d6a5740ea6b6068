#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf stat report prints the count of each interval

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec.event("page-faults", config=2, sample_type=IDENTIFIER, sample_id_all=0)
rec.features[19] = b""  # HEADER_STAT
rec.record(THREAD_MAP, rec.pack("QQ16s", 1, 100, b"prog"))
rec.record(CPU_MAP, pad(rec.pack("HHh", 0, 1, -1)))
rec.record(STAT_CONFIG, rec.u64s([3, 0, 1, 1, 100, 2, 1]))
for time, total in (1000, 300), (2000, 700):
    rec.record(STAT, rec.pack("QiI3Q", 101, -1, 0, total, time, time))
    rec.record(STAT_ROUND, rec.u64s([0, time]))
EOF
has ' 300 page-faults.* 400 page-faults' perf stat report
