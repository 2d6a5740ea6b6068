#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf report exits with an error when it fails

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec.event()
rec.sample()
EOF
has '100.00%' perf report --stdio
fails perf report --stdio --sort nonsense
