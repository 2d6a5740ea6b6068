#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf buildid-list reads a compressed stream

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs perf:zstd

fixture 'rec.pipe(COMPRESSED2)' <<'EOF'
rec.event()
rec.mmap2(100, 0x400000, 0x1000, "/absent/prog", build_id="12" * 20)
rec.sample(ip=0x400010)
EOF
has '(12){20} /absent/prog' perf buildid-list -i perf.data
