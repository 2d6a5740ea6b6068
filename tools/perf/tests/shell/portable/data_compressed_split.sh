#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A compressed record may end inside a zstd block

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs perf:zstd

fixture 'rec.file(COMPRESSED, data=split)' <<'EOF'
rec.event()
rec.sample(ip=0x1234)
packed, = zstd_stream([rec.data()])
split = rec.frame(COMPRESSED, packed[:12]) + rec.frame(COMPRESSED, packed[12:])
EOF
shows 1234 perf script -F ip
