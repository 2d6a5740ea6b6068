#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Python scripts survive names that are not ASCII, or not UTF-8

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs perf:libpython

fixture 'rec.file()' <<'EOF'
rec.event(sample_type=IP | TID | TIME | CALLCHAIN)
rec.comm(100, b"caf\xc3\xa9-\xe6\x97")
rec.sample(callchain=[0x1234])
EOF
for LC_ALL in C C.UTF-8; do
	shows $'caf\xc3\xa9-\xef\xbf\xbd;[unknown] 1' perf script report stackcollapse
done
