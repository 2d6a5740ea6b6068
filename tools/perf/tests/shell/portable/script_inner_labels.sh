#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf script: a label does not take the place of the function that it is in

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc perf:libelf

for i in $(seq 20); do
	echo ".text; .type outer${i}, %function; outer${i}: .zero 16"
	echo "inner${i}: .zero 16; .size outer${i}, 32; alone${i}: .zero 16"
done >lib.s
cc -shared -nostdlib lib.s -o lib.so

fixture 'rec.file()' <<'EOF'
rec.event()
cover("lib.so")
EOF

perf script -F ip,sym >frames
[ "$(grep -c ' outer' frames)" = 160 ]
[ "$(grep -c ' alone1$' frames)" = 4 ]
