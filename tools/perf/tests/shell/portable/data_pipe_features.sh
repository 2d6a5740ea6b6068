#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A stream may have the features of a file

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.pipe()' <<'EOF'
rec.event()
rec.features[18] = rec.u64s([1, 8, 48])  # the index of AUX data
rec.features[FEAT_DIR_FORMAT] = rec.u64s([1])
rec.sample(ip=0x1234)
EOF
shows 1234 perf script -F ip
