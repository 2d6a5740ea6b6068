#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A COMPRESSED feature that is all zeros is accepted

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec.event()
rec.features[FEAT_COMPRESSED] = bytes(20)
rec.sample(ip=0x1234)
EOF
shows 1234 perf script -F ip
