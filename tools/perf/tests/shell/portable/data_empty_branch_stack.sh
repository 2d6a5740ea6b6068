#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The fields behind an empty branch stack are found

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec.event(sample_type=IP | BRANCH_STACK | WEIGHT, branch_sample_type=BRANCH_HW_INDEX | 8)
# A count of 0, without and with a hw_idx
for stack in [0], [0, 5]:
    rec.record(SAMPLE, rec.u64s([0x1234, *stack, 777]), MISC_USER)
EOF
shows '777 777' perf script -F weight
