#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A sample's fields are not read from beyond its end

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec.event(sample_type=IP | PHYS_ADDR)
rec.record(SAMPLE, rec.u64s([0x1234]))
rec.record(FINISHED_ROUND)
EOF
fails perf script -F ip,phys_addr

fixture 'rec.file()' <<'EOF'
rec.event(sample_type=IP | CALLCHAIN, defer_callchain=1)
rec.record(SAMPLE, rec.u64s([0x1234, 1 << 40]))
EOF
fails perf script -F ip
