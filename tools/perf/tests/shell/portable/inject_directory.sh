#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf inject reads a directory that has no kcore

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec.event()
rec.sample(ip=0x1234)
rec.directory("threads.data", parts=1)
EOF
words perf inject -i threads.data -o out.data
lacks kcore
test -f out.data
