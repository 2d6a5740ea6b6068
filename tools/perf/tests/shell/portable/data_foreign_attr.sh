#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# An attr of the other byte order has all its fields

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec = Builder(FOREIGN)
rec.event(precise_ip=1, use_clockid=1, clockid=4, sample_regs_intr=0xff, sig_data=18)
rec.sample()
EOF
for field in 'precise_ip: 1' ' clockid: 4' 'sample_regs_intr: 0xff' 'sig_data: 18'; do
	has "${field}(,|$)" perf evlist -v
done
