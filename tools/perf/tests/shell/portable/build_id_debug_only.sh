#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A debug file gives the right names and lines without its binary

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc objcopy perf:libelf

id=0123456789abcdef0123456789abcdef01234567
mkdir -p root/usr/lib/debug/.build-id/01
# At the offset that objcopy gives it, this data would lie over the code.
seq -f 'const char data%g[16] = { 1 };' 400 >data.c
echo 'void pad(void) { asm(".skip 8192"); }' >>data.c

# Each sample is followed by its source line.
show() {
	perf script -F ip,sym,srcline "$@" | grep -Ew -A1 'hot|main|data[0-9]+'
}

check() {
	program hot -g data.c -Wl,--build-id=0x${id} "$@"
	fixture 'rec.file()' <<-EOF
	rec.event()
	cover("prog", build_id="${id}")
	EOF
	show >expected
	grep -q prog.c:1 expected
	# Only the program itself has names for stubs.
	perf script -F ip,sym | sed -n 's/ [^ ]*plt[^ ]*$/ _init/p' >stubs
	test -s stubs

	objcopy --only-keep-debug prog "root/usr/lib/debug/.build-id/01/${id:2}.debug"
	rm prog
	show --symfs root | diff expected -
	test "$(perf script -F ip,sym --symfs root | grep -cFxf stubs)" = 0
}

check
# This puts the notes, which objcopy keeps, into a segment after the code.
if command -v ld.gold >/dev/null; then
	check -fuse-ld=gold -Wl,--rosegment
fi
