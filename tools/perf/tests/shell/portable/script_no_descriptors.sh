#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Running out of file descriptors is an error, not a missing name

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc perf:libelf

program hot -g
fixture 'rec.file()' <<'EOF'
rec.event()
cover("prog")
EOF

limited() {
	(ulimit -Sn "$1" && perf script -F ip,sym,srcline)
}

perf script -F ip,sym,srcline >whole
grep -q hot whole

# Each limit gives either a failure or all of the output. The lowest don't let perf start.
for ((limit = 4; ; limit++)); do
	((limit < 64))
	! limited ${limit} >out 2>>errors || break
done
cmp whole out
grep "prog.*: Too many open files" errors
