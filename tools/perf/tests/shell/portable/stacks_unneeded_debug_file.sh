#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The unwinder does not open a debug file that has no .debug_frame

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc objcopy perf:libdw-dwarf-unwind
perf record -o perf.data -NB --no-bpf-event -e cpu-clock:u --call-graph dwarf true || exit 2

# libdw inflates all of a debug file that it is given. A preloaded zlib function shows when.
cc -shared -fPIC -o spy.so -x c - <<'EOF'
#include <unistd.h>
int inflateInit_(void) { return write(2, "inflates\n", 9) ? -1 : -2; }
EOF

# unwind CC_OPTION...: the hot function has no .eh_frame, so libdw asks for the debug file.
unwind() {
	echo 'void hot(void) { for (volatile int i = 0; i < 20000000; i++); }' |
		cc -c -fno-asynchronous-unwind-tables -fno-unwind-tables "$@" -o hot.o -x c -
	echo 'void hot(void); int main(void) { hot(); return 0; }' |
		cc -g -Wl,--build-id -o prog hot.o -x c -
	objcopy --only-keep-debug --compress-debug-sections=zlib prog{,.debug}
	objcopy --strip-all --add-gnu-debuglink=prog.debug prog
	perf record -o perf.data -N --no-bpf-event -e cpu-clock:u -c 1000000 \
		--call-graph dwarf ./prog

	# The debug files of this machine's libraries stay out of it.
	install -Dt "root${PWD}" prog{,.debug}
	has ' hot ' env LD_PRELOAD=./spy.so ASAN_OPTIONS=verify_asan_link_order=0 \
		perf script -F ip,sym --no-inline --symfs "${PWD}/root"
}

unwind -g
grep -q inflates output
unwind
lacks inflates
