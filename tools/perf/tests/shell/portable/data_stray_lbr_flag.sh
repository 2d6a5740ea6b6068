#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# An LBR flag does no harm where no branches are sampled

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
CALL_STACK, USER = 1 << 11, 2**64 - 512
rec.event(sample_type=IP | TID | CALLCHAIN, branch_sample_type=CALL_STACK)
rec.sample(ip=0x1234, callchain=[USER, 0x1234, 0x5678])
EOF
shows '1234 5678' perf script -F ip
