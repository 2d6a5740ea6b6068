#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The unaligned records of older versions are read

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.pipe()' <<'EOF'
rec.event()
rec.event_types[1] = "short"
rec.record(CPU_MAP, rec.pack("5H2x", 0, 3, 0, 1, 2))
rec.records.append(rec.build_id_entry("/absent/prog", "12" * 20, kind=BUILD_ID))
rec.sample(ip=0x1234)
EOF
shows 1234 perf script -F ip
