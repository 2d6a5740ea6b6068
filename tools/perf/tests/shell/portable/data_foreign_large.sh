#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Samples of the other byte order stay swapped while megabytes of them are sorted

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec = Builder(FOREIGN)
rec.event(sample_type=IP | TID | TIME | CALLCHAIN)
for _ in range(1200):
    rec.sample(ip=0x1234, callchain=[0x1234] * 500)
EOF
perf script -G -F ip >ips
shows '1200 1234' uniq -c ips
