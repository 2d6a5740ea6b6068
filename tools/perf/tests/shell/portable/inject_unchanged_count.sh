#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf inject keeps a sample whose count has not changed

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec.event(sample_type=IP | TID | TIME | ID | READ, read_format=FORMAT_ID)
for count in 5, 5, 9:
    rec.sample(read=[(101, count)])
EOF
perf inject -b -i perf.data -o out.data
has 'SAMPLE events: 3 ' perf report --stats -i out.data
