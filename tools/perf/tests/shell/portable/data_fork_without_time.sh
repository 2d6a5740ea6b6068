#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A child inherits its name from a FORK record without a time

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec = Builder(rec.order, attr_size=64, legacy=True)
rec.event()
rec.comm(100, "parent")
rec.record(FORK, rec.pack("4i", 200, 100, 200, 100))
rec.sample(pid=200)
EOF
shows parent perf script -F comm
