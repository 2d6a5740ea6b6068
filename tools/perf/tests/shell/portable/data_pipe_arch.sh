#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A stream's registers are those of its architecture

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.pipe()' <<'EOF'
rec.string_feature(FEAT_ARCH, "riscv64" if os.uname().machine == "aarch64" else "aarch64")
rec.event(sample_type=IP | TID | REGS_USER, sample_regs_user=2)
rec.sample(user_regs=[0x1234])
EOF
has ' (x1|ra):0x1234' perf script -F uregs
