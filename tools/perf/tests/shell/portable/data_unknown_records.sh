#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Records of unknown type are skipped, with one warning

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec.event()
for kind in 40, 200, 40:
    rec.sample(ip=0x1000 + kind)
    rec.record(kind, bytes(16))
EOF
perf script -F ip >samples 2>messages
shows '1028 10c8 1028' cat samples
shows 1 grep -c 'unknown type' messages
