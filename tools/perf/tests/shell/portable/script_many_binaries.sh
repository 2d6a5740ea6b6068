#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Names, lines and stacks need no descriptor for each binary

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc ld objcopy perf:dwarf
[ "$(uname -m)" = x86_64 ] || { echo "Skip: the stacks are x86-64's"; exit 2; }

# A library has its .debug_frame in a debug file, and each has a process of its own.
echo 'int hot(int n) { return n + 1; }' >hot.c
cc -g -O1 -fno-asynchronous-unwind-tables -fcf-protection=none -c hot.c
for i in {1..60}; do
	ld -shared hot.o --build-id="0x$(printf %040x "$i")" -o "$i.so"
	objcopy --only-keep-debug "$i.so" "$i.debug"
	objcopy --strip-debug --add-gnu-debuglink="$i.debug" "$i.so"
done
HOT=$(nm 1.so | sed -n 's/ T hot$//p') fixture 'rec.file()' <<'EOF'
SP, PC = 7, 8
rec.event(sample_type=IP | TID | TIME | CALLCHAIN | REGS_USER | STACK_USER,
          exclude_callchain_user=1, sample_regs_user=1 << SP | 1 << PC, sample_stack_user=16)
hot = 0x100000 + int(os.environ["HOT"], 16)
for i in range(1, 61):
    rec.mmap2(5000000 + i, 0x100000, 0x4000, os.path.abspath(f"{i}.so"), build_id=f"{i:040x}")
for i in 2 * [*range(1, 61)]:
    rec.sample(pid=5000000 + i, ip=hot, user_regs=[0x7000, hot], stack=rec.u64s([hot + 1, 0]))
EOF

(ulimit -Sn 32 && perf script -F ip,sym,srcline >stacks)
shows 240 grep -c ' hot$' stacks
shows 240 grep -c 'hot.c:1' stacks
