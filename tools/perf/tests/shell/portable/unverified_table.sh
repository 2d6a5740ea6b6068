#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A table of build IDs names a path's mappings unless it has several IDs for it

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc perf:libelf
program hot -shared -fPIC "-Wl,--build-id=0x$(printf '11%.0s' {1..20})"

# The first mapping has the table's ID, as in a merge of a new and an old recording.
fixture 'rec.file()' <<'EOF'
rec.event()
rec.build_id(os.path.abspath("prog"), "11" * 20)
cover("prog", pid=100, build_id="11" * 20)
cover("prog", pid=101, inode=7)
EOF
has ' 100 \w+ hot .* 101 \w+ hot ' perf script -F pid,ip,sym

# The first samples come before the mapping that shows that there are two files.
fixture 'rec.file()' <<'EOF'
rec.event()
rec.build_id(os.path.abspath("prog"), "22" * 20)
rec.build_id(os.path.abspath("prog"), "11" * 20)
cover("prog", pid=100, inode=7)
cover("prog", pid=101, inode=8)
EOF
has 'one of several binaries' perf script -F pid,ip,sym
lacks ' hot '
