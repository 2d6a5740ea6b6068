#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A stream without sample_id_all is read in its own order

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.pipe()' <<'EOF'
rec.event(sample_id_all=0)
rec.comm(100, "before")
rec.sample()
rec.comm(100, "after")
rec.sample()
EOF
shows 'before after' perf script -F comm
