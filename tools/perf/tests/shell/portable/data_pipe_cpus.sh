#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A stream without NRCPUS keeps its CPU numbers

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.pipe()' <<'EOF'
rec.features.clear()
rec.event()
for cpu in 1000, 1001, 1002:
    rec.sample(cpu=cpu)
EOF
shows '[1000] [1001] [1002]' perf script -F cpu
