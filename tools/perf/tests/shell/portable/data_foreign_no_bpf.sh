#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Empty BPF features of the other byte order give no warning

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec = Builder(FOREIGN)
rec.event()
rec.features.update({25: bytes(4), 26: bytes(4)})  # no programs, and no BTF
rec.sample(ip=0x1234)
EOF
shows 1234 perf script -F ip
