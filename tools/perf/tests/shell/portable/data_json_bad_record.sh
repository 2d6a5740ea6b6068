#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf data convert --to-json fails on a record that it can't read

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec.event()
rec.sample()
rec.record(SAMPLE, bytes(4))
EOF
fails perf data convert --to-json out.json
