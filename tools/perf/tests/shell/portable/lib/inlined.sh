#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# For tests of the forms that DWARF comes in: a program with an inlined function.
# Source fixture.sh first.

needs cc nm perf:dwarf perf:libarchive

cat >inner.h <<'EOF'
extern volatile int n;
struct shared { int a, b, c, d, e, f, g, h; };
static inline __attribute__((always_inline)) void inner(struct shared *s) { n += s->h; n *= 3; }
EOF
cat >prog.c <<'EOF'
#include "inner.h"
volatile int n;
__attribute__((noinline)) void outer(struct shared *s) { inner(s); }
int main(int argc, char **argv) { outer((void *)argv); return ANSWER; }
EOF

# Sample all of outer() in build/prog, with stacks.
record() {
	nm -S build/prog | grep ' outer$' >symbol
	fixture 'rec.file()' <<-'EOF'
	start, size = (int(word, 16) for word in open("symbol").read().split()[:2])
	rec.event(sample_type=IP | TID | TIME | CALLCHAIN)
	rec.mmap2(100, 0x100000, 0x4000, os.path.abspath("build/prog"), build_id="ab" * 20)
	code = range(0x100000 + start, 0x100000 + start + size)
	[rec.sample(ip=ip, callchain=[2**64 - 512, ip]) for ip in code]
	EOF
}

shows_inner() {
	has 'inner inner.h:3 \(inlined\) \S+ outer prog.c:3 ' \
		perf script -i "$1" -F ip,sym,srcline
}

# The frames show from the cache's copy of the program, and from a bundle alone.
shows_inner_anywhere() {
	record
	perf buildid-cache --add build/prog
	shows_inner perf.data
	has 'tables, lines' perf data check --symbols -i perf.data
	shows '' perf data pack -i perf.data -o bundle.tar
	rm -r build .debug
	shows_inner bundle.tar
}

# build COMPILER OPTION...: make build/prog.
build() {
	mkdir -p build
	(cd build && "$1" -g -O1 -fPIE -DANSWER=0 -c ../prog.c "${@:2}")
	cc -pie -Wl,--build-id=0x"$(printf 'ab%.0s' {1..20})" build/*.o -o build/prog
}
