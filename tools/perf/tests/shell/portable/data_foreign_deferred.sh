#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A sample of the other byte order is swapped once while it waits

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
USER, DEFERRED = 2**64 - 512, 2**64 - 640
rec = Builder(FOREIGN)
rec.event(sample_type=IP | TID | TIME | CALLCHAIN | BRANCH_STACK, defer_callchain=1)
for pid in 100, 200, 300:
    rec.sample(pid=pid, callchain=[DEFERRED, pid], branches=[(16, 32, {"cycles": pid})])
for pid in 200, 100, 300:
    rec.record(CALLCHAIN_DEFERRED, rec.u64s([pid, 2, USER, 0x1000]) + rec.sample_id(pid), MISC_USER)
EOF
has '/200/.*/100/.*/300/' perf script -G -F brstack
