#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf script report gecko reads the file that -i names

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs perf:libpython

fixture 'rec.file()' <<'EOF'
rec.event()
rec.comm(100, "wanted")
rec.sample()
EOF
mv perf.data 'my run.data'

perf script report gecko -i 'my run.data' --save-only one.json
perf script report gecko --save-only two.json --input='my run.data'
perf script report gecko -i 'my run.data' -- --save-only three.json
for name in one two three; do
	has '"name": "wanted"' cat "${name}.json"
done
