#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf report: one row for each unresolved address

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
import random
random.seed(1)
rec.event()
for ip in [random.getrandbits(64) for _ in range(100)] * 10:
    rec.sample(ip=ip)
EOF

[ "$(perf report --stdio -q --sort sym | grep -c 0x)" = 100 ]
