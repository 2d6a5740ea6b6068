#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# PLT stubs have their names with every linker, stripped or not

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc objcopy objdump strip perf:libelf
[ "$(uname -m)" = x86_64 ] || exit 2

cat >prog.c <<'EOF'
int puts(const char *), atoi(const char *), rand(void);
int (*volatile taken)(const char *);
#ifdef TLS
extern __thread int one, two;
int sum(void) { return one + two; }
#endif
int main(int argc, char **argv) { taken = atoi; return puts(*argv) + atoi(*argv) + rand(); }
EOF

# Sample the targets of main()'s last three calls, before and after stripping.
check() {
	cc -fno-builtin "$@" prog.c -o prog
	objdump -dF --disassemble=main prog |
		sed -n 's/.*call.*File Offset: \(0x[0-9a-f]*\).*/\1/p' >targets
	for _ in whole stripped; do
		fixture 'rec.file()' <<-'EOF'
		rec.event()
		rec.mmap2(100, 0x100000, 0x10000, os.path.abspath("prog"))
		[rec.sample(ip=0x100004 + int(line, 16)) for line in open("targets")]
		EOF
		has '^\S+ puts@plt \S+ atoi@plt \S+ rand@plt$' perf script -F ip,sym
		strip prog
	done
}

for linker in bfd gold lld mold; do
	cc -fuse-ld=${linker} prog.c -o prog 2>/dev/null || continue
	check -fuse-ld=${linker} -fPIE -pie
	check -fuse-ld=${linker} -fPIC -no-pie -Wl,-z,now
	[ ${linker} != lld ] || check -fuse-ld=lld -Wl,-z,retpolineplt
done
check -fuse-ld=bfd -fcf-protection -Wl,-z,ibtplt
if cc -mtls-dialect=gnu2 -c prog.c; then
	check -fuse-ld=bfd -DTLS -mtls-dialect=gnu2 -fPIC -shared
fi

# A debug file does not say where the stubs are.
cc -fno-builtin -fuse-ld=bfd -fPIE -pie prog.c -o prog
objcopy --only-keep-debug prog
fixture 'rec.file()' <<<'rec.event(); cover("prog")'
has ' _init ' perf script -F ip,sym
lacks @plt
