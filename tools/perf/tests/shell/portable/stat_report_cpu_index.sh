#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A STAT record may have the index of its CPU

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec.event("page-faults", config=2, sample_type=IDENTIFIER, sample_id_all=0)
rec.features[19] = b""  # HEADER_STAT
rec.record(THREAD_MAP, rec.pack("QQ16s", 1, 100, b"prog"))
rec.record(CPU_MAP, pad(rec.pack("HHh", 0, 1, -1)))
rec.record(STAT_CONFIG, rec.u64s([3, 0, 1, 1, 0, 2, 1]))
rec.record(STAT, rec.pack("QiI3Q", 101, 0, 0, 300, 1000, 1000))
rec.record(STAT_ROUND, rec.u64s([1, 1000]))
EOF
has ' 300 page-faults' perf stat report
