#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A debug file gives the right names without its binary

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc objcopy perf:libelf

id=0123456789abcdef0123456789abcdef01234567
program hot -Wl,--build-id=0x${id}
fixture 'rec.file()' <<EOF
rec.event()
cover("prog", build_id="${id}")
EOF
perf script -F ip,sym | grep -Ew 'hot|main' >expected

mkdir -p root/usr/lib/debug/.build-id/01
objcopy --only-keep-debug prog "root/usr/lib/debug/.build-id/01/${id:2}.debug"
rm prog
perf script -F ip,sym --symfs root | grep -Ew 'hot|main' | diff expected -
