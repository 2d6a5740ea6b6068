#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A stream of the other byte order has its pids and CPUs

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.pipe()' <<'EOF'
rec = Builder(FOREIGN)
rec.event()
rec.sample(pid=100, tid=101, cpu=3)
EOF
shows '100/101 [003]' perf script -F pid,tid,cpu
