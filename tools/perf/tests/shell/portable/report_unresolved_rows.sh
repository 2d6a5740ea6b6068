#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf report: one row for each unresolved address

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

# They spread over all that 64 bits hold, so their differences overflow.
fixture 'rec.file()' <<'EOF'
rec.event()
addresses = [i << 57 | 1 for i in range(128)]
for ip in (addresses[::43] + addresses) * 2 + addresses:
    rec.sample(ip=ip)
EOF

[ "$(perf report --stdio -q --sort sym | grep -c 0x)" = 128 ]
