#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf report works on a terminal that terminfo does not have

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs perf:libslang

fixture 'rec.file()' <<'EOF'
rec.event()
rec.comm(100, "wanted")
rec.sample()
EOF

# Runs a command on a terminal, and types q at a warning and at the thread's name.
on_terminal() {
	timeout 30 "$PYTHON" -c '
import os, pty, sys

def read(fd):
    data = os.read(fd, 65536)
    if b"wanted" in data or b"Press any key" in data:
        os.write(fd, b"q")
    return data

sys.exit(pty.spawn(sys.argv[1:], read) != 0)' env PERF_PAGER=cat LINES=24 COLUMNS=80 "$@"
}

has wanted on_terminal TERM=no-such-terminal perf report
lacks '# Overhead'
has '# Overhead.*wanted' on_terminal TERM= perf report
