#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf annotate reports no error where capstone stands in for objdump

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc perf:libcapstone perf:libelf

program hot -fPIE -pie
fixture 'rec.file()' <<'EOF'
rec.event()
cover("prog")
EOF
perf=$(command -v perf)

PATH=/nowhere "${perf}" annotate --stdio hot >shown 2>&1
has '<hot>: ' cat shown
lacks 'Error running|No output'

PATH=/nowhere "${perf}" annotate --stdio --objdump=objdump hot >shown 2>&1
has 'takes an objdump' cat shown
