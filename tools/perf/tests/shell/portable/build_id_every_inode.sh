#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A recorded build ID holds for every file at its path

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc perf:libelf

# The build that was recorded has been replaced.
program successor -Wl,--build-id
fixture 'rec.pipe()' <<'EOF'
rec.event(sample_type=IP | TID, sample_id_all=0)
for pid in 100, 200, 300:
    rec.mmap2(pid, 0x100000, 0x10000, os.path.abspath("prog"), inode=pid)
rec.records.append(rec.build_id_entry(os.path.abspath("prog"), "12" * 20, kind=BUILD_ID))
for pid in 100, 200, 300:
    cover("prog", pid, inode=pid)
EOF
has unknown perf script -F ip,sym
lacks successor
