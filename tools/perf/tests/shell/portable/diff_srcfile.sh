#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf diff lists the source files that only one recording has

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc nm perf:dwarf

for name in one two; do
	program hot -g -no-pie -Wl,-Ttext-segment=0x400000 -fdebug-prefix-map=prog.c=${name}.c
	mv prog ${name}
	fixture 'rec.file()' <<-EOF
	rec.event()
	rec.mmap2(100, 0x400000, 0x10000, os.path.abspath("${name}"))
	rec.sample(ip=0x$(nm ${name} | sed -n 's/ T hot$//p'))
	EOF
	mv perf.data ${name}.data
done
has 'one\.c' perf diff -s srcfile one.data two.data
grep -q 'two\.c' output
