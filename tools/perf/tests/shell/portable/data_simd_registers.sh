#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The fields behind a sample's SIMD registers are found

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.pipe()' <<'EOF'
ABI_64, ABI_SIMD = 2, 4
rec.event(sample_type=IP | REGS_USER | WEIGHT, sample_regs_user=3)
# Two vectors of two words, and one predicate of one
simd = [2, 2, 1, 1, 11, 12, 21, 22, 31]
rec.record(SAMPLE, rec.u64s([0x1234, ABI_64 | ABI_SIMD, 8, 9, *simd, 777]), MISC_USER)
EOF
shows 777 perf script -F weight
