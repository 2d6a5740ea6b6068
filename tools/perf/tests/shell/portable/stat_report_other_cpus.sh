#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A recording of perf stat is read with its own CPUs

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec.event("page-faults", ids=[101, 102], config=2, sample_type=IDENTIFIER, sample_id_all=0)
rec.features[19] = b""  # HEADER_STAT
rec.nrcpus(1024)
rec.record(THREAD_MAP, rec.pack("QQ16s", 1, 100, b"prog"))
rec.record(CPU_MAP, rec.pack("4H", 0, 2, 1, 1000))
rec.record(STAT_CONFIG, rec.u64s([3, 0, 1, 1, 0, 2, 1]))
for event_id, cpu in (101, 1), (102, 1000):
    rec.record(STAT, rec.pack("QiI3Q", event_id, cpu, 0, 300, 1000, 1000))
rec.record(STAT_ROUND, rec.u64s([1, 1000]))
EOF
has ' 600 page-faults' perf stat report
