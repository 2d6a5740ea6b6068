#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A debug file gives the right names and lines without its binary

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc objcopy perf:libelf

id=0123456789abcdef0123456789abcdef01234567
# At the offset that objcopy gives it, this data would lie over the code.
seq -f 'const char data%g[16] = { 1 };' 400 >data.c
program hot -g data.c -Wl,--build-id=0x${id}
fixture 'rec.file()' <<EOF
rec.event()
cover("prog", build_id="${id}")
EOF

# Each sample is followed by its source line. Only the program itself has names for stubs.
show() {
	perf script -F ip,sym,srcline "$@" | grep -Ew -A1 'hot|main|data[0-9]+'
}
show >expected
grep -q prog.c:1 expected
perf script -F ip,sym | sed -n 's/ [^ ]*plt[^ ]*$/ _init/p' >stubs
test -s stubs

mkdir -p root/usr/lib/debug/.build-id/01
objcopy --only-keep-debug prog "root/usr/lib/debug/.build-id/01/${id:2}.debug"
rm prog
show --symfs root | diff expected -
perf script -F ip,sym --symfs root | grep -Fxf stubs && exit 1
exit 0
