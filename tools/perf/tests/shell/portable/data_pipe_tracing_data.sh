#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Tracing data that holds a kallsyms is read from a pipe

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs perf:libtraceevent

fixture 'rec.pipe()' <<'EOF'
rec.event()
rec.tracing_data({}, kallsyms=b"ffffffff81000000 T _text\n" * 500)
rec.sample(ip=0x1234)
EOF
shows 1234 perf script -F ip -i - < <(cat perf.data)
has 'SAMPLE events: 1 ' perf report --stats -i - < <(cat perf.data)
